package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"albert/internal/layer"
)

// The kernel's own limits on a path.
const (
	maxPathBytes = 4095
	maxLinks     = 40
)

// View is what one conversation can reach. It is safe for concurrent use.
type View struct {
	tree    *Tree
	layers  layer.Map
	granted []layer.Folder
	// frozen, if set, stands in for a fresh look.
	frozen func() findings
}

// Dir is the first workspace, where relative names start.
func (v *View) Dir() string { return v.layers.Workspaces[0] }

// Folders lists the workspaces and references, granted ones included.
func (v *View) Folders() []layer.Folder {
	var folders []layer.Folder
	for _, dir := range v.layers.Workspaces {
		folders = append(folders, layer.Folder{Path: dir, Layer: layer.Workspace})
	}
	for _, dir := range v.layers.References {
		folders = append(folders, layer.Folder{Path: dir, Layer: layer.Reference})
	}
	return folders
}

// Resolve turns a relative, absolute or ~ name into the path that it leads to,
// through any links. The path need not exist, and an error depends on the name alone.
func (v *View) Resolve(name string) (layer.Path, error) {
	name, err := v.absolute(name)
	if err != nil {
		return layer.Path{}, err
	}
	return v.Of(v.follow(name)), nil
}

// ResolveEntry is Resolve, except that a link at the end stands for itself.
func (v *View) ResolveEntry(name string) (layer.Path, error) {
	name, err := v.absolute(name)
	if err != nil {
		return layer.Path{}, err
	}
	return v.Of(filepath.Join(v.follow(filepath.Dir(name)), filepath.Base(name))), nil
}

// Masked reports whether a clean absolute path is hidden or guarded.
func (v *View) Masked(name string) bool { return v.Masks(v.Of(name)) }

// Masks is Masked for a path that Of has placed.
func (v *View) Masks(p layer.Path) bool { return p.Layer == layer.Hidden || v.layers.Guards(p.Name) }

func (v *View) absolute(name string) (string, error) {
	switch {
	case strings.ContainsRune(name, 0):
		return "", errors.New("a path cannot hold a NUL character")
	case len(name) > maxPathBytes:
		return "", fmt.Errorf("a path can be at most %d bytes long", maxPathBytes)
	case name == "~" || strings.HasPrefix(name, "~/"):
		if !filepath.IsAbs(v.tree.userHome) {
			return "", errors.New("the home folder is unknown; give the full path in place of ~")
		}
		return filepath.Join(v.tree.userHome, name[1:]), nil
	case filepath.IsAbs(name):
		return filepath.Clean(name), nil
	default:
		return filepath.Join(v.Dir(), name), nil
	}
}

// follow replaces each link in name by its target. It never looks at a hidden
// path. A name that loops comes back as it is, and Open then refuses it.
func (v *View) follow(name string) string { return followLinks(name, v.readLink) }

func followLinks(name string, readLink func(string) (target string, isLink bool)) string {
	done, rest := "/", name
	for links := 0; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(done, element)
		target, isLink := readLink(next)
		if !isLink {
			done = next
			continue
		}
		if links++; links > maxLinks {
			return name
		}
		if filepath.IsAbs(target) {
			done = "/"
		}
		rest = target + "/" + rest
	}
	return done
}

func (v *View) readLink(name string) (target string, isLink bool) {
	if v.layers.Of(name).Layer == layer.Hidden {
		return "", false
	}
	target, err := os.Readlink(name)
	return target, err == nil
}

// Of places a clean absolute path, following no link. Beyond what the map
// says, a .git is hidden while it tracks a masked file.
func (v *View) Of(name string) layer.Path {
	p := v.layers.Of(name)
	if p.Layer == layer.Reference && layer.InGit(name) && v.findings().hidesHistory(name) {
		p.Layer = layer.Hidden
	}
	return p
}

// Frozen is the view for one piece of work on many paths. It looks at the
// repositories once, where Of would look at all of them for each path in a .git.
func (v *View) Frozen() *View {
	frozen := *v
	frozen.frozen = sync.OnceValue(v.findings)
	return &frozen
}

func (v *View) findings() findings {
	if v.frozen != nil {
		return v.frozen()
	}
	var all findings
	for _, x := range v.indexes() {
		all = all.and(x.current())
	}
	return all
}

func (v *View) indexes() []*index {
	indexes := []*index{v.tree.index}
	for _, folder := range v.granted {
		indexes = append(indexes, v.tree.grantIndex(folder))
	}
	return indexes
}

// HoldsHidden reports whether one of the fixed hidden places lies below dir.
func (v *View) HoldsHidden(dir string) bool {
	return slices.ContainsFunc(v.layers.Hidden, func(hidden string) bool { return layer.Within(hidden, dir) })
}
