package audit

import "time"

// Rotate closes the last segment if it began before a time. The chain runs on
// into the next one, and nothing is deleted.
func (l *Log) Rotate(before time.Time) error {
	segments, _, err := listSegments(l.dir)
	if err != nil || len(segments) == 0 || segments[len(segments)-1].first > l.Head() {
		return err
	}
	first, err := l.Get(segments[len(segments)-1].first)
	if err != nil || !first.Time.Before(before) {
		return err
	}
	if err := l.startSegment(); err != nil {
		return err
	}
	_, err = l.Append(Entry{Kind: "rotation", Summary: "began a new file of the audit log"}, nil)
	return err
}

func (l *Log) startSegment() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.prepare(); err != nil {
		return err
	}
	return l.nextSegment()
}
