package audit

import (
	"errors"
	"testing"
)

func TestAnIntentIsSyncedBeforeItsEffectAndTheOutcomeFollows(t *testing.T) {
	l := open(t, tempDir(t))
	for want, result := range map[string]error{done: nil, failed: errors.New("no")} {
		before := l.Head()
		err := l.Around(Entry{Kind: "secret"}, nil, func() error {
			if intent, err := l.Get(before + 1); err != nil || intent.Outcome != running || l.synced != l.head {
				t.Errorf("the effect began with %+v (%v), and the log synced up to %d", intent, err, l.synced.Seq)
			}
			return result
		})
		if outcome, _ := l.Get(before + 2); !errors.Is(err, result) || outcome.Outcome != want {
			t.Errorf("got %v and %+v, want %s", err, outcome, want)
		}
	}
	must(t, l.Close())
	wantError(t, l.Around(Entry{}, nil, func() error { return errors.New("it ran unrecorded") }), "the audit log")
}
