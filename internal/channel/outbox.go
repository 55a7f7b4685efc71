package channel

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"albert/internal/store"
)

const (
	// repeatMark is the price of never losing a message: no messenger can say
	// whether a send that broke off arrived.
	repeatMark = "(This may be a repeat.)\n"
	// lastSend is how long a stop waits for a send that is under way.
	lastSend = 5 * time.Second
)

var errWindowClosed = errors.New("messages are held until you write to it again, since it delivers only for a day after your last one")

type parcel struct {
	Outgoing
	position int64
	id       string
	inDoubt  bool
}

// sendNext sends the oldest message in the outbox.
func (l *Line) sendNext(ctx context.Context) (more bool, err error) {
	next, err := store.List(l.Courier.db, func(p *parcel) []any { return []any{&p.position, &p.id, &p.inDoubt, store.JSON{Of: &p.Outgoing}} },
		`SELECT position, id, in_doubt, message FROM channel_outbox WHERE channel = ? AND message IS NOT NULL ORDER BY position LIMIT 1`, string(l.Name))
	if len(next) == 0 {
		return false, err
	}
	p, err := pairingOf(l.Courier.db, l.Name)
	if err != nil || p.sender == "" {
		return false, err
	}
	if l.Window > 0 && time.Since(p.heard) > l.Window {
		l.alert(fmt.Sprint("window:", p.heard.Unix()), errWindowClosed.Error()+".")
		return false, errWindowClosed
	}
	return true, l.send(ctx, p.chat, next[0])
}

func (l *Line) send(ctx context.Context, chat string, p parcel) error {
	if p.position == l.delivered {
		return l.tickOff(p) // the store failed the first time
	}
	if err := l.mark(p, true); err != nil {
		return err
	}
	if p.inDoubt {
		p.Text = repeatMark + p.Text
	}
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastSend, cancel) })()
	err := l.Channel.Send(sending, chat, p.Outgoing)
	refused, wasRefused := errors.AsType[*Refusal](err)
	switch {
	case err == nil:
		err = l.tickOff(p)
	case wasRefused && refused.Final:
		err = l.abandon(p.id, refused)
	case wasRefused:
		err = errors.Join(err, l.mark(p, p.inDoubt))
	}
	return err
}

func (l *Line) tickOff(p parcel) error {
	l.delivered = p.position
	_, err := l.Courier.db.Exec(`UPDATE channel_outbox SET message = NULL WHERE position = ?`, p.position)
	return err
}

func (l *Line) mark(p parcel, inDoubt bool) error {
	return l.Courier.db.Durably(func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE channel_outbox SET in_doubt = ? WHERE position = ?`, inDoubt, p.position)
		return err
	})
}

// abandon turns all that is left of a reply or a card into an alert, so a card
// with a part missing never gets its buttons.
func (l *Line) abandon(id string, why error) error {
	texts, err := store.Column[string](l.Courier.db,
		`SELECT message ->> 'text' FROM channel_outbox WHERE id = ? AND message IS NOT NULL ORDER BY part`, id)
	if err != nil {
		return err
	}
	l.alert("refused:"+id, fmt.Sprintf("this could not be sent (%v):\n%s", why, strings.Join(texts, "\n")))
	_, err = l.Courier.db.Exec(`UPDATE channel_outbox SET message = NULL WHERE id = ?`, id)
	return err
}
