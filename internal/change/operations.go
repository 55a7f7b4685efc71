package change

import (
	"cmp"
	"fmt"
	"io"

	"albert/internal/layer"
)

const (
	usualFileMode   = 0o644
	usualFolderMode = 0o755
)

// written describes the file that a write leaves in place of old. The owner
// can always read it, and it is never setuid or setgid.
func written(c Change, old state) (state, error) {
	s := state{Kind: regular, Mode: usualFileMode, Size: c.Size}
	if old.Kind == regular {
		s.Mode = old.Mode & permissions
		s.Owned, s.User, s.Group = old.Owned, old.User, old.Group
	}
	s.Mode = cmp.Or(uint32(c.Mode.Perm()), s.Mode) | 0o400
	if !c.Modified.IsZero() {
		s.Modified = c.Modified.UnixNano()
	}
	var err error
	if s.Hash, err = source(c.Open).read(io.Discard, c.Size); err != nil {
		return state{}, fmt.Errorf("read the new content of %q: %w; no file was changed", c.Path, err)
	}
	return s, nil
}

func (p *planner) write(c Change, n *node) error {
	s := &step{Path: c.Path, after: c.Open}
	var err error
	if c.Op == Symlink {
		s.After.setTarget(c.Target)
	} else if s.After, err = written(c, n.state); err != nil {
		return err
	}
	if n.leaf() && n.Size == s.After.Size {
		if err := n.digest(); err != nil {
			return err
		}
		if n.Hash == s.After.Hash && n.Mode&permissions == s.After.Mode && p.readable(c.Path) {
			return nil
		}
	}
	if !n.leaf() {
		if n, err = p.vacate(c.Path); err != nil {
			return err
		}
	}
	return p.emit(s, n)
}

// mkdir leaves the owner full access, without which nothing could land inside.
func (p *planner) mkdir(c Change, n *node) error {
	asked := uint32(c.Mode.Perm())
	if n.Kind != folder {
		free, err := p.vacate(c.Path)
		if err != nil {
			return err
		}
		return p.emit(&step{Path: c.Path, After: state{Kind: folder, Mode: cmp.Or(asked, usualFolderMode) | 0o700}}, free)
	}
	if now := n.Mode & permissions; asked != 0 && asked != now && asked|0o700 != now && !p.declared(c.Path) {
		after := state{Kind: folder, Mode: n.Mode&^permissions | asked | 0o700}
		if err := p.emit(&step{Path: c.Path, After: after}, n); err != nil {
			return err
		}
	}
	if !c.Emptied && !p.emptied[parent(c.Path)] {
		return nil
	}
	if err := p.mayOpen(c.Path, n); err != nil {
		return err
	}
	p.emptied[c.Path] = true
	names, err := n.names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if path := c.Path + "/" + name; !p.named[path] {
			if err := p.removeInside(p.view.Of(c.Path).Layer, path, n.children[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

// vacate makes path free for a new entry, with a folder above it.
func (p *planner) vacate(path string) (*node, error) {
	if err := p.makeParents(path); err != nil {
		return nil, err
	}
	n, err := p.tree.find(path)
	if err != nil {
		return nil, err
	}
	if err := p.remove(path, n); err != nil {
		return nil, err
	}
	if n.exists() {
		return nil, refused("%q cannot be replaced, because it is or holds something protected", path)
	}
	return n, nil
}

func (p *planner) makeParents(path string) error {
	dir := parent(path)
	n, err := p.tree.find(dir)
	switch {
	case err != nil || n.Kind == folder:
		return err
	case n.Kind == link:
		return refused("%q leads through the link %q, and no write follows a link", path, dir)
	case n.exists():
		return refused("%q is not a folder, so it cannot hold %q", dir, path)
	case p.hidden(dir):
		return refused("%q is hidden from the agent", dir)
	}
	return p.mkdir(Change{Path: dir}, n)
}

// remove deletes the entry at path, less what is protected inside it.
func (p *planner) remove(path string, n *node) error {
	if !n.exists() {
		return nil
	}
	if p.declared(path) {
		return refused("%q is a declared folder, which only the owner can remove", path)
	}
	if err := p.mayOpen(path, n); err != nil {
		return err
	}
	return p.removeTree(p.view.Of(path).Layer, path, n)
}

func (p *planner) removeTree(top layer.Layer, path string, n *node) error {
	if n.Kind == special {
		p.note("Kept, because a pipe, socket or device could not be put back", path)
		return nil
	}
	names, err := n.names()
	if err != nil {
		return err
	}
	empty := true
	for _, name := range names {
		if err := p.removeInside(top, path+"/"+name, n.children[name]); err != nil {
			return err
		}
		empty = empty && !n.children[name].exists()
	}
	if !empty {
		return nil
	}
	return p.emit(&step{Path: path}, n)
}

// removeInside deletes an entry that the set reaches only through a folder in the layer top.
func (p *planner) removeInside(top layer.Layer, path string, n *node) error {
	place := p.view.Of(path)
	if p.view.Masks(place) || place.Root == path || place.Layer != top {
		if !p.proposing {
			// The note names the folder alone: the entry's name may be hidden too.
			p.note("Kept, because it holds protected files or a repository", parent(path))
		}
		return nil
	}
	if !p.proposing {
		if why := p.heldAt(place); why != "" {
			p.propose(Change{Op: Delete, Path: path}, why)
			return nil
		}
	}
	return p.removeTree(top, path, n)
}

func (p *planner) move(c Change, target *node) error {
	n, err := p.tree.find(c.From)
	switch {
	case err != nil:
		return err
	case !n.exists():
		return conflict("%q does not exist", c.From)
	case c.From == c.Path:
		return nil
	case target.exists():
		return conflict("%q already exists, and a move never overwrites", c.Path)
	case layer.Within(c.Path, c.From):
		return refused("%q cannot be moved into itself", c.From)
	case n.Kind == special:
		return refused("%q is a pipe, socket or device", c.From)
	}
	if err := p.mayOpen(c.From, n); err != nil {
		return err
	}
	s := &step{Path: c.Path, From: c.From, After: n.state}
	names := newNamesHash()
	why, err := p.inspectMove(s, n, names)
	if err != nil {
		return err
	}
	if why != "" && !p.proposing {
		p.propose(c, why)
		return nil
	}
	if err := p.makeParents(c.Path); err != nil {
		return err
	}
	if err := p.emit(s, n); err != nil || s.After.Kind != folder {
		return err
	}
	s.Before.Hash = names.sum()
	return nil
}

// inspectMove checks everything that would move under its old and its new
// name, and says why the move must be a proposal, if it must.
func (p *planner) inspectMove(s *step, n *node, names namesHash) (why string, err error) {
	outside := p.view.Of(s.From).Layer != layer.Workspace
	err = n.walk("", func(rest string, n *node) error {
		names.add(rest, n)
		c := &carried{p.view.Of(s.From + rest), p.view.Of(s.Path + rest), n.origin, n.identity()}
		from, to := c.from.Name, c.to.Name
		if s.carried = append(s.carried, c); c.origin == from {
			c.origin = from // one copy of the text in place of two
		}
		switch {
		case rest == "" && p.view.Masks(c.from) && !p.view.Masks(c.to):
			return refused("a rule protects %q, and would not protect %q", from, to)
		case rest != "" && (p.view.Masks(c.from) || p.view.Masks(c.to)):
			return refused("%q holds a hidden or protected file, or would in its new place, so only the owner can move it", s.From)
		case c.from.Root == from, !outside && c.from.Layer != layer.Workspace && !layer.RunsUnprompted(from):
			return refused("%q is a declared folder, which only the owner can move", from)
		case why != "":
		case n.Kind == link && p.hooks.Below(to):
			why = whyUnprompted
		case n.Kind == link && destination(from, n.Target) != destination(to, n.Target) &&
			!layer.Within(destination(from, n.Target), s.From) && p.leadsAstray(to, n.Target):
			why = whyLink
		default:
			why = cmp.Or(p.heldAt(c.from), p.heldAt(c.to))
		}
		return nil
	})
	return why, err
}
