package workspace

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/layer"
)

// maxIncludes is how deep git follows settings that include others.
const maxIncludes = 10

const hookNames = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg
	commit-msg post-commit pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive
	post-update reference-transaction push-to-checkout pre-auto-gc post-rewrite sendemail-validate post-index-change`

// Hooks is the places that git runs or obeys unprompted, whatever their names:
// hook folders, included settings, and the links that lead to either.
type Hooks struct {
	view   *View
	places map[string]bool // folded, since a Mac finds them under other spellings
	// noLinks saves asking again about the folders that repositories share.
	noLinks map[string]bool
}

// Hooks reads the settings of every repository in and around the view's folders.
func (v *View) Hooks() *Hooks {
	h := &Hooks{view: v, places: map[string]bool{}, noLinks: map[string]bool{}}
	repos := v.repositories(slices.Concat(v.layers.Workspaces, v.layers.References))
	if len(repos) == 0 {
		return h
	}
	var everywhere []string
	for _, file := range []string{"/etc/gitconfig", "~/.gitconfig", cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config") + "/git/config"} {
		everywhere = append(everywhere, h.readSettings(h.from("/", file), 0)...)
	}
	for _, repo := range repos {
		own := slices.Concat(h.readSettings(join(repo.common, "config"), 0), h.readSettings(join(repo.dir, "config.worktree"), 0))
		for _, dir := range slices.Concat(everywhere, own, []string{join(repo.common, "hooks")}) {
			h.addFolder(h.from(repo.top, dir), repo.top)
		}
	}
	return h
}

// Cover reports whether name is one of the places or lies in one.
func (h *Hooks) Cover(name string) bool {
	for name = layer.Fold(name); len(h.places) > 0 && len(name) > 1; name = filepath.Dir(name) {
		if h.places[name] {
			return true
		}
	}
	return false
}

// Below reports whether a link at name would give one of the places new content.
func (h *Hooks) Below(name string) bool {
	name = layer.Fold(name)
	for place := range h.places {
		if layer.Within(place, name) {
			return true
		}
	}
	return false
}

// from makes a path in git's settings absolute, and leaves ".." to reach.
func (h *Hooks) from(dir, name string) string {
	switch {
	case strings.HasPrefix(name, "~/"):
		return h.view.tree.userHome + name[1:]
	case filepath.IsAbs(name):
		return name
	default:
		return dir + "/" + name
	}
}

// reach returns where a path leads, and adds each link on the way.
func (h *Hooks) reach(name string) string {
	return followLinks(name, func(next string) (string, bool) {
		if h.noLinks[next] {
			return "", false
		}
		target, err := os.Readlink(next)
		if h.noLinks[next] = err != nil; err == nil {
			h.add(next)
		}
		return target, err == nil
	})
}

func (h *Hooks) add(name string) {
	if h.view.layers.Of(name).Layer == layer.Workspace {
		h.places[layer.Fold(name)] = true
	}
}

func (h *Hooks) addFolder(dir, top string) {
	dir = h.reach(dir)
	if layer.Within(top, dir) {
		// The whole work tree would be too much to hold back.
		for name := range strings.FieldsSeq(hookNames) {
			h.add(h.reach(join(dir, name)))
		}
		return
	}
	h.add(dir)
	entries, _ := os.ReadDir(dir) // what cannot be listed holds no link that is known
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			h.add(h.reach(join(dir, entry.Name())))
		}
	}
}

// readSettings returns every hooksPath in a file of git's settings and those
// that it includes, whichever of them is in force.
func (h *Hooks) readSettings(file string, depth int) (folders []string) {
	reached := h.reach(file)
	h.add(reached)
	text, _ := readFile(reached, maxGitSettingsBytes) // like git, skip what cannot be read
	section := ""
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			section, line, _ = strings.Cut(line[1:], "]")
			section = strings.ToLower(strings.TrimSpace(section))
		}
		key, value, _ := strings.Cut(line, "=")
		switch key, value = strings.ToLower(strings.TrimSpace(key)), settingValue(value); {
		case value == "":
		case section == "core" && key == "hookspath":
			folders = append(folders, value)
		case strings.HasPrefix(section, "include") && key == "path" && depth < maxIncludes:
			folders = append(folders, h.readSettings(h.from(filepath.Dir(file), value), depth+1)...)
		}
	}
	return folders
}

// settingValue takes the quotes, escapes and comment off a value.
func settingValue(text string) string {
	var value strings.Builder
	quoted, escaped := false, false
	for _, c := range []byte(text) {
		switch {
		case escaped:
			value.WriteByte(c)
			escaped = false
		case c == '\\':
			escaped = true
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '#' || c == ';'):
			return strings.TrimSpace(value.String())
		default:
			value.WriteByte(c)
		}
	}
	return strings.TrimSpace(value.String())
}
