package workspace

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"

	"albert/internal/layer"
)

// linkedSecrets holds the masked files that have more than one name. The value
// is true if one of the names is hidden, and false if they are only guarded.
type linkedSecrets map[inode]bool

// closes reports whether a file must not be opened. A guarded file opens under
// a guarded name, since the gate has then applied the rule.
func (l linkedSecrets) closes(file inode, nameIsGuarded bool) bool {
	hidden, masked := l[file]
	return hidden || masked && !nameIsGuarded
}

func (l linkedSecrets) includes(name string) bool {
	var stat unix.Stat_t
	return len(l) > 0 && unix.Lstat(name, &stat) == nil && l.closes(inodeOf(&stat), false)
}

// add looks at a masked file, or at the top level of a masked folder. Deeper
// down are caches, and the copies kept for undo.
func (l linkedSecrets) add(layers layer.Map, name string, descend bool) {
	var stat unix.Stat_t
	switch {
	case unix.Lstat(name, &stat) != nil:
	case hasOtherNames(&stat):
		l[inodeOf(&stat)] = l[inodeOf(&stat)] || layers.Of(name).Layer == layer.Hidden
	case descend && stat.Mode&unix.S_IFMT == unix.S_IFDIR:
		entries, _ := readDir(name) // what cannot be listed cannot be compared
		for _, entry := range entries {
			l.add(layers, join(name, entry.Name()), false)
		}
	}
}

// refreshLinks reads the folders again if the linked secrets have changed, to
// find their other names. The caller holds mu.
func (x *index) refreshLinks() {
	names := slices.Clone(x.layers.Hidden)
	for name, kind := range x.found {
		if kind == maskedFile || kind == maskedDir {
			names = append(names, name)
		}
	}
	linked := linkedSecrets{}
	for _, name := range names {
		linked.add(x.layers, name, true)
	}
	if !maps.Equal(linked, x.linked) {
		x.linked = linked
		x.rescan()
	}
}

// linkedSecrets looks afresh, since a link made in an undeclared folder raises no event.
func (v *View) linkedSecrets() linkedSecrets {
	all := linkedSecrets{}
	for _, x := range v.indexes() {
		x.mu.Lock()
		x.refresh()
		x.refreshLinks()
		for file, hidden := range x.linked {
			all[file] = all[file] || hidden
		}
		x.mu.Unlock()
	}
	return all
}
