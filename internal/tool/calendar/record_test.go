package calendar

import (
	"testing"

	"albert/internal/home/hometest"
	"albert/internal/store"
	"albert/internal/store/storetest"
)

func TestTheCopyOfADeletedEventOutlivesALeapOfTheClock(t *testing.T) {
	storetest.SurvivesALeap(t, func(t *testing.T, db *store.DB, leap func()) bool {
		o := Options{DB: db}
		hometest.Must(t, o.keep(map[string]record{"old": {}}))
		leap()
		hometest.Must(t, o.keep(nil))
		ids, err := store.Column[string](db, `SELECT id FROM calendar_ids`)
		hometest.Must(t, err)
		return len(ids) == 1
	})
}
