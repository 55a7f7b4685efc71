package seatbelt

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/sandbox/inside"
)

// access is what a command can do at a place, from most to least.
type access int

const (
	writable access = iota
	runnable
	readable
	hidden
)

// layout is a checked spec, in the owner's paths.
type layout struct {
	sandbox.Spec
	home string
	// layers holds each declared path. The deepest one above a file decides.
	layers map[string]access
	masks  []string
	// copied holds the workspaces that lie in no other.
	copied []string
}

func newLayout(spec sandbox.Spec, albertHome string) (layout, error) {
	spec.Limits = spec.Limits.WithDefaults()
	masks, err := spec.Masks(albertHome)
	if err != nil {
		return layout{}, err
	}
	m := spec.Mounts
	l := layout{Spec: spec, home: "/sandbox/home", layers: map[string]access{}, masks: masks}
	if home, err := filepath.EvalSymlinks(os.Getenv("HOME")); err == nil && filepath.IsAbs(home) && home != "/" {
		l.home = home
	}
	for a, paths := range [][]string{writable: m.Workspaces, runnable: m.System, readable: slices.Concat(m.References, m.ReadOnly)} {
		for _, path := range paths {
			l.layers[path] = access(a) // the stricter wins a tie
		}
	}
	for _, path := range slices.Sorted(slices.Values(m.Workspaces)) {
		if !layer.WithinAny(path, l.copied) {
			l.copied = append(l.copied, path)
		}
	}
	return l, nil
}

func (l layout) dir() string { return cmp.Or(l.Mounts.Dir, "/tmp") }

func (l layout) scratch() []string {
	return []string{l.home, "/tmp", "/var/tmp", inside.ExchangeDir, inside.InputDir, inside.CacheDir}
}

// links maps places in the mirror to what is read where it lies, so that
// ~/docs and ../docs lead where they do outside.
func (l layout) links() map[string]string {
	links := map[string]string{}
	maps.Copy(links, l.Pinned)
	for path := range l.layers {
		if !layer.WithinAny(path, l.copied) {
			links[path] = path
		}
	}
	return links
}

// sorted puts each folder before what it holds.
func sorted[T any](paths map[string]T) []string { return slices.Sorted(maps.Keys(paths)) }
