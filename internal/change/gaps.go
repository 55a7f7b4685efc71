package change

import (
	"cmp"
	"slices"
)

// gap is a file that an undo cannot bring back. It closes when the undo reaches
// an earlier step that leaves no need for that content.
type gap struct {
	path   string
	closed bool
}

// gaps lets an undo restore all that was kept when some contents were not.
type gaps struct {
	// final means that no later turn can bring back a file that is gone, so
	// there is nothing to wait for.
	final bool
	all   []*gap
}

// expect is tree.expect for the steps of an undo.
func (g *gaps) expect(t tree, s *step) (*node, error) {
	n, err := t.find(cmp.Or(s.From, s.Path))
	if err != nil {
		return nil, err
	}
	keepsContent := s.moves() || s.setsMode()
	earlier := n.gap
	if earlier != nil || g.final && !n.exists() {
		if keepsContent && !n.exists() {
			return nil, g.skip(t, s, n)
		}
		if s.Before = n.state; keepsContent {
			s.After.Hash = s.Before.Hash
		}
	}
	if s.Unkept {
		// An entry that is not as the turn left it holds the owner's edit.
		if n.check(s.Path, s.Before) != nil {
			g.all = append(g.all, &gap{path: s.Path})
			return nil, errNeedless
		}
		return nil, g.skip(t, s, n)
	}
	if earlier != nil && keepsContent {
		earlier.path = s.Path
	} else if earlier != nil {
		earlier.closed, n.gap = true, nil
	}
	return t.expect(s)
}

// skip leaves out a step, and opens a gap at its path or moves n's there.
func (g *gaps) skip(t tree, s *step, n *node) error {
	open := n.gap
	if open == nil {
		open = &gap{}
		g.all = append(g.all, open)
	}
	open.path, n.gap = s.Path, nil
	at, err := t.find(s.Path)
	if err != nil {
		return err
	}
	if at == n || !at.exists() {
		at.gap = open
	}
	return errNeedless
}

// report puts the files that were not restored ahead of those that were.
func (g *gaps) report(files []File) []File {
	var lost []File
	open := map[string]bool{}
	for _, each := range slices.Backward(g.all) {
		if !each.closed && !open[each.path] {
			open[each.path] = true
			lost = append(lost, File{Path: each.path, Kind: NotRestored})
		}
	}
	return append(lost, slices.DeleteFunc(files, func(f File) bool { return open[cmp.Or(f.From, f.Path)] })...)
}
