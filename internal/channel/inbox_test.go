package channel

import (
	"database/sql"
	"testing"

	"albert/internal/store"
	"albert/internal/store/storetest"
)

func TestTheIDOfAMessageOutlivesALeapOfTheClock(t *testing.T) {
	storetest.SurvivesALeap(t, func(t *testing.T, db *store.DB, leap func()) bool {
		l, _ := newLine(t)
		l.Courier.db = db
		must(t, db.Tx(func(tx *sql.Tx) error { return l.insert(tx, from("owner", "old", "Pay it."), nil) }))
		must(t, db.Tx(l.prune))
		leap()
		must(t, db.Tx(l.prune))
		known, err := exists(db, `SELECT 1 FROM channel_inbox`)
		must(t, err)
		return known
	})
}
