package audit

import "albert/internal/home"

// The outcomes that Around records.
const (
	running = "running"
	done    = "done"
	failed  = "failed"
)

// Commit is Append for an entry that must be on disk before an effect starts.
func (l *Log) Commit(e Entry, detail any) error {
	if _, err := l.Append(e, detail); err != nil {
		return err
	}
	return l.Sync()
}

// Around commits an intent, only then runs its effect, and records the outcome.
// It fails only if the effect did not start or failed: an intent whose outcome
// cannot be written stays running, as after a crash.
func (l *Log) Around(e Entry, detail any, effect func() error) error {
	e.Outcome = running
	if err := l.Commit(e, detail); err != nil {
		return err
	}
	return l.conclude(e, effect())
}

// MakingRoom is Around for an effect that deletes what Albert no longer needs.
// A full disk does not stop it, and its outcome is recorded if there is room then.
func (l *Log) MakingRoom(e Entry, effect func() error) error {
	e.Outcome = running
	if err := l.Commit(e, nil); err != nil && !home.DiskFull(err) {
		return err
	}
	return l.conclude(e, effect())
}

func (l *Log) conclude(e Entry, err error) error {
	if e.Outcome = done; err != nil {
		e.Outcome = failed
	}
	_, _ = l.Append(e, nil)
	return err
}
