package change

import (
	"errors"
	"slices"
)

// Listing lists turns or proposals, newest first, less any whose record is
// damaged. It reads each record once, and keeps only the caller's summary of it.
type Listing[T any] struct {
	journal *Journal
	// items gives the packs of each turn or proposal.
	items   func() [][]label
	summary func(records []*record, last label) T
	known   map[version]T // guarded by journal.mu
}

// version changes when a turn gets another record, or is undone.
type version struct {
	last  label
	packs int
}

// ListChanges makes a listing of the kept changes.
func ListChanges[T any](j *Journal, summary func(Entry) T) *Listing[T] {
	return &Listing[T]{journal: j, items: j.turnPacks, summary: func(records []*record, last label) T {
		return summary(entryOf(records, last.kind == undone))
	}}
}

// ListProposals makes a listing of what waits for the owner.
func ListProposals[T any](j *Journal, summary func(Proposal) T) *Listing[T] {
	return &Listing[T]{journal: j, items: j.proposalPacks, summary: func(records []*record, _ label) T {
		return summary(records[0].proposal())
	}}
}

// History lists the kept changes in full.
func (j *Journal) History() ([]Entry, error) {
	return ListChanges(j, func(e Entry) Entry { return e }).List()
}

// List gives the summaries, whose content the caller must not change.
func (l *Listing[T]) List() ([]T, error) {
	j := l.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.load(); err != nil {
		return nil, err
	}
	list, known := []T{}, make(map[version]T, len(l.known))
	for _, packs := range l.items() {
		v := version{packs[len(packs)-1], len(packs)}
		summary, seen := l.known[v]
		if !seen {
			records, err := j.read(packs)
			if errors.Is(err, errDamaged) {
				j.damaged[v.last] = true
				continue
			}
			if err != nil {
				return nil, err
			}
			summary = l.summary(records, v.last)
		}
		list, known[v] = append(list, summary), summary
	}
	l.known = known
	return list, nil
}

func (j *Journal) turnPacks() (turns [][]label) {
	packs := map[string][]label{}
	for _, l := range j.records {
		packs[l.id] = append(packs[l.id], l)
	}
	for _, l := range slices.Backward(j.records) {
		if packs[l.id] != nil {
			turns, packs[l.id] = append(turns, packs[l.id]), nil
		}
	}
	return turns
}

func (j *Journal) proposalPacks() (proposals [][]label) {
	for _, l := range slices.Backward(j.proposals) {
		proposals = append(proposals, []label{l})
	}
	return proposals
}

// Waiting counts the proposals, less those that a listing found damaged. It
// opens none. While a set lands, which can take minutes, it repeats its last answer.
func (j *Journal) Waiting() (count int, err error) {
	if !j.mu.TryLock() {
		if last := j.waiting.Load(); last != nil {
			return *last, nil
		}
		j.mu.Lock()
	}
	defer j.mu.Unlock()
	if err := j.load(); err != nil {
		return 0, err
	}
	for _, l := range j.proposals {
		if !j.damaged[l] {
			count++
		}
	}
	j.waiting.Store(&count)
	return count, nil
}
