package change

import (
	"io"
	"slices"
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
	if j.shortfall(plan) > plan.overdraft {
		return Applied{}, conflict("other changes have filled the undo store in the meantime, so try again")
	}
	l, err := rehearse(plan.steps, tree.expectUnread)
	if err != nil {
		return Applied{}, err
	}
	var applied Applied
	var packs []*pack
	if len(l.steps) > 0 {
		packs = j.undoPacks(plan, l.steps)
		applied.Files = summarise(l.steps)
	}
	if err := checkUnkept(l.steps); err != nil {
		return Applied{}, err
	}
	if len(plan.proposed) > 0 {
		frozen := j.proposalPack(plan)
		applied.Proposal, packs = new(frozen.proposal()), append(packs, frozen)
	}
	if err := j.landWith(l, packs...); err != nil {
		return Applied{}, err
	}
	if len(plan.evicts) > 0 {
		j.dropTurns(func(t keptTurn) bool { return slices.Contains(plan.evicts, t.last.id) })
	}
	j.trim()
	j.recent.of(plan.origin.Turn).add(l.Acts)
	return applied, nil
}

// checkUnkept checks the old contents that no pack will read.
func checkUnkept(steps []*step) error {
	for _, s := range steps {
		if s.Unkept && s.Before.Hash != "" {
			if err := s.before.copyTo(io.Discard, s.Before); err != nil {
				return failure(s.Path, err)
			}
		}
	}
	return nil
}

// add notes the versions that the acts left.
func (own stamps) add(acts []*act) {
	for _, a := range acts {
		if a.Slot != "" && !a.New.exists() {
			continue
		}
		// An entry that the owner has replaced or edited already is not ours.
		if now, err := look(a.Path); err == nil && (now.untouched(a.New) || a.Slot == "" && now.untouched(a.Old)) {
			own[stampOf(now)] = true
		}
		// A member is never renamed, so it has the stamp that it was built with.
		eachMember("", a.Members, func(_ string, m *member) {
			own[stamp{a.New.Device, m.Inode, m.Size, m.Modified, m.changed}] = true
		})
	}
}

// pack is a record that a landing is about to save.
type pack struct {
	*record
	label label
	pick  saver
}

func (j *Journal) newPack(r *record, kind string, pick saver) *pack {
	r.Time, r.Diff = j.now(), diff(r.Steps)
	return &pack{record: r, label: j.newLabel(r, kind), pick: pick}
}

func (j *Journal) proposalPack(plan *Plan) *pack {
	frozen := j.newPack(&record{
		ID: plan.proposalID, Conversation: plan.origin.Conversation,
		Steps: plan.proposed, Why: plan.why, Obstacle: plan.obstacle, ReadOnly: plan.readOnly,
	}, waiting, newContent)
	frozen.label.charge = plan.charge
	return frozen
}

// undoPacks returns a set's record, after its spare copies if there is room for them.
func (j *Journal) undoPacks(plan *Plan, steps []*step) []*pack {
	r := &record{ID: plan.origin.Turn, Conversation: plan.origin.Conversation, Steps: steps, Marks: plan.marks}
	var spare []*step
	for _, s := range steps {
		if s.Spare && s.overwrites() {
			spare = append(spare, s)
		}
	}
	kind := light
	if plan.precious() {
		kind = precious
	}
	landed := j.newPack(r, kind, oldContent(false))
	if len(spare) > 0 && keptSize(spare) <= j.room(landed.label.id, plan.evicts)-plan.need() {
		return []*pack{{record: r, label: landed.label.as(spareCopies), pick: oldContent(true)}, landed}
	}
	for _, s := range spare {
		s.Unkept = true
	}
	return []*pack{landed}
}

func (p *pack) save(path string) (err error) {
	write := p.write
	if p.label.kind == spareCopies {
		write = p.writeContents
	}
	p.label.size, err = writePack(path, func(out packWriter) (int64, error) { return write(out, p.pick) }, p.label.kind != spareCopies)
	return err
}

// landWith takes a landing and saves the packs with it.
func (j *Journal) landWith(l *landing, packs ...*pack) error {
	for _, p := range packs {
		l.Creates = append(l.Creates, p.label.name())
	}
	err := j.land(l, func() error {
		for _, p := range packs {
			if err := j.try(func() error { return p.save(j.path(p.label.name())) }); err != nil {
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
		if p.label.kind == precious || p.label.kind == light {
			j.latestPast.add(p.record)
			j.everyPast.add(p.record)
		}
	}
	return nil
}
