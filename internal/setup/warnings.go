package setup

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"albert/internal/constitution"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/seal"
)

// Unsealed warns of each sealed file that has been edited since s was read.
func (s *Sealed) Unsealed() (warnings []string) {
	for _, file := range []struct {
		name    string
		inForce []byte
	}{{home.Config, s.Files.Config}, {home.Constitution, s.Files.Constitution}, {home.Tools, s.Files.Tools}} {
		if now, _ := os.ReadFile(filepath.Join(s.Dir, file.name)); !bytes.Equal(now, file.inForce) {
			warnings = append(warnings, file.name+" was edited, and the edit is not in force; run `albert seal`")
		}
	}
	if warnings != nil && s.resealed() {
		return nil // it is sealed already, and a restart is on its way
	}
	return warnings
}

// resealed is Reload for a look that starts nothing, and so leaves no note.
func (s *Sealed) resealed() bool {
	release, err := s.lock()
	if err != nil {
		return false
	}
	defer release()
	files, err := Read(s.Dir)
	return err == nil && seal.Check(s.Dir, SealKey(s.Secrets), files) == nil
}

// NextStart says why the seal would stop this binary from starting in dir. It
// needs no key, so nil does not prove that the seal holds.
func NextStart(dir string) error {
	if home.Absent(filepath.Join(dir, home.Config)) {
		return ErrNotSetUp
	}
	release, err := (&Sealed{Dir: dir}).lock()
	if err != nil {
		return err
	}
	defer release()
	files, err := Read(dir)
	if m := seal.Preview(dir, files); err == nil && m != nil {
		err = fmt.Errorf("%s; run `albert seal`", m.Summary())
	}
	return err
}

// IdleRules warns of each deny or ask rule whose path leads nowhere. The folder
// may be yet to come, but more often its name is mistyped and it lies open.
func IdleRules(rules *constitution.Constitution) (warnings []string) {
	for _, rule := range rules.Policy.Rules {
		if rule.Verdict == gate.Allow {
			continue
		}
		for _, glob := range rule.Paths {
			// What comes before the first wildcard has to exist.
			fixed, _ := doublestar.SplitPattern(glob.String() + "/*")
			fixed = resolve(fixed)
			if home.Absent(fixed) {
				warnings = appendNew(warnings, fmt.Sprintf("%s, line %d: nothing is at %q, so this %v rule guards nothing there now%s",
					home.Constitution, rule.Line, fixed, rule.Verdict, suggestion(fixed)))
			}
		}
	}
	return warnings
}

func suggestion(path string) string {
	if strings.Contains(path, ",") {
		return `; write several paths as a list, as in ["~/a", "~/b"]`
	}
	if near, found := nearest(path); found {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}

// nearest finds an existing path whose names differ from path's only by case or a slip.
func nearest(path string) (near string, found bool) {
	if !home.Absent(path) {
		return path, true
	}
	parent, found := nearest(filepath.Dir(path))
	entries, _ := os.ReadDir(parent)
	if !found || len(entries) == 0 {
		return "", false
	}
	name := []rune(strings.ToLower(filepath.Base(path)))
	slips := func(entry fs.DirEntry) int { return distance(name, []rune(strings.ToLower(entry.Name()))) }
	best := slices.MinFunc(entries, func(a, b fs.DirEntry) int { return slips(a) - slips(b) })
	return filepath.Join(parent, best.Name()), slips(best) <= min(2, len(name)-1)
}

// distance counts the letters to add, drop or replace that turn a into b.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
