package audit

import (
	"fmt"
	"iter"
	"slices"
)

// Get gives the entry numbered seq. An entry that was changed on disk gives ErrDamaged.
func (l *Log) Get(seq int64) (Record, error) {
	line, err := first(l.linesFrom(seq))
	if err != nil {
		return Record{}, err
	}
	if seq < 1 || seqOf(line) != seq {
		return Record{}, fmt.Errorf("%w: %d; `albert audit list` shows the entries", ErrNotFound, seq)
	}
	return l.keys.record(line)
}

// Since yields the records after seq, oldest first, up to the head that the
// log had when it began. A changed entry yields ErrDamaged, and those after it
// still follow.
func (l *Log) Since(seq int64) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		head := l.Head()
		if seq >= head {
			return
		}
		for line, err := range l.linesFrom(seq + 1) {
			var r Record
			if err == nil {
				r, err = l.keys.record(line)
			}
			if r.Seq > head || !yield(r, err) {
				return
			}
		}
	}
}

// linesFrom yields the lines from entry seq on.
func (l *Log) linesFrom(seq int64) lines {
	return l.across(func(all []segment) []segment { return all[max(startedBy(all, seq)-1, 0):] },
		func(s segment) lines { return s.from(seq) })
}

// linesBefore yields the lines before entry seq, newest first.
func (l *Log) linesBefore(seq int64) lines {
	return l.across(func(all []segment) []segment {
		earlier := all[:startedBy(all, seq-1)]
		slices.Reverse(earlier)
		return earlier
	}, func(s segment) lines { return s.before(seq) })
}

func (l *Log) across(choose func([]segment) []segment, read func(segment) lines) lines {
	return func(yield func([]byte, error) bool) {
		segments, _, err := listSegments(l.dir)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, s := range choose(segments) {
			for line, err := range read(s) {
				if !yield(line, err) || err != nil {
					return
				}
			}
		}
	}
}
