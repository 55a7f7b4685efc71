package change

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"albert/internal/workspace"
)

// Limits on one set.
const (
	MaxPaths    = 500_000
	maxSetBytes = 16 << 30
	maxPath     = 4000
	maxName     = 255
)

// planner turns a set into steps in two passes over one tree: first what
// lands, then what it put off for the proposal.
type planner struct {
	view  *workspace.View
	hooks *workspace.Hooks
	tree  tree
	since time.Time
	own   stamps
	// named holds the set's paths and their parents; emptied, those of its
	// folders that keep nothing else.
	named, emptied map[string]bool

	proposing bool
	putOff    []Change
	// offered is putOff and the changes to hidden files.
	offered []Change
	reasons []string
	notes   map[string][]string
	plan    Plan
}

func newPlanner(view *workspace.View, set Set, own stamps) *planner {
	return &planner{
		view: view, hooks: view.Hooks(), tree: newTree(), since: set.Since, own: own,
		named: map[string]bool{}, emptied: map[string]bool{}, notes: map[string][]string{},
	}
}

func (p *planner) run(changes []Change) error {
	if err := validate(changes); err != nil {
		return err
	}
	for _, c := range changes {
		markAncestors(p.named, c.Path+"/")
	}
	for _, c := range changes {
		if err := p.sort(c); err != nil {
			return err
		}
	}
	if err := p.planProposal(); err != nil {
		return err
	}
	p.explain()
	return nil
}

func validate(changes []Change) error {
	if len(changes) > MaxPaths {
		return refused("one call may change at most %d paths", MaxPaths)
	}
	room := int64(maxSetBytes)
	for _, c := range changes {
		switch {
		case !slices.Contains([]Op{Write, Mkdir, Symlink, Delete, Move, Special}, c.Op):
			return refused("%q is no operation", c.Op)
		case !wellFormed(c.Path):
			return refused("%.200q is not a usable absolute path", c.Path)
		case c.Op == Move && !wellFormed(c.From):
			return refused("%.200q is not a usable absolute path", c.From)
		case c.Op == Symlink && (c.Target == "" || len(c.Target) > maxPath || strings.ContainsRune(c.Target, 0)):
			return refused("the link %q has no usable target", c.Path)
		case c.Op != Write:
		case c.Open == nil || c.Size < 0:
			return refused("%q has no content", c.Path)
		case c.Size > room:
			return refused("one call may write at most %d GiB", maxSetBytes>>30)
		default:
			room -= c.Size
		}
	}
	return nil
}

func wellFormed(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if len(name) > maxName {
			return false
		}
	}
	return len(path) > 1 && len(path) <= maxPath && path[0] == '/' &&
		filepath.Clean(path) == path && !strings.ContainsRune(path, 0)
}

// sort lands a change, puts it off for the proposal, leaves it out or refuses it.
func (p *planner) sort(c Change) error {
	if c.Op == Mkdir && c.Propose {
		return nil // it mirrors a parent, and a proposed file brings those it lacks
	}
	if p.hidden(c.Path) || c.Op == Move && p.hidden(c.From) {
		return p.sortHidden(c)
	}
	if c.Op == Move && p.declared(c.From) {
		return refused("%q is a declared folder, which only the owner can move", c.From)
	}
	if c.Op == Special {
		p.note("Left out, because pipes, sockets and devices never land", c.Path)
		return nil
	}
	why := p.held(c.Path)
	switch {
	case c.Propose:
		why = whyAsked
	case why == whyUnprompted && p.packageSettings(c):
		p.note("Left out, because a package needs none of its authors' editor and shell settings", c.Path)
		return nil
	case why != "":
	case c.Op == Symlink && p.hooks.Below(c.Path):
		why = whyUnprompted
	case c.Op == Symlink && p.leadsAstray(c.Path, c.Target):
		why = whyLink
	case c.Op == Move:
		why = p.held(c.From)
	}
	if why != "" {
		p.propose(c, why)
		return nil
	}
	return p.perform(c)
}

func (p *planner) sortHidden(c Change) error {
	switch {
	case c.Propose:
		p.plan.readOnly, p.offered = true, append(p.offered, c)
		p.because(whyHidden)
		return p.proposeUnseen(c)
	case c.Op != Move && c.Op != Delete && p.newSecret(c.Path):
		p.note(noteSecret, c.Path)
		return nil
	case c.Op == Move && p.hidden(c.From):
		return refused("%q is hidden from the agent", c.From)
	default:
		return refused("%q is hidden from the agent", c.Path)
	}
}

func (p *planner) perform(c Change) error {
	n, err := p.tree.find(c.Path)
	if err != nil {
		return err
	}
	switch c.Op {
	case Write, Symlink:
		return p.write(c, n)
	case Mkdir:
		return p.mkdir(c, n)
	case Delete:
		return p.remove(c.Path, n)
	case Move:
		return p.move(c, n)
	default:
		return errors.ErrUnsupported
	}
}

// emit takes a step on the entry n, which the step's Before describes.
func (p *planner) emit(s *step, n *node) error {
	s.Before = n.state
	s.displace(n)
	if s.displaces() && p.editedSince(n) {
		return edited(s.Path)
	}
	steps := &p.plan.steps
	if p.proposing {
		steps = &p.plan.proposed
	}
	if *steps = append(*steps, s); len(*steps) > MaxPaths {
		return refused("one call may change at most %d paths", MaxPaths)
	}
	return p.tree.take(s)
}

// editedSince reports whether someone else changed n after the call first saw
// the files. It goes by the ctime, which no program can set back.
func (p *planner) editedSince(n *node) bool {
	if p.since.IsZero() || !n.leaf() || n.maker != nil || p.own[stampOf(n.state)] {
		return false
	}
	since := p.since
	if n.Changed%int64(time.Second) == 0 {
		since = since.Truncate(2 * time.Second) // a file system that counts in seconds
	}
	return n.Changed >= since.UnixNano()
}
