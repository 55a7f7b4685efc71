package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"albert/internal/layer"
)

// Mounts is the layers as a sandbox builds them. Every path exists, and in each
// list a folder comes before what it holds. Folders of different lists can
// nest, and the deeper one then wins; masks go on last.
type Mounts struct {
	// Dir is where a command starts.
	Dir                            string
	System, References, Workspaces []string
	// ReadOnly holds each .git (a folder or a file) and each reference that lies inside a workspace.
	ReadOnly []string
	Masks    []Mask
}

// Mask is a path whose content a sandbox must not show.
type Mask struct {
	Path string
	Dir  bool
}

// Mounts describes the folders as they are now.
func (v *View) Mounts() (Mounts, error) {
	if _, err := os.Lstat(v.Dir()); err != nil {
		return Mounts{}, fmt.Errorf("the workspace is out of reach; put it back, or choose another with `albert init`: %w", err)
	}
	found := v.findings()
	m := Mounts{Dir: v.Dir(), Masks: outermost(append(found.masks, v.systemMasks()...))}
	m.System = v.mountPoints(v.layers.System, layer.System)
	m.Workspaces = v.mountPoints(v.layers.Workspaces, layer.Workspace)
	for _, name := range v.mountPoints(slices.Concat(v.layers.References, found.gits), layer.Reference) {
		switch {
		case found.hidesHistory(name):
		case layer.WithinAny(name, m.Workspaces):
			m.ReadOnly = append(m.ReadOnly, name)
		default:
			m.References = append(m.References, name)
		}
	}
	return m, nil
}

// mountPoints keeps the existing paths at which the given layer begins.
func (v *View) mountPoints(names []string, want layer.Layer) []string {
	var points []string
	for _, name := range names {
		if v.layers.Of(name).Layer != want || v.layers.Of(filepath.Dir(name)).Layer == want || v.layers.Guards(filepath.Dir(name)) {
			continue
		}
		if _, err := os.Lstat(name); err == nil {
			points = append(points, name)
		}
	}
	slices.SortFunc(points, comparePaths)
	return slices.Compact(points)
}

// systemMasks finds what is hidden or guarded by its full path inside system
// folders, which are too large to index.
func (v *View) systemMasks() []Mask {
	var names []string
	for _, name := range v.layers.Hidden {
		if layer.WithinAny(name, v.layers.System) {
			names = append(names, name)
		}
	}
	for _, glob := range slices.Concat(v.layers.Patterns, v.layers.Guarded) {
		if layer.WithinAny(layer.GlobRoot(glob), v.layers.System) {
			matches, _ := doublestar.FilepathGlob(glob, doublestar.WithNoFollow()) // a malformed glob masks its root
			names = append(append(names, layer.GlobRoot(glob)), matches...)
		}
	}
	var masks []Mask
	for _, name := range names {
		name = filepath.Clean(name)
		if info, err := os.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink == 0 && v.layers.Masks(name) {
			masks = append(masks, Mask{Path: name, Dir: info.IsDir()})
		}
	}
	return masks
}

// outermost sorts masks and drops those that another one covers.
func outermost(masks []Mask) []Mask {
	slices.SortFunc(masks, func(a, b Mask) int { return comparePaths(a.Path, b.Path) })
	var kept []Mask
	for _, mask := range masks {
		if len(kept) == 0 || !layer.Within(mask.Path, kept[len(kept)-1].Path) {
			kept = append(kept, mask)
		}
	}
	return kept
}
