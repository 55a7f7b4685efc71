package change

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// The kinds of file in the journal.
const (
	// precious records hold what brings the owner's own content back.
	precious = "landed"
	// light records hold spare steps alone.
	light  = "light"
	undone = "undone"
	// spareCopies holds the old contents of the spare steps of the record with the same time.
	spareCopies = "spare"
	waiting     = "proposal"
)

// label is what a pack's file name and size say about it, so that the journal
// can be searched and trimmed without opening any pack.
type label struct {
	// time is in nanoseconds, and unique.
	time int64
	// id and conversation are keys.
	id, conversation string
	kind             string
	size             int64
	// charge, if set, counts toward the quota in place of size.
	charge int64
}

// keyOf makes any id safe for a file name.
func keyOf(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:10])
}

func (l label) name() string {
	name := fmt.Sprintf("%d.%s.%s.%s", l.time, l.id, l.conversation, l.kind)
	if l.charge > 0 {
		name += fmt.Sprint("-", l.charge)
	}
	return name
}

func (l label) as(kind string) label {
	l.kind = kind
	return l
}

func parseLabel(name string) (label, bool) {
	parts := strings.Split(name, ".")
	if len(parts) != 4 {
		return label{}, false
	}
	kind, charge, _ := strings.Cut(parts[3], "-")
	l := label{id: parts[1], conversation: parts[2], kind: kind}
	// A number that does not parse gives another name.
	l.time, _ = strconv.ParseInt(parts[0], 10, 64)
	l.charge, _ = strconv.ParseInt(charge, 10, 64)
	return l, l.name() == name && slices.Contains([]string{precious, light, undone, spareCopies, waiting}, kind)
}

// newLabel sorts after every other label, even if the clock was set back.
func (j *Journal) newLabel(r *record, kind string) label {
	at := r.Time.UnixNano()
	for _, labels := range [][]label{j.records, j.proposals} {
		if len(labels) > 0 {
			at = max(at, labels[len(labels)-1].time+1)
		}
	}
	return label{time: at, id: keyOf(r.ID), conversation: keyOf(r.Conversation), kind: kind}
}

// load lists the packs on first use, so that Open takes no longer with a long
// history, and drops those that have expired.
func (j *Journal) load() error {
	if j.closed {
		return errClosed
	}
	if !j.loaded {
		if err := j.list(); err != nil {
			return fmt.Errorf("read the undo journal: %w", err)
		}
		j.loaded = true
	}
	j.trim()
	return nil
}

func (j *Journal) list() error {
	entries, err := os.ReadDir(j.dir)
	if err != nil {
		return err
	}
	var labels []label
	for _, entry := range entries {
		if l, ok := parseLabel(entry.Name()); ok {
			info, err := entry.Info()
			if err != nil {
				return err
			}
			l.size = info.Size()
			labels = append(labels, l)
		}
	}
	slices.SortFunc(labels, func(a, b label) int { return cmp.Compare(a.time, b.time) })
	for _, l := range labels {
		j.add(l)
	}
	return nil
}

func (j *Journal) add(l label) {
	switch l.kind {
	case waiting:
		j.proposals = append(j.proposals, l)
	case spareCopies:
		j.copies = append(j.copies, l)
	default:
		j.records = append(j.records, l)
	}
}

func (j *Journal) drop(labels []label, doomed func(label) bool) []label {
	return slices.DeleteFunc(labels, func(l label) bool {
		return doomed(l) && unlessAbsent(os.Remove(j.path(l.name()))) == nil
	})
}

func total(labels []label) (size int64) {
	for _, l := range labels {
		size += cmp.Or(l.charge, l.size)
	}
	return size
}

func matching(labels []label, key string) (found []label) {
	for _, l := range labels {
		if l.id == key {
			found = append(found, l)
		}
	}
	return found
}
