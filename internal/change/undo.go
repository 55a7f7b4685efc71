package change

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Entry is one turn's changes, or one applied proposal's.
type Entry struct {
	// ID is the turn's or the proposal's.
	ID, Conversation string
	Time             time.Time
	Files            []File
	Undone           bool
	// Bytes is the size of the contents kept for undo.
	Bytes int64
}

// Undo takes back every set of a turn, whole or not at all. With no id it
// takes the latest turn that is not undone yet.
func (j *Journal) Undo(id string) (Entry, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	labels, err := j.toUndo(id)
	if err != nil {
		return Entry{}, err
	}
	records, err := j.read(labels)
	if err != nil {
		return Entry{}, err
	}
	l := &landing{Retires: map[string]string{}}
	var steps []*step
	for i, r := range slices.Backward(records) {
		if r.Unkept {
			return Entry{}, refused("the changes of %s were too large to keep and cannot be undone; name an earlier turn to undo that one", r.ID)
		}
		steps = append(steps, inverses(r, j.path(labels[i].name()))...)
		undone := labels[i]
		undone.undone = true
		l.Retires[labels[i].name()] = undone.name()
	}
	if l.Acts, err = rehearse(steps); err == nil {
		err = j.landWith(l)
	}
	if errors.Is(err, ErrConflict) {
		return Entry{}, fmt.Errorf("cannot undo %s: %w. Undo later changes first, or put that file back as Albert left it", records[0].ID, err)
	}
	if err != nil {
		return Entry{}, err
	}
	restoreFolderTimes(l.Acts)
	for i := range j.records {
		j.records[i].undone = j.records[i].undone || j.records[i].id == labels[0].id
	}
	return entryOf(records, true), nil
}

func (j *Journal) toUndo(id string) ([]label, error) {
	if id == "" {
		if err := j.load(); err != nil {
			return nil, err
		}
		for _, l := range slices.Backward(j.records) {
			if !l.undone {
				return notUndone(matching(j.records, l.id)), nil
			}
		}
		return nil, fmt.Errorf("%w: there is nothing to undo", ErrNotFound)
	}
	labels, err := j.turn(id)
	if labels = notUndone(labels); err == nil && len(labels) == 0 {
		err = fmt.Errorf("%w: %q is undone already", ErrNotFound, id)
	}
	return labels, err
}

func notUndone(labels []label) []label {
	return slices.DeleteFunc(labels, func(l label) bool { return l.undone })
}

func (j *Journal) turn(id string) ([]label, error) {
	if err := j.load(); err != nil {
		return nil, err
	}
	labels := matching(j.records, keyOf(id))
	if len(labels) == 0 {
		return nil, fmt.Errorf("%w: no changes are kept for %q; they last 30 days, within the quota", ErrNotFound, id)
	}
	return labels, nil
}

func (j *Journal) read(labels []label) ([]*record, error) {
	records := make([]*record, len(labels))
	for i, l := range labels {
		var err error
		if records[i], err = readRecord(j.path(l.name())); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func inverses(r *record, pack string) []*step {
	steps := make([]*step, 0, len(r.Steps))
	for _, s := range slices.Backward(r.Steps) {
		back := s.inverse()
		back.after = packed(pack, s.Offset, s.Before.Size)
		steps = append(steps, back)
	}
	return steps
}

// restoreFolderTimes comes last, because filling a folder sets its time.
func restoreFolderTimes(acts []*act) {
	for _, a := range acts {
		if at := a.step.After.Modified; a.New.Kind == folder && at != 0 && holds(a.Path, a.New) == nil {
			_ = setModified(a.Path, at) // the undo stands without it
		}
	}
}

func entryOf(records []*record, undone bool) Entry {
	last := records[len(records)-1]
	entry := Entry{ID: last.ID, Conversation: last.Conversation, Time: last.Time, Undone: undone}
	var steps []*step
	for _, r := range records {
		steps = append(steps, r.Steps...)
		if !r.Unkept {
			entry.Bytes += keptSize(r.Steps)
		}
	}
	entry.Files = summarise(steps)
	return entry
}

// History lists the kept changes, newest first, less any whose record is damaged.
func (j *Journal) History() ([]Entry, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.load(); err != nil {
		return nil, err
	}
	turns := map[string][]label{}
	for _, l := range j.records {
		turns[l.id] = append(turns[l.id], l)
	}
	var entries []Entry
	for _, l := range slices.Backward(j.records) {
		labels, first := turns[l.id]
		if !first {
			continue
		}
		delete(turns, l.id)
		records, err := j.read(labels)
		if errors.Is(err, errDamaged) {
			continue
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, entryOf(records, l.undone))
	}
	return entries, nil
}

// Diff shows what a turn changed, set after set.
func (j *Journal) Diff(id string) (string, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	labels, err := j.turn(id)
	if err != nil {
		return "", err
	}
	records, err := j.read(labels)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for i, r := range records {
		if out.Len() > maxDiff {
			fmt.Fprintf(&out, "[diff cut here: %d later calls are not shown]\n", len(records)-i)
			break
		}
		out.WriteString(r.Diff)
	}
	return out.String(), nil
}
