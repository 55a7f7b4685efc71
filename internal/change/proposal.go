package change

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"albert/internal/layer"
	"albert/internal/workspace"
)

// Proposal is a frozen change that lands only if the owner applies it.
type Proposal struct {
	ID, Conversation string
	Time             time.Time
	Files            []File
	Why              string
	// Appliable is false when it touches a hidden file, or when the files were
	// in its way from the start. Why then says how.
	Appliable bool
}

func (r *record) proposal() Proposal {
	return Proposal{
		ID: r.ID, Conversation: r.Conversation, Time: r.Time,
		Files: summarise(r.Steps), Why: cmp.Or(r.Obstacle, r.Why), Appliable: !r.ReadOnly && r.Obstacle == "",
	}
}

// findProposal returns the name of a proposal's pack.
func (j *Journal) findProposal(id string) (string, error) {
	if err := j.load(); err != nil {
		return "", err
	}
	labels := matching(j.proposals, keyOf(id))
	if len(labels) == 0 {
		return "", fmt.Errorf("%w: there is no proposal %q; `albert proposals list` shows those that wait", ErrNotFound, id)
	}
	return labels[0].name(), nil
}

func (j *Journal) readProposal(id string) (name string, r *record, err error) {
	if name, err = j.findProposal(id); err == nil {
		r, err = readRecord(j.path(name))
	}
	return name, r, err
}

func (j *Journal) forgetProposal(name string) {
	j.proposals = slices.DeleteFunc(j.proposals, func(l label) bool { return l.name() == name })
}

// ProposalDiff shows a proposal against the files as they were when it was made.
func (j *Journal) ProposalDiff(id string) (string, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	_, r, err := j.readProposal(id)
	if err != nil {
		return "", err
	}
	if r.Obstacle != "" {
		return fmt.Sprintf("[cannot be applied: %s]\n%s", r.Obstacle, r.Diff), nil
	}
	return r.Diff, nil
}

// Discard drops a proposal.
func (j *Journal) Discard(id string) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	name, err := j.findProposal(id)
	if err != nil {
		return err
	}
	if err := os.Remove(j.path(name)); err != nil {
		return fmt.Errorf("discard the proposal: %w", err)
	}
	j.forgetProposal(name)
	return nil
}

// ApplyProposal lands a proposal if its files are as they were and none is
// hidden now. Undo takes it back under the same id.
func (j *Journal) ApplyProposal(view *workspace.View, id string) (Entry, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	name, r, err := j.readProposal(id)
	if err != nil {
		return Entry{}, err
	}
	if r.ReadOnly {
		return Entry{}, refused("the proposal touches a hidden or sealed file; read it, and make that change by hand if you want it")
	}
	if r.Obstacle != "" {
		return Entry{}, refused("the proposal cannot be applied (%s); discard it", r.Obstacle)
	}
	plan := &Plan{origin: Origin{Conversation: r.Conversation, Turn: r.ID}, steps: r.Steps}
	if keptSize(r.Steps) > 0 && j.shortfall(plan) > 0 {
		return Entry{}, refused("there is no room to keep what the proposal replaces for undo; raise undo_mb, or make that change by hand")
	}
	view = view.Frozen()
	var packs packReader
	defer packs.close()
	for _, s := range r.Steps {
		if err := checkNotHidden(view, s); err != nil {
			return Entry{}, err
		}
		s.after = packs.content(j.path(name), s.Offset, s.After.Size)
	}
	l, err := rehearse(r.Steps, tree.expect)
	if err != nil {
		return Entry{}, fmt.Errorf("%w. Discard the proposal and ask for a new one", err)
	}
	landed := j.undoPacks(plan, l.steps)[0] // no step of a proposal is spare
	l.Retires = map[string]string{name: ""}
	if err := j.landWith(l, landed); err != nil {
		return Entry{}, err
	}
	j.forgetProposal(name)
	j.trim()
	return entryOf([]*record{landed.record}, false), nil
}

func checkNotHidden(view *workspace.View, s *step) error {
	check := func(rest string, _ *node) error {
		for _, top := range []string{s.Path, s.From} {
			if top != "" && view.Of(top+rest).Layer == layer.Hidden {
				return refused("%q is hidden now", top+rest)
			}
		}
		return nil
	}
	if !s.moves() {
		return check("", nil)
	}
	moved, err := newTree().find(s.From)
	if err != nil {
		return err
	}
	return moved.walk("", check)
}
