package backup

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/config"
	"albert/internal/layer"
	"albert/internal/setup"
)

// moves gives the new place of each folder of the old machine that has one.
type moves map[string]string

// newMoves adds the move of the owner's home folder to those that the owner named.
func newMoves(named map[string]string, oldUser, newUser string) moves {
	m := moves{}
	if oldUser != newUser && filepath.IsAbs(oldUser) {
		m[oldUser] = newUser
	}
	for from, to := range named {
		if rest, found := strings.CutPrefix(from, "~/"); found {
			from = filepath.Join(oldUser, rest)
		}
		m[from] = to
		if rest, found := strings.CutPrefix(from, oldUser+"/"); found {
			m["~/"+rest] = to
		}
	}
	return m
}

// sources lists the old folders, each before any that holds it.
func (m moves) sources() []string {
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int { return strings.Compare(b, a) })
}

func (m moves) path(old string) string {
	for _, from := range m.sources() {
		if old == from || strings.HasPrefix(old, from+"/") {
			return m[from] + old[len(from):]
		}
	}
	return old
}

// text moves the paths that start a string in TOML or JSON, so that a rule
// still guards its folder at the new place.
func (m moves) text(data []byte) []byte {
	escaped := func(path string) string {
		quoted, _ := json.Marshal(path) // A string always marshals.
		return string(quoted[1 : len(quoted)-1])
	}
	var pairs []string
	for _, from := range m.sources() {
		to := m[from]
		pairs = append(pairs, `"`+from+`/`, `"`+escaped(to)+`/`, `"`+from+`"`, `"`+escaped(to)+`"`)
		if !strings.Contains(to, "'") {
			pairs = append(pairs, `'`+from+`/`, `'`+to+`/`, `'`+from+`'`, `'`+to+`'`)
		}
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(data)))
}

// moveFolders fits the config's folders to this machine.
func (r *Restore) moveFolders(c *config.Config, named map[string]string, user string) error {
	declared := slices.Concat(c.Workspaces, c.References)
	for from := range named {
		one := newMoves(map[string]string{from: "/"}, r.about.UserHome, r.about.UserHome)
		if !slices.ContainsFunc(declared, func(folder string) bool { return one.path(folder) != folder }) {
			return fmt.Errorf("the backup has no folder at or below %s; it has %s", from, strings.Join(declared, ", "))
		}
	}
	for _, list := range [][]string{c.Workspaces, c.References, c.HiddenPatterns, c.Toolchains, c.ToolchainBins} {
		for i, old := range list {
			list[i] = r.moves.path(old)
		}
	}
	for i, folder := range slices.Concat(c.Workspaces, c.References) {
		path, err := setup.Folder(r.site.dir, folder)
		if err != nil {
			return fmt.Errorf("%w; name another place with --folder %s=NEW", err, declared[i])
		}
		_, missing := os.Stat(path)
		switch {
		case missing == nil && folder != declared[i]:
			r.note("%s is now %s.", declared[i], folder)
		case missing == nil:
		case !slices.Contains(c.Workspaces, folder):
			c.References = slices.DeleteFunc(c.References, func(reference string) bool { return reference == folder })
			r.note("The reference %s is not on this machine and is left out; `albert folders add` brings it back.", folder)
		case layer.Within(path, user) || layer.WithinAny(path, slices.Collect(maps.Values(named))):
			r.toMake = append(r.toMake, path)
			r.note("The workspace %s is not on this machine and will be made empty. A backup does not hold your files: copy them there.", folder)
		default:
			return fmt.Errorf("the workspace %s is not on this machine; mount or make it, or name its new place with --folder %s=NEW", folder, declared[i])
		}
	}
	return nil
}
