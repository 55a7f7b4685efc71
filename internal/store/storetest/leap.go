package storetest

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"albert/internal/clock"
	"albert/internal/store"
)

// SurvivesALeap checks a deletion by age. try stores a row, calls leap, prompts
// the deletion and reports whether the row is kept. It must be after the clock
// has leapt a year ahead, and must not once the clock has stayed there.
func SurvivesALeap(t *testing.T, try func(t *testing.T, db *store.DB, leap func()) (kept bool)) {
	const day = 24 * time.Hour
	for _, stays := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			db := Open(t)
			db.Witness = &clock.Witness{Path: filepath.Join(t.TempDir(), "clock")}
			kept := try(t, db, func() {
				if time.Sleep(365 * day); stays {
					db.Witness.Settle(time.Now())
					time.Sleep(day)
				}
			})
			if kept == stays {
				t.Errorf("with a clock that stays ahead (%t), kept is %t", stays, kept)
			}
		})
	}
}
