package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Masks lists, in order, the paths that a back end must hide: those of the
// mounts, and Albert's home. It fails if any path of the mounts is unusable.
func (s Spec) Masks(albertHome string) ([]string, error) {
	m := s.Mounts
	var masks []string
	for _, mask := range m.Masks {
		masks = append(masks, mask.Path)
	}
	// A missing home needs no hiding.
	if resolved, err := filepath.EvalSymlinks(albertHome); err == nil && filepath.IsAbs(resolved) {
		masks = append(masks, resolved)
	}
	slices.Sort(masks)
	masks = slices.Compact(masks)
	names := slices.Concat(m.System, m.References, m.Workspaces, m.ReadOnly, masks)
	for point, dir := range s.Pinned {
		names = append(names, point, dir)
	}
	for _, name := range names {
		if !IsBelowRoot(name) {
			return nil, fmt.Errorf("cannot mount %q: it must be a clean, absolute path below /", name)
		}
	}
	return masks, nil
}

// IsBelowRoot reports whether name is a clean, absolute path other than /.
func IsBelowRoot(name string) bool {
	return filepath.IsAbs(name) && filepath.Clean(name) == name && name != "/" && !strings.Contains(name, "\x00")
}
