package change

import (
	"albert/internal/home"
)

// Applied is what a plan did.
type Applied struct {
	Files []File
	// Proposal holds what waits for the owner, if anything does.
	Proposal *Proposal
}

// Apply lands a plan and freezes its proposal, both or neither. It fails with
// ErrConflict if the owner has edited one of the files since Plan.
func (j *Journal) Apply(plan *Plan) (Applied, error) {
	if plan.Empty() {
		return Applied{}, nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.load(); err != nil {
		return Applied{}, err
	}
	acts, err := rehearse(plan.steps)
	if err != nil {
		return Applied{}, err
	}
	var applied Applied
	var packs []*pack
	if len(acts) > 0 {
		landed := j.undoPack(plan.origin, acts, plan.TooLarge)
		applied.Files, packs = summarise(landed.Steps), append(packs, landed)
	}
	if len(plan.proposed) > 0 {
		frozen := j.newPack(&record{
			ID: home.NewID(), Conversation: plan.origin.Conversation,
			Steps: plan.proposed, Why: plan.why, ReadOnly: plan.readOnly,
		}, true, newContent)
		applied.Proposal, packs = new(frozen.proposal()), append(packs, frozen)
	}
	if err := j.landWith(&landing{Acts: acts}, packs...); err != nil {
		return Applied{}, err
	}
	own := j.recent.of(plan.origin.Turn)
	for _, a := range acts {
		// An entry that the owner has replaced or edited already is not ours.
		if now, err := look(a.Path); err == nil && (now.untouched(a.New) || a.Slot == "" && now.untouched(a.Old)) {
			own[stampOf(now)] = true
		}
	}
	return applied, nil
}

// pack is a record that a landing is about to save.
type pack struct {
	*record
	label label
	pick  saver
}

func (j *Journal) newPack(r *record, proposal bool, pick saver) *pack {
	r.Time, r.Diff = j.now(), diff(r.Steps)
	return &pack{record: r, label: j.newLabel(r, proposal), pick: pick}
}

func (j *Journal) undoPack(origin Origin, acts []*act, unkept bool) *pack {
	r := &record{ID: origin.Turn, Conversation: origin.Conversation, Unkept: unkept}
	for _, a := range acts {
		r.Steps = append(r.Steps, a.step)
	}
	if unkept {
		return j.newPack(r, false, noContent)
	}
	return j.newPack(r, false, oldContent)
}

// landWith takes a landing and saves the packs with it.
func (j *Journal) landWith(l *landing, packs ...*pack) error {
	for _, p := range packs {
		l.Creates = append(l.Creates, p.label.name())
	}
	err := j.land(l, func() error {
		for _, p := range packs {
			write := func() (err error) {
				p.label.size, err = writeRecord(j.path(p.label.name()), p.record, p.pick)
				return err
			}
			if err := j.try(write); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, p := range packs {
		j.add(p.label)
		j.made.add(p.record)
	}
	j.trim()
	return nil
}
