package change

import (
	"cmp"
	"slices"
)

func (p *planner) propose(c Change, why string) {
	p.putOff, p.offered = append(p.putOff, c), append(p.offered, c)
	p.because(why)
}

func (p *planner) because(why string) {
	if !slices.Contains(p.reasons, why) {
		p.reasons = append(p.reasons, why)
	}
}

// planProposal plans what was put off. If that reaches a path which the agent
// may not read, nothing that the agent hears may depend on the disk: there is
// always a proposal, and what stands in its way is kept for the owner.
func (p *planner) planProposal() error {
	p.proposing = true
	p.plan.blind = slices.ContainsFunc(p.putOff, func(c Change) bool {
		return !p.readable(c.Path) || c.Op == Move && !p.readable(c.From)
	})
	for _, c := range p.putOff {
		err := p.perform(c)
		if err != nil && p.plan.blind {
			p.plan.obstacle = cmp.Or(p.plan.obstacle, cause(err))
			err = p.proposeUnseen(c)
		}
		if err != nil {
			return err
		}
	}
	if p.plan.blind && len(p.plan.proposed) == 0 {
		p.plan.obstacle = "there is nothing to change"
		return p.proposeUnseen(p.putOff[0])
	}
	return nil
}

// proposeUnseen adds a change to the proposal without looking at its path.
func (p *planner) proposeUnseen(c Change) error {
	s := &step{Path: c.Path, after: c.Open}
	switch c.Op {
	case Write:
		var err error
		if s.After, err = written(c, state{}); err != nil {
			return err
		}
	case Symlink:
		s.After.setTarget(c.Target)
	case Mkdir:
		s.After.Kind = folder
	case Move:
		s.From = c.From
	default:
		s.Before.Kind = special
	}
	p.plan.proposed = append(p.plan.proposed, s)
	return nil
}

// mayOpen keeps a proposal out of a folder that the agent may not read.
func (p *planner) mayOpen(path string, n *node) error {
	if p.proposing && n.Kind == folder && n.maker == nil && !p.readable(path) {
		return refused("%q is a folder that the agent may not read, so only you can replace or move it", path)
	}
	return nil
}

// offeredSize is the room that the proposal asks for. A blind one goes by what
// the agent gave alone.
func (p *planner) offeredSize() (size int64) {
	if !p.plan.blind {
		return frozenSize(p.plan.proposed)
	}
	for _, c := range p.offered {
		size += max(c.Size, 0) + int64(stepOverhead+len(c.Path)+len(c.From))
	}
	return size
}
