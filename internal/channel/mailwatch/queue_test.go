package mailwatch

import (
	"testing"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/mail"
	"albert/internal/store"
	"albert/internal/store/storetest"
)

func TestTheRecordOfAMailOutlivesALeapOfTheClock(t *testing.T) {
	storetest.SurvivesALeap(t, func(t *testing.T, db *store.DB, leap func()) bool {
		w := &Watcher{DB: db}
		_, err := db.Exec(`INSERT INTO mail_arrivals (turn, mail, sender, subject, received, state) VALUES ('', '', '', '', ?, 'skipped')`, time.Now().UnixMilli())
		hometest.Must(t, err)
		hometest.Must(t, w.advance(Inbox{}, nil, mail.Cursor{}))
		leap()
		hometest.Must(t, w.advance(Inbox{}, nil, mail.Cursor{}))
		arrivals, err := w.Arrivals()
		hometest.Must(t, err)
		return len(arrivals) == 1
	})
}
