package change

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"

	"albert/internal/layer"
	"albert/internal/workspace"
)

// Origin says who made a set. Undo takes back all the sets of a turn.
type Origin struct{ Conversation, Turn string }

// Plan is a checked set that has not landed. The set's content must stay
// readable until Apply returns.
type Plan struct {
	// Deletes lists the owner's files that would be lost. Writes lists every
	// other path that would be altered, with the old and the new name of all that moves.
	Writes, Deletes []layer.Path
	// TooLarge means that the set can land only by giving up the undo of some
	// of the owner's content. Loss then says of which, in one sentence.
	TooLarge bool
	Loss     string
	// Notes tell the agent what will not land as it asked, and why.
	Notes []string

	origin Origin
	steps  []*step
	marks  marks
	// evicts holds the keys of the turns that Loss names.
	evicts []string
	// overdraft is by how much a yes lets the record exceed the quota.
	overdraft int64

	// proposed waits for the owner, for the reason in why.
	proposed        []*step
	proposalID, why string
	readOnly        bool
	// A blind proposal reaches a path that the agent may not read. obstacle is
	// why it cannot be applied, and charge what it counts for in the quota.
	blind    bool
	obstacle string
	charge   int64
}

// Plan checks a set against the layers and the files as they are now. It
// changes nothing.
func (j *Journal) Plan(view *workspace.View, origin Origin, set Set) (*Plan, error) {
	if len(set.Changes) == 0 {
		return &Plan{origin: origin}, nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.load(); err != nil {
		return nil, err
	}
	view = view.Frozen()
	p := newPlanner(view, set, j.recent.of(origin.Turn))
	if err := p.run(set.Changes); err != nil {
		return nil, err
	}
	plan := new(p.plan) // a copy, which does not keep the planner and its tree in memory
	plan.origin = origin
	offered := p.offeredSize()
	if plan.blind {
		plan.charge = offered + maxDiff
	}
	if len(plan.proposed) > 0 && offered > j.quota-total(j.proposals) {
		return nil, refused("there is no room to keep another proposal; the owner can discard some with `albert proposals`")
	}
	if err := hashDisplaced(plan.steps, keptSize(plan.steps) > j.quota); err != nil {
		return nil, err
	}
	if err := hashDisplaced(plan.proposed, keptSize(plan.proposed) > j.quota); err != nil {
		if !plan.blind {
			return nil, err
		}
		plan.obstacle = cause(err)
	}
	j.sortLosses(view, plan)
	j.findRoom(plan)
	return plan, nil
}

// Empty reports whether Apply would neither land nor propose anything.
func (p *Plan) Empty() bool { return len(p.steps) == 0 && len(p.proposed) == 0 }

// Diff shows what would land, as a unified diff of bounded size.
func (p *Plan) Diff() string { return diff(p.steps) }

// Digest identifies what would land, be proposed or be given up, leaving out times.
func (p *Plan) Digest() string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, p.Loss, p.evicts)
	for _, steps := range [][]*step{p.steps, p.proposed} {
		_, _ = fmt.Fprintln(hash, len(steps))
		for _, s := range steps {
			_, _ = fmt.Fprintf(hash, "%q %q", s.Path, s.From)
			for _, side := range []state{s.Before, s.After} {
				_, _ = fmt.Fprintf(hash, " %d %o %d %x;", side.Kind, side.Mode, side.Size, side.Hash)
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func keptSize(steps []*step) (size int64) {
	for _, s := range steps {
		if s.overwrites() && !s.Unkept {
			size += s.Before.Size
		}
	}
	return size
}

func frozenSize(steps []*step) (size int64) {
	for _, s := range steps {
		if s.fills() {
			size += s.After.Size
		}
	}
	return size
}

// hashDisplaced notes the content that the steps do away with, so that a later
// edit shows even within one tick of the clock. Of a set that is too large to
// keep, it reads only what could be one half of a move.
func hashDisplaced(steps []*step, tooLarge bool) error {
	sizes := map[int64]bool{}
	for _, s := range steps {
		if s.fills() {
			sizes[s.After.Size] = true
		}
	}
	for _, s := range steps {
		if !s.overwrites() || s.Before.Hash != "" || tooLarge && !sizes[s.Before.Size] {
			continue
		}
		var err error
		if s.Before.Hash, err = s.before.read(io.Discard, s.Before.Size); err != nil {
			return failure(s.Path, err)
		}
	}
	return nil
}
