package change

import "errors"

// act is a step made ready to land.
type act struct {
	Path, From string
	// Slot is a spare name where the new entry is built and the old one is
	// put aside, so that landing and rolling back are renames alone.
	Slot string
	// Old is the entry that the act displaces, moves or gives a mode.
	Old state
	// New is the entry that the act brings; Mode, the mode that it sets.
	New  state
	Mode uint32
	// Members are what a folder that comes or goes has in it.
	Members []member

	step *step
	// maker is the earlier step that brings Old, if it is not on disk yet.
	maker *step
}

// rehearse takes the steps on a tree read afresh, and fails with ErrConflict
// if a path no longer holds what its step expects. It brings the steps up to
// date, and leaves out those that have nothing left to do.
func rehearse(steps []*step, expect func(tree, *step) (*node, error)) (*landing, error) {
	t, l := newTree(), &landing{steps: make([]*step, 0, len(steps))}
	for _, s := range steps {
		n, err := expect(t, s)
		if errors.Is(err, errNeedless) {
			continue
		}
		if err != nil {
			return nil, err
		}
		l.steps = append(l.steps, s)
		l.Acts = gather(l.Acts, &act{Path: s.Path, From: s.From, Old: n.state, Mode: s.After.Mode, step: s, maker: n.maker})
		if s.displaces() {
			s.displace(n)
		}
		if s.displaces() && s.Before.leaf() && n.maker == nil {
			s.Before.Modified = n.Modified
		}
		if err := t.take(s); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// expectUnread is expect, except that it takes on trust the content that a step
// does away with. The caller checks that as it copies it, and so reads it once.
func (t tree) expectUnread(s *step) (*node, error) {
	if s.overwrites() {
		if n, err := t.find(s.Path); err == nil && n.Kind == regular && n.Hash == "" {
			n.Hash = s.Before.Hash
		}
	}
	return t.expect(s)
}

var errNeedless = errors.New("nothing to do")

// expect returns the entry that a step acts on, if the step can be taken.
func (t tree) expect(s *step) (*node, error) {
	n, err := t.find(s.Path)
	if err != nil {
		return nil, err
	}
	dir, err := t.find(parent(s.Path))
	switch {
	case err != nil:
		return nil, err
	case dir.Kind != folder && s.After.exists():
		return nil, conflict("the folder %q is gone", parent(s.Path))
	case s.moves() && n.exists():
		return nil, conflict("%q exists now, and a move never overwrites", s.Path)
	case s.moves():
		if n, err = t.find(s.From); err != nil {
			return nil, err
		}
		return n, n.check(s.From, s.Before)
	case !n.exists() && !s.After.exists(), n.Kind == folder && s.brings() && s.After.Kind == folder:
		return nil, errNeedless
	case n.Kind == folder && s.Before.Kind == folder && s.displaces():
		// A folder stays while it holds something that the owner put there.
		names, err := n.names()
		if err == nil && len(names) > 0 {
			err = errNeedless
		}
		return n, err
	}
	return n, n.check(s.Path, s.Before)
}

// check compares content where it is known, and otherwise size and time.
func (n *node) check(path string, want state) (err error) {
	same := n.Kind == want.Kind
	switch {
	case !same || !n.exists():
	case n.Kind == folder && want.Hash != "":
		var hash string
		hash, err = n.namesHash()
		same = hash == want.Hash
	case n.Kind == folder:
	case n.Size != want.Size || n.Mode != want.Mode:
		same = false
	case want.Hash == "":
		same = n.Modified == want.Modified
	default:
		err = n.digest()
		same = n.Hash == want.Hash
	}
	if err == nil && !same {
		return edited(path)
	}
	return err
}
