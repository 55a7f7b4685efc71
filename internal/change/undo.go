package change

import (
	"errors"
	"fmt"
	"io"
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

// Undo takes back every set of a turn, whole or not at all, but for files of
// which no copy is kept: the entry lists those first, as NotRestored. With no id
// it takes the latest turn that is not undone yet.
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
	entry, retires := entryOf(records, true), map[string]string{}
	var steps []*step
	var packs packReader
	defer packs.close()
	for i, r := range slices.Backward(records) {
		steps = append(steps, j.invert(r, labels[i], &packs)...)
		retires[labels[i].name()] = labels[i].as(undone).name()
	}
	last := labels[len(labels)-1]
	missing := gaps{final: !slices.ContainsFunc(j.records, func(l label) bool { return l.time > last.time && l.kind == precious })}
	l, err := rehearse(steps, missing.expect)
	if err == nil {
		l.Retires = retires
		err = j.landWith(l)
	}
	if errors.Is(err, ErrConflict) {
		return Entry{}, fmt.Errorf("cannot undo %s: %w. Undo later changes first, or move that file out of the way", records[0].ID, err)
	}
	if err != nil {
		return Entry{}, err
	}
	restoreFolderTimes(l.steps)
	for i := range j.records {
		if j.records[i].id == last.id {
			j.records[i].kind = undone
		}
	}
	j.everyPast = past{}
	entry.Files = missing.report(entry.Files)
	return entry, nil
}

func (j *Journal) toUndo(id string) ([]label, error) {
	if id == "" {
		if err := j.load(); err != nil {
			return nil, err
		}
		for _, l := range slices.Backward(j.records) {
			if l.kind != undone {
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
	return slices.DeleteFunc(labels, func(l label) bool { return l.kind == undone })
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

// invert turns a record's steps, in place, into those that take it back.
func (j *Journal) invert(r *record, l label, packs *packReader) []*step {
	pack, sparePack := j.path(l.name()), j.path(l.as(spareCopies).name())
	for _, s := range r.Steps {
		back := s.inverse()
		back.after, back.Unkept = packs.content(pack, s.Offset, s.Before.Size), s.Unkept
		if s.Spare && s.overwrites() && !s.Unkept {
			// Spare copies are not synced, and may have made way for others.
			back.after = packs.content(sparePack, s.Offset, s.Before.Size)
			back.Unkept = back.after.copyTo(io.Discard, s.Before) != nil
		}
		*s = back
	}
	slices.Reverse(r.Steps)
	return r.Steps
}

// restoreFolderTimes comes last, because filling a folder sets its time.
func restoreFolderTimes(steps []*step) {
	for _, s := range steps {
		if at := s.After.Modified; s.brings() && s.After.Kind == folder && at != 0 && holds(s.Path, s.After) == nil {
			_ = inParent(s.Path, func(dir int, name string) error { return setModified(dir, name, at) }) // the undo stands without it
		}
	}
}

func entryOf(records []*record, isUndone bool) Entry {
	last := records[len(records)-1]
	entry := Entry{ID: last.ID, Conversation: last.Conversation, Time: last.Time, Undone: isUndone}
	var steps []*step
	for _, r := range records {
		steps = append(steps, r.Steps...)
		entry.Bytes += keptSize(r.Steps)
	}
	entry.Files = summarise(steps)
	return entry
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
