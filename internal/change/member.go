package change

import (
	"cmp"
	"errors"

	"golang.org/x/sys/unix"
)

// member is an entry that comes or goes inside its folder, so that a whole tree
// takes one rename. It holds what tells whether anyone has written to the entry.
type member struct {
	Name           string
	Kind           kind
	Inode          uint64
	Size, Modified int64
	Members        []member

	step    *step
	changed int64
}

func (m *member) see(s state) {
	m.Kind, m.Inode, m.Size, m.Modified, m.changed = s.Kind, s.Inode, s.Size, s.Modified, s.Changed
}

func (m *member) seen() state {
	return state{Kind: m.Kind, Inode: m.Inode, Size: m.Size, Modified: m.Modified}
}

func memberOf(a *act, s state) member {
	m := member{Name: a.Path[len(parent(a.Path))+1:], Members: a.Members, step: a.step}
	m.see(s)
	return m
}

// gathers reports whether a folder may take members. In any other, adding or
// removing an entry can fail, which has to show before the set commits.
func gathers(s state) bool { return s.Kind == folder && s.Mode&(0o700|unix.S_ISVTX) == 0o700 }

func (a *act) removes() bool { return a.step.displaces() && !a.step.After.exists() && a.maker == nil }
func (a *act) adds() bool    { return a.step.brings() && !a.Old.exists() }

// gather appends an act, and joins it to those just before it if they remove a
// folder's entries and it the folder, or if it adds an entry to the folder that they add.
func gather(acts []*act, next *act) []*act {
	first := len(acts)
	if first > 0 && next.adds() && acts[first-1].adopt(next) {
		return acts
	}
	if next.removes() && gathers(next.Old) {
		for first > 0 && acts[first-1].removes() && parent(acts[first-1].Path) == next.Path {
			first--
		}
		next.Members = make([]member, len(acts)-first)
		for i, a := range acts[first:] {
			next.Members[i] = memberOf(a, a.Old)
		}
		clear(acts[first:])
	}
	return append(acts[:first], next)
}

// adopt takes in a new entry whose folder is a, or the latest member at its depth.
func (a *act) adopt(next *act) bool {
	at, members := a.step, &a.Members
	for a.adds() && gathers(at.After) {
		if at.Path == parent(next.Path) {
			*members = append(*members, memberOf(next, next.step.After))
			return true
		}
		if len(*members) == 0 {
			break
		}
		latest := &(*members)[len(*members)-1]
		at, members = latest.step, &latest.Members
	}
	return false
}

// eachMember visits members at every depth, with paths that start at prefix.
func eachMember(prefix string, members []member, visit func(dir string, m *member)) {
	for i := range members {
		m := &members[i]
		if visit(prefix, m); len(m.Members) > 0 {
			eachMember(prefix+"/"+m.Name, m.Members, visit)
		}
	}
}

// memberError is an error at the path rest below an act's folder.
type memberError struct {
	rest string
	error
}

func (e memberError) Unwrap() error { return e.error }

// inFolder runs use on each member of the folder name in dir, up to the first error.
func inFolder(dir int, name string, members []member, use func(dir int, m *member) error) error {
	if len(members) == 0 {
		return nil
	}
	inner, err := openFolderAt(dir, name)
	if err != nil {
		return err
	}
	defer unix.Close(inner) //nolint:errcheck // opened for reading
	for i := range members {
		if err := use(inner, &members[i]); err != nil {
			below, _ := errors.AsType[memberError](err)
			return memberError{"/" + members[i].Name + below.rest, cmp.Or(below.error, err)}
		}
	}
	return nil
}

// buildMember makes m in dir, with its own members.
func (l *landing) buildMember(dir int, m *member) error {
	l.advance()
	made, err := l.create(dir, m.Name, m.step, m.Members)
	if err == nil {
		m.see(made)
	}
	return err
}

// holdsOnly fails unless a folder that was put aside holds just these members,
// as they were seen, and nothing stands in the way of removing them.
func (l *landing) holdsOnly(dir int, name string, members []member) error {
	count, err := countEntries(dir, name)
	switch {
	case err != nil:
		return err
	case count != len(members):
		return errContentChanged
	case count > 0:
		err = unix.Faccessat(dir, name, unix.W_OK, 0)
	}
	return cmp.Or(err, inFolder(dir, name, members, l.checkMember))
}

func (l *landing) checkMember(dir int, m *member) error {
	l.advance()
	found, err := lookAt(dir, m.Name)
	if err == nil && !found.untouched(m.seen()) {
		return errContentChanged
	}
	if err = cmp.Or(err, fastened(dir, m.Name)); err != nil || m.Kind != folder {
		return err
	}
	return l.holdsOnly(dir, m.Name, m.Members)
}

// clearMember removes m, unless it is gone or someone has touched it. What is
// left then keeps the act's own folder from being removed, which tells the owner.
func (l *landing) clearMember(dir int, m *member) error {
	l.advance()
	found, err := lookAt(dir, m.Name)
	if err != nil || !found.exists() || l.Built && !found.untouched(m.seen()) {
		return err
	}
	if err := l.remove(dir, m.Name, found.Kind, m.Members); !errors.Is(err, unix.ENOTEMPTY) {
		return err
	}
	return nil
}
