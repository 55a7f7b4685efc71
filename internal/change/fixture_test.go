package change

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"albert/internal/home/hometest"
	"albert/internal/layer"
	"albert/internal/workspace"
)

// fixture is a workspace "ws" beside a reference "ref" and an undeclared "out".
// Names in tests are relative to the workspace.
type fixture struct {
	testing.TB
	*Journal
	top, home string
	layers    layer.Map
	view      *workspace.View
	origin    Origin
}

func newFixture(t testing.TB, files ...string) *fixture {
	return fixtureIn(t, t.TempDir(), t.TempDir(), files...)
}

func fixtureIn(t testing.TB, top, home string, files ...string) *fixture {
	f := &fixture{TB: t, top: hometest.Value(filepath.EvalSymlinks(top)), home: home, origin: Origin{"talk", "turn1"}}
	for _, dir := range []string{".", "../ref", "../out"} {
		f.check(os.MkdirAll(f.at(dir), 0o755))
	}
	for _, name := range files {
		f.put(name, "old "+name+"\n")
	}
	f.layers = layer.Map{
		Workspaces: []string{f.at(".")},
		References: []string{f.at("../ref"), f.at("lib/vendored")},
		System:     []string{f.at("../system")},
		Hidden:     []string{f.at("private/diary")},
		Guarded:    []string{f.at("papers/tax/**")},
	}
	f.declare()
	f.reopen(1 << 30)
	return f
}

func (f *fixture) declare() {
	tree := hometest.Value(workspace.Open(f.layers))
	f.Cleanup(func() { f.check(tree.Close()) })
	f.view = tree.View()
}

func (f *fixture) reopen(quota int64) { f.Journal = hometest.Value(Open(f.home, quota)) }

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) fails(want, err error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Fatalf("got error %v, want %v", err, want)
	}
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		f.Fatalf("got  %v\nwant %v", got, want)
	}
}

func (f *fixture) contains(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

func (f *fixture) at(name string) string { return filepath.Join(f.top, "ws", name) }

// put writes a file as the owner would.
func (f *fixture) put(name, content string) {
	f.check(os.MkdirAll(filepath.Dir(f.at(name)), 0o755))
	f.check(os.WriteFile(f.at(name), []byte(content), 0o644))
}

const gone = "<absent>"

func (f *fixture) get(name string) string {
	content, err := os.ReadFile(f.at(name))
	if absent(err) {
		return gone
	}
	f.check(err)
	return string(content)
}

func (f *fixture) write(name, content string) Change {
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }
	return Change{Op: Write, Path: f.at(name), Size: int64(len(content)), Open: open}
}

func (f *fixture) mkdir(name string) Change  { return Change{Op: Mkdir, Path: f.at(name)} }
func (f *fixture) remove(name string) Change { return Change{Op: Delete, Path: f.at(name)} }

func (f *fixture) move(from, to string) Change {
	return Change{Op: Move, From: f.at(from), Path: f.at(to)}
}

func (f *fixture) link(name, target string) Change {
	return Change{Op: Symlink, Path: f.at(name), Target: target}
}

func emptied(c Change) Change                    { c.Emptied = true; return c }
func proposed(c Change) Change                   { c.Propose = true; return c }
func withMode(c Change, mode fs.FileMode) Change { c.Mode = mode; return c }

func (f *fixture) plan(changes ...Change) *Plan {
	f.Helper()
	plan, err := f.Plan(f.view, f.origin, Set{Changes: changes})
	f.check(err)
	return plan
}

func (f *fixture) planError(changes ...Change) error {
	return errorOf(f.Plan(f.view, f.origin, Set{Changes: changes}))
}

func (f *fixture) apply(changes ...Change) Applied {
	f.Helper()
	applied, err := f.Apply(f.plan(changes...))
	f.check(err)
	return applied
}

func (f *fixture) undo(id string) Entry {
	f.Helper()
	entry, err := f.Undo(id)
	f.check(err)
	return entry
}

func errorOf[T any](_ T, err error) error { return err }

func (f *fixture) short(text string) string { return strings.ReplaceAll(text, f.at(".")+"/", "") }

func (f *fixture) lines(files []File) (lines []string) {
	for _, file := range files {
		lines = append(lines, f.short(strings.Join(strings.Fields(file.Kind+" "+file.From+" "+file.Path), " ")))
	}
	return lines
}

func (f *fixture) names(paths []layer.Path) (names []string) {
	for _, path := range paths {
		names = append(names, f.short(path.Name))
	}
	return names
}

// snapshot describes every entry: its mode, and a file's content and time.
type snapshot map[string]string

func (f *fixture) snapshot() snapshot {
	all := snapshot{}
	f.check(filepath.Walk(f.top, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		text := info.Mode().String()
		if info.Mode().IsRegular() {
			text += fmt.Sprintf(" %q %d", hometest.Value(os.ReadFile(path)), info.ModTime().UnixNano())
		} else if info.Mode()&fs.ModeSymlink != 0 {
			text += fmt.Sprintf(" %s %d", hometest.Value(os.Readlink(path)), info.ModTime().UnixNano())
		}
		all[f.short(path)] = text
		return nil
	}))
	return all
}

func (f *fixture) unchangedFrom(want snapshot) {
	f.Helper()
	got := f.snapshot()
	if maps.Equal(got, want) {
		return
	}
	either := maps.Clone(got)
	maps.Copy(either, want)
	for _, path := range slices.Sorted(maps.Keys(either)) {
		if got[path] != want[path] {
			f.Errorf("%s is %q, want %q", path, got[path], want[path])
		}
	}
	f.FailNow()
}
