package layer

import (
	"path"
	"slices"
	"strings"

	"albert/internal/layer/subtree"
)

// Map describes the layers. The sandbox's mounts and the file tools both
// derive from it. Its paths are absolute, with links resolved.
type Map struct {
	Workspaces, References, System, Hidden []string
	// Patterns are the owner's hidden globs, which ignore letter case. An
	// absolute one matches whole paths; any other matches at every depth.
	Patterns []string
	// Guarded are absolute globs that a deny or ask rule covers. Such paths keep
	// their layer, but are masked in the sandbox and skipped by search.
	Guarded []string
}

// Of places a clean absolute path; any other name is hidden. Hidden beats every
// layer, then the most specific folder wins, and a .git is never writable.
func (m Map) Of(name string) Path {
	if !path.IsAbs(name) || path.Clean(name) != name {
		return Path{Name: name}
	}
	p := Path{Name: name, Layer: Undeclared}
	p.narrow(m.References, Reference) // first, so that it wins a tie
	p.narrow(m.Workspaces, Workspace)
	declared := p.Root != ""
	p.narrow(m.System, System)
	switch {
	case m.hides(p, declared):
		p.Layer = Hidden
	case p.Layer == Workspace && InGit(name):
		p.Layer = Reference
	}
	return p
}

func (p *Path) narrow(folders []string, layer Layer) {
	for _, folder := range folders {
		if len(folder) > len(p.Root) && Within(p.Name, folder) {
			p.Root, p.Layer = folder, layer
		}
	}
}

func (m Map) hides(p Path, declared bool) bool {
	if kernelPath(p.Name) || withinAnyFold(p.Name, m.Hidden) {
		return true
	}
	if p.Layer == System && !declared {
		return toolchainSecret(p) || matchesPattern(m.Patterns, p.Name, false)
	}
	return hasSecretName(p.Name) || matchesPattern(m.Patterns, p.Name, true)
}

// Guards reports whether a guarded glob covers name or a folder above it.
func (m Map) Guards(name string) bool {
	return slices.ContainsFunc(m.Guarded, func(glob string) bool { return covers(glob, name) })
}

// Masks reports whether name is kept out of the sandbox and out of searches.
func (m Map) Masks(name string) bool {
	return m.Of(name).Layer == Hidden || m.Guards(name)
}

// With returns the map widened by the given folders.
func (m Map) With(folders ...Folder) Map {
	for _, folder := range folders {
		switch folder.Layer {
		case Workspace:
			m.Workspaces = append(slices.Clip(m.Workspaces), folder.Path)
		case Reference:
			m.References = append(slices.Clip(m.References), folder.Path)
		default: // no other layer can be granted
		}
	}
	return m
}

// Under returns a map that gives the same answers for dir and all below it,
// and gives them faster.
func (m Map) Under(dir string) Map {
	keep := func(paths []string, fixed func(string) string) []string {
		return slices.DeleteFunc(slices.Clone(paths), func(p string) bool {
			a, b := strings.ToLower(fixed(p)), strings.ToLower(dir)
			return !Within(a, b) && !Within(b, a)
		})
	}
	return Map{
		Workspaces: keep(m.Workspaces, path.Clean), References: keep(m.References, path.Clean),
		System: keep(m.System, path.Clean), Hidden: keep(m.Hidden, path.Clean),
		Patterns: keep(m.Patterns, GlobRoot), Guarded: keep(m.Guarded, GlobRoot),
	}
}

// Within reports whether name is dir or lies below it. Both are clean.
func Within(name, dir string) bool { return subtree.Within(name, dir) }

// WithinAny reports whether name is one of dirs or lies below one.
func WithinAny(name string, dirs []string) bool { return subtree.WithinAny(name, dirs) }

// withinAnyFold ignores letter case, as some file systems do.
func withinAnyFold(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return len(name) >= len(dir) && Within(name, name[:len(dir)]) && strings.EqualFold(name[:len(dir)], dir)
	})
}

// InGit reports whether name is a .git, in any letter case, or lies below one.
func InGit(name string) bool {
	for element := range strings.SplitSeq(name, "/") {
		if strings.EqualFold(element, ".git") {
			return true
		}
	}
	return false
}
