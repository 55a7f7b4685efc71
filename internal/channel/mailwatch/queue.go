package mailwatch

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"albert/api"
	"albert/internal/home"
	"albert/internal/mail"
	"albert/internal/store"
)

const (
	maxWaiting = 100
	// maxSkipped bounds what a forger can make Albert store.
	maxSkipped = 200
	// keptFor is well past maxAge, so that a mail is known for as long as it could be admitted.
	keptFor = 30 * 24 * time.Hour
	// The conversations that may start in an hour.
	perHour       = 20
	perSenderHour = 10
)

// arrival is a mail on record.
type arrival struct {
	api.MailArrival
	// started is when a model was first called for it, in Unix milliseconds, or 0.
	started  int64
	failures int
}

func (w *Watcher) arrivals(condition string) ([]arrival, error) {
	return store.List(w.DB, func(a *arrival) []any {
		return []any{&a.Turn, &a.Mail, &a.Sender, &a.Subject, store.Millis{Into: &a.Received}, &a.State, &a.Reason, &a.started, &a.failures}
	}, `SELECT turn, mail, sender, subject, received, state, reason, started, failures FROM mail_arrivals `+condition)
}

// Arrivals gives the latest records, newest first.
func (w *Watcher) Arrivals() ([]api.MailArrival, error) {
	stored, err := w.arrivals(`ORDER BY rowid DESC LIMIT 500`)
	shown := make([]api.MailArrival, len(stored))
	for i, one := range stored {
		shown[i] = one.MailArrival
	}
	return shown, err
}

func (w *Watcher) update(a arrival) error {
	_, err := w.DB.Exec(`UPDATE mail_arrivals SET state = ?, reason = ?, started = ?, failures = ? WHERE turn = ?`,
		string(a.State), a.Reason, a.started, a.failures, a.Turn)
	return err
}

// cursor gives the zero cursor, which means "from now", unless one of this watch is stored.
func (w *Watcher) cursor(inbox Inbox) (cursor mail.Cursor, err error) {
	err = w.DB.QueryRow(`SELECT validity, uid FROM mail_cursors WHERE account = ? AND since = ?`, inbox.Account, inbox.Since.UnixMilli()).
		Scan(&cursor.Validity, &cursor.UID)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return cursor, err
}

// advance stores mails together with the cursor that passes them.
func (w *Watcher) advance(inbox Inbox, claimed []mail.Summary, next mail.Cursor) error {
	now := time.Now()
	return w.DB.Durably(func(tx *sql.Tx) error {
		for _, one := range claimed {
			if err := record(tx, one, inbox.objection(one, now)); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(`DELETE FROM mail_arrivals WHERE state != 'waiting' AND received < ? OR rowid IN
			(SELECT rowid FROM mail_arrivals WHERE identity IS NULL ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
			w.DB.Cutoff(keptFor), maxSkipped); err != nil {
			return err
		}
		_, err := tx.Exec(`INSERT OR REPLACE INTO mail_cursors (account, since, validity, uid) VALUES (?, ?, ?, ?)`,
			inbox.Account, inbox.Since.UnixMilli(), next.Validity, next.UID)
		return err
	})
}

func record(tx *sql.Tx, one mail.Summary, objection error) error {
	sender := one.From[0].Address
	identity := sql.NullString{String: sender + " " + cmp.Or(one.MessageID, fmt.Sprint(one.Received.Unix(), one.Subject)), Valid: true}
	var repeated bool
	var waiting int
	if err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM mail_arrivals WHERE identity = ?),
		(SELECT count(*) FROM mail_arrivals WHERE state = 'waiting')`, identity).Scan(&repeated, &waiting); err != nil {
		return err
	}
	state, reason := api.MailSkipped, ""
	switch {
	case objection != nil:
		reason = objection.Error()
	case repeated:
		reason = "it has come before"
	case waiting >= maxWaiting:
		reason = fmt.Sprintf("%d mails were waiting already", maxWaiting)
	default:
		state = api.MailWaiting
	}
	// A forgery must not take the identity of a real mail that is yet to come.
	identity.Valid = state == api.MailWaiting
	_, err := tx.Exec(`INSERT INTO mail_arrivals (turn, mail, identity, sender, subject, received, state, reason) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		home.NewID(), one.ID.String(), identity, sender, one.Subject, one.Received.UnixMilli(), string(state), reason)
	return err
}

// hasRoom reports whether the hourly limits let a sender's mail start now. Starts
// far in the future were made under a wrong clock, and must not hold mail until then.
func (w *Watcher) hasRoom(sender string) (bool, error) {
	var all, theirs int
	err := w.DB.QueryRow(`SELECT count(*), count(*) FILTER (WHERE sender = ?) FROM mail_arrivals WHERE abs(started - ?) < ?`,
		sender, time.Now().UnixMilli(), time.Hour.Milliseconds()).Scan(&all, &theirs)
	return err == nil && all < perHour && theirs < perSenderHour, err
}
