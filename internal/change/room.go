package change

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// keepFor is how long undo records and proposals are kept.
	keepFor = 30 * 24 * time.Hour
	// stepOverhead is about what a step takes in a record, besides its paths.
	stepOverhead = 256
)

// keptTurn sums up the records of one turn.
type keptTurn struct {
	last label
	size int64
	// precious turns go before their time only with the owner's yes.
	precious bool
}

// turns lists the kept turns, oldest first.
func (j *Journal) turns() (turns []keptTurn) {
	at := map[string]int{}
	for _, l := range j.records {
		if _, seen := at[l.id]; !seen {
			at[l.id], turns = len(turns), append(turns, keptTurn{})
		}
		t := &turns[at[l.id]]
		t.last, t.size, t.precious = l, t.size+l.size, t.precious || l.kind == precious
	}
	return turns
}

// Trim drops the records and proposals whose time is up.
func (j *Journal) Trim() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.trim()
}

// trim drops what is too old. Then, until the rest fits the quota, it drops
// spare copies, and after them turns that touched nothing of the owner's.
func (j *Journal) trim() {
	now := j.now()
	if j.Settle != nil {
		now = j.Settle(now)
	}
	oldest := now.Add(-keepFor).UnixNano()
	expired := func(l label) bool { return l.time < oldest }
	j.proposals = j.drop(j.proposals, expired)
	if len(j.records) > 0 && expired(j.records[0]) {
		j.dropTurns(func(t keptTurn) bool { return expired(t.last) })
	}
	excess := total(j.records) + total(j.copies) - j.quota
	sheds := func(size int64) bool {
		excess -= size
		return excess+size > 0
	}
	j.copies = j.drop(j.copies, func(l label) bool { return sheds(l.size) })
	if excess > 0 && len(j.records) > 0 {
		latest := j.records[len(j.records)-1].id
		j.dropTurns(func(t keptTurn) bool { return !t.precious && t.last.id != latest && sheds(t.size) })
	}
}

func (j *Journal) dropTurns(doomed func(keptTurn) bool) {
	keys := map[string]bool{}
	for _, t := range j.turns() {
		keys[t.last.id] = doomed(t)
	}
	gone := func(l label) bool { return keys[l.id] }
	j.copies, j.records = j.drop(j.copies, gone), j.drop(j.records, gone)
}

// room is the quota less the turn with this key and the precious turns, but
// for those given up.
func (j *Journal) room(key string, givenUp []string) int64 {
	room := j.quota
	for _, t := range j.turns() {
		if t.last.id == key || t.precious && !slices.Contains(givenUp, t.last.id) {
			room -= t.size
		}
	}
	return room
}

func (p *Plan) precious() bool {
	return len(p.marks.Rules) > 0 || slices.ContainsFunc(p.steps, func(s *step) bool { return !s.Spare })
}

// need is about the size of the plan's record, with the owner's content in it.
func (p *Plan) need() (size int64) {
	for _, s := range p.steps {
		size += int64(stepOverhead + len(s.Path) + len(s.From))
		if s.overwrites() && !s.Spare && !s.Unkept {
			size += s.Before.Size
		}
	}
	for _, path := range p.marks.Placed {
		size += int64(len(path))
	}
	for _, text := range p.marks.Rules {
		size += int64(len(text))
	}
	return size
}

// shortfall is the room that a plan lacks. One that joins no precious turn
// lacks none, because its record can go at any time.
func (j *Journal) shortfall(plan *Plan) int64 {
	key := keyOf(plan.origin.Turn)
	joins := slices.ContainsFunc(j.records, func(l label) bool { return l.id == key && l.kind == precious })
	if len(plan.steps) == 0 || !joins && !plan.precious() {
		return 0
	}
	return plan.need() - j.room(key, plan.evicts)
}

// findRoom settles what the owner would have to give up for the plan to land:
// the oldest turns if that is enough, and otherwise its own largest files.
func (j *Journal) findRoom(plan *Plan) {
	short := j.shortfall(plan)
	if short <= 0 {
		return
	}
	plan.TooLarge = true
	if turns := j.oldestWorth(short, keyOf(plan.origin.Turn)); turns != nil {
		var ids []string
		for _, t := range turns {
			plan.evicts, ids = append(plan.evicts, t.last.id), append(ids, j.idOf(t.last))
		}
		plan.Loss = fmt.Sprintf("The undo store is full, so a yes gives up undoing your oldest changes, up to %s: the turns %s.",
			time.Unix(0, turns[len(turns)-1].last.time).Format("2 January 15:04"), listed(ids))
		return
	}
	owners := slices.DeleteFunc(slices.Clone(plan.steps), func(s *step) bool { return s.Spare || !s.overwrites() || s.Before.Size == 0 })
	slices.SortStableFunc(owners, func(a, b *step) int { return cmp.Compare(b.Before.Size, a.Before.Size) })
	var paths []string
	for _, s := range owners {
		if short > 0 {
			s.Unkept, short, paths = true, short-s.Before.Size, append(paths, s.Path)
		}
	}
	plan.Loss = fmt.Sprintf("What it replaces is too large to keep for undo, so a yes gives up for good the present content of %s.", listed(paths))
	if len(paths) == 0 {
		plan.Loss = "This turn has filled the undo store, so a yes lets the store grow past its quota; nothing is given up."
	}
	plan.overdraft = max(short, 0)
}

// oldestWorth returns the oldest precious turns, other than the one with this
// key, that take up size bytes, or none if all together take less.
func (j *Journal) oldestWorth(size int64, key string) (turns []keptTurn) {
	for _, t := range j.turns() {
		if t.precious && t.last.id != key {
			if turns, size = append(turns, t), size-t.size; size <= 0 {
				return turns
			}
		}
	}
	return nil
}

func (j *Journal) idOf(l label) string {
	r, err := readRecord(j.path(l.name()))
	if err != nil {
		return "(damaged)"
	}
	return r.ID
}
