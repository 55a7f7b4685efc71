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
	"time"
)

// keepFor is how long undo records and proposals are kept.
const keepFor = 30 * 24 * time.Hour

// label is what a pack's file name and size say about it, so that the journal
// can be searched and trimmed without opening any pack.
type label struct {
	// time is in nanoseconds, and unique.
	time int64
	// id and conversation are keys.
	id, conversation string
	proposal, undone bool
	size             int64
}

// keyOf makes any id safe for a file name.
func keyOf(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:10])
}

func (l label) name() string {
	suffix := "landed"
	if l.proposal {
		suffix = "proposal"
	} else if l.undone {
		suffix = "undone"
	}
	return fmt.Sprintf("%d.%s.%s.%s", l.time, l.id, l.conversation, suffix)
}

func parseLabel(name string) (label, bool) {
	parts := strings.Split(name, ".")
	if len(parts) != 4 {
		return label{}, false
	}
	at, err := strconv.ParseInt(parts[0], 10, 64)
	l := label{time: at, id: parts[1], conversation: parts[2], proposal: parts[3] == "proposal", undone: parts[3] == "undone"}
	return l, err == nil && l.name() == name
}

// newLabel sorts after every other label, even if the clock was set back.
func (j *Journal) newLabel(r *record, proposal bool) label {
	at := r.Time.UnixNano()
	for _, labels := range [][]label{j.records, j.proposals} {
		if len(labels) > 0 {
			at = max(at, labels[len(labels)-1].time+1)
		}
	}
	return label{time: at, id: keyOf(r.ID), conversation: keyOf(r.Conversation), proposal: proposal}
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
	if l.proposal {
		j.proposals = append(j.proposals, l)
	} else {
		j.records = append(j.records, l)
	}
}

// trim drops what is too old, then the oldest turns until the rest fit the
// quota. A turn goes as a whole, and the latest never goes for lack of room.
func (j *Journal) trim() {
	oldest := j.now().Add(-keepFor).UnixNano()
	j.proposals = j.drop(j.proposals, func(l label) bool { return l.time < oldest })
	excess := total(j.records) - j.quota
	doomed := map[string]bool{}
	for _, l := range j.records {
		if l.time >= oldest && excess <= 0 {
			break
		}
		if l.time < oldest || l.id != j.records[len(j.records)-1].id {
			doomed[l.id] = true
			excess -= l.size
		}
	}
	if len(doomed) > 0 {
		j.records = j.drop(j.records, func(l label) bool { return doomed[l.id] })
	}
}

func (j *Journal) drop(labels []label, doomed func(label) bool) []label {
	return slices.DeleteFunc(labels, func(l label) bool {
		return doomed(l) && unlessAbsent(os.Remove(j.path(l.name()))) == nil
	})
}

func total(labels []label) (size int64) {
	for _, l := range labels {
		size += l.size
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

func (j *Journal) turnBytes(turn string) int64 { return total(matching(j.records, keyOf(turn))) }
func (j *Journal) proposalBytes() int64        { return total(j.proposals) }
