package channel

import (
	"database/sql"
	"errors"
	"fmt"
	"time"

	"albert/internal/home"
	"albert/internal/store"
)

const (
	// oldestMessage is longer than any messenger keeps trying, and shorter than
	// idLifetime, so a replay is either known or too old.
	oldestMessage = 8 * 24 * time.Hour
	idLifetime    = 30 * 24 * time.Hour
	maxWaiting    = 100
)

// stored is a message in the inbox.
type stored struct {
	Incoming
	position int64
	// turn is the id of the turn that answers it, and of that answer in the outbox.
	turn string
}

// keep stores the owner's messages for good, and drops everyone else's.
func (l *Line) keep(messages []Incoming) error {
	for _, m := range messages {
		var paired bool
		if err := l.commit(func(tx *sql.Tx) (err error) {
			paired, err = l.admit(tx, m)
			return err
		}); err != nil {
			return fmt.Errorf("store a message: %w", err)
		}
		if paired {
			l.alert("paired:"+m.ID, fmt.Sprintf("the user %s (%q) is now paired. If that is not you, run `albert channel remove %s`.", m.Sender, shownName(m), l.Name))
		}
		l.arrived.ring()
		l.urged.ring()
	}
	return nil
}

func (l *Line) commit(f func(*sql.Tx) error) error { return l.Courier.commit(l.Name, f) }

// admit decides what becomes of a message. A stranger gets no answer.
func (l *Line) admit(tx *sql.Tx, m Incoming) (paired bool, err error) {
	p, err := pairingOf(tx, l.Name)
	if err != nil || m.ID == "" || m.Sender == "" {
		return false, err
	}
	if known, err := exists(tx, `SELECT 1 FROM channel_inbox WHERE channel = ? AND id = ?`, string(l.Name), m.ID); known || err != nil {
		return false, err
	}
	code, offered := offeredCode(m.Text)
	switch {
	case time.Since(m.Sent) > oldestMessage:
		// A replay is older than the last message. Otherwise this machine's clock may be wrong.
		if !p.admits(m) || m.Sent.Before(p.heard) {
			return false, nil
		}
		return false, l.answerAtOnce(tx, m, "The agent did not get that message, which is over 8 days old by the clock of Albert's machine. "+
			"If it is not, check the clock, and send it again.")
	case offered && p.takes(code):
		return true, errors.Join(pair(tx, l.Name, p, m), l.answerAtOnce(tx, m, append([]string{"Paired. Albert answers only you here."}, help()...)...))
	case p.admits(m):
		// A button is proof enough by itself, and its press may carry no time.
		if m.Button == "" && m.Sent.Before(p.paired) {
			return false, nil
		}
		return false, l.accept(tx, m)
	case offered && p.awaitsCode():
		_, err := tx.Exec(`UPDATE channel_pairings SET tries_left = tries_left - 1 WHERE channel = ?`, string(l.Name))
		return false, errors.Join(err, l.answerAtOnce(tx, m))
	}
	return false, nil
}

// accept puts a message of the owner's in its lane, or says why not.
func (l *Line) accept(tx *sql.Tx, m Incoming) error {
	if m.Undelivered == "" {
		if _, err := tx.Exec(`UPDATE channel_pairings SET heard = max(heard, ?) WHERE channel = ?`, m.Sent.UnixMilli(), string(l.Name)); err != nil {
			return err
		}
	}
	full, err := exists(tx, `SELECT 1 FROM channel_inbox WHERE channel = ? AND message IS NOT NULL LIMIT 1 OFFSET ?`, string(l.Name), maxWaiting-1)
	switch {
	case err != nil:
		return err
	case m.textBytes() > maxTextBytes:
		return l.answerAtOnce(tx, m, fmt.Sprintf("That message is over the limit of %d kB, so the agent did not get it. Send it as a file.", maxTextBytes>>10))
	case m.Unreadable:
		return l.answerAtOnce(tx, m, "The agent did not get that message. "+readable+".")
	case full && !m.urgent():
		return l.answerAtOnce(tx, m, fmt.Sprintf("%d messages are waiting, so this one was dropped. Send it later, or send /stop.", maxWaiting))
	}
	return l.insert(tx, m, store.JSON{Of: m})
}

func (m Incoming) textBytes() int {
	total := len(m.Text) + len(m.Button)
	for _, foreign := range m.Foreign {
		total += len(foreign.Text)
	}
	return total
}

func (m Incoming) urgent() bool {
	command, _ := m.command()
	return m.Button != "" || m.Undelivered != "" || command == stopCommand
}

// answerAtOnce keeps only a message's id.
func (l *Line) answerAtOnce(tx *sql.Tx, m Incoming, lines ...string) error {
	return errors.Join(l.insert(tx, m, nil), post(tx, l.Name, home.NewID(), remark(lines...)))
}

func (l *Line) insert(tx *sql.Tx, m Incoming, content any) error {
	_, err := tx.Exec(`INSERT INTO channel_inbox (channel, id, received, urgent, turn, message) VALUES (?, ?, ?, ?, ?, ?)`,
		string(l.Name), m.ID, time.Now().UnixMilli(), m.urgent(), home.NewID(), content)
	return err
}

// waiting gives the first messages of a lane.
func (l *Line) waiting(urgent bool, limit int) ([]stored, error) {
	return store.List(l.Courier.db, func(s *stored) []any { return []any{&s.position, &s.turn, store.JSON{Of: &s.Incoming}} },
		`SELECT position, turn, message FROM channel_inbox WHERE channel = ? AND message IS NOT NULL AND urgent = ? ORDER BY position LIMIT ?`,
		string(l.Name), urgent, limit)
}

// finish takes a message out of the inbox and posts its answer, both or neither.
func (l *Line) finish(s stored, answer []Outgoing) error {
	return l.commit(func(tx *sql.Tx) error {
		if waits, err := s.waits(tx); !waits || err != nil {
			return err
		}
		_, err := tx.Exec(`UPDATE channel_inbox SET message = NULL WHERE position = ?`, s.position)
		return errors.Join(err, post(tx, l.Name, s.turn, answer), l.prune(tx))
	})
}

// waits is false once /stop or a new pairing has dropped the message.
func (s stored) waits(from querier) (bool, error) {
	return exists(from, `SELECT 1 FROM channel_inbox WHERE position = ? AND message IS NOT NULL`, s.position)
}

// prune forgets the ids that no messenger will bring again, and expired buttons.
func (l *Line) prune(tx *sql.Tx) error {
	old := l.Courier.db.Cutoff(idLifetime)
	_, inbox := tx.Exec(`DELETE FROM channel_inbox WHERE message IS NULL AND received < ?`, old)
	_, outbox := tx.Exec(`DELETE FROM channel_outbox WHERE message IS NULL AND queued < ?`, old)
	_, buttons := tx.Exec(`DELETE FROM channel_buttons WHERE expires < ?`, l.Courier.db.Cutoff(0))
	return errors.Join(inbox, outbox, buttons)
}
