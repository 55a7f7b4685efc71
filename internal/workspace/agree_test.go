package workspace_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"albert/internal/layer"
	"albert/internal/workspace"
	"albert/internal/workspace/workspacetest"
)

// The file tools and the mounts agree on every file, however the disk changes
// under a live index.
func TestFileToolsAndMountsAgree(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			d := workspacetest.New(t)
			d.Layers.Patterns = []string{"*.private"}
			d.Layers.References = append(d.Layers.References, d.Path("work/a"))
			d.Layers.Workspaces = append(d.Layers.Workspaces, d.Path("work/a/b"), d.Path("reference/b"))
			d.Layers.Hidden = append(d.Layers.Hidden, d.Path("work/b/b"))
			var granted []layer.Folder
			if seed%2 == 1 {
				granted = append(granted, layer.Folder{Path: d.Path("outside/a"), Layer: layer.Workspace})
			}
			view := d.Open().View(granted...)
			for range 30 {
				for range 8 {
					disturb(d, random)
				}
				compare(t, d, view)
			}
		})
	}
}

// disturb makes one random change, or fails to, as when a parent is a file.
func disturb(d *workspacetest.Disk, random *rand.Rand) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	path := func() string {
		name := pick("work", "work", "work", "reference", "outside", "toolchain", "vault")
		for range 1 + random.IntN(3) {
			name += "/" + pick("a", "a", "a", "b", "b", "b", "c", "etc", ".git", ".Git", ".env", "x.key", "taxes", "n.private")
		}
		return d.Path(name)
	}
	switch name := path(); random.IntN(10) {
	case 0:
		_ = os.RemoveAll(name)
	case 1, 2:
		if existing, _ := filepath.Glob(d.Path(pick("*/*", "*/*/*"))); len(existing) > 0 {
			_ = os.Rename(pick(existing...), name)
		}
	case 3:
		_ = os.Symlink(d.Name(path()), name)
	default:
		_ = os.MkdirAll(filepath.Dir(name), 0o755)
		_ = os.WriteFile(name, nil, 0o644)
	}
}

func compare(t *testing.T, d *workspacetest.Disk, view *workspace.View) {
	mounts, err := view.Mounts()
	d.Must(err)
	d.Must(filepath.WalkDir(d.Path(""), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return err
		}
		p, err := view.Resolve(name)
		d.Must(err)
		file, err := view.Open(p)
		if err == nil {
			d.Must(file.Close())
		}
		byTools := p.Layer
		// A rule on a bare name does not reach into a toolchain's libraries.
		if p.Layer == layer.System && view.Masked(name) {
			return nil
		}
		if err != nil || view.Masked(name) || p.Layer == layer.Undeclared {
			byTools = layer.Hidden
		}
		if byMounts := mounted(mounts, name); byMounts != byTools {
			t.Fatalf("%s is %v to the file tools and %v in the sandbox", d.Name(name), byTools, byMounts)
		}
		return nil
	}))
	for _, mask := range mounts.Masks {
		if info, err := os.Lstat(mask.Path); err != nil || info.IsDir() != mask.Dir {
			t.Fatalf("stale mask %+v: %v", mask, err)
		}
	}
}

// mounted is the layer that a sandbox built from m gives a path. Absent is Hidden.
func mounted(m workspace.Mounts, name string) layer.Layer {
	for _, mask := range m.Masks {
		if layer.Within(name, mask.Path) {
			return layer.Hidden
		}
	}
	deepest, found := "", layer.Hidden
	for l, dirs := range map[layer.Layer][]string{
		layer.System: m.System, layer.Reference: append(m.References, m.ReadOnly...), layer.Workspace: m.Workspaces,
	} {
		for _, dir := range dirs {
			if layer.Within(name, dir) && len(dir) > len(deepest) {
				deepest, found = dir, l
			}
		}
	}
	return found
}
