package channel

import (
	"database/sql"
	"slices"
	"strings"
	"time"

	"albert/internal/alert"
	"albert/internal/gate"
	"albert/internal/store"
	"albert/internal/visible"
)

// alertKind marks what was meant for a phone, and what is wrong with a channel.
const alertKind = "channel"

// Courier takes messages for the owner's phone.
type Courier struct {
	db     *store.DB
	alerts alert.Board
	// posted wakes the sender of each channel that is set up.
	posted map[gate.Channel]bell
}

// bell wakes one waiter, now or when it next waits.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// NewCourier makes the courier for the channels that are set up.
func NewCourier(db *store.DB, alerts alert.Board, channels ...gate.Channel) *Courier {
	c := &Courier{db, alerts, map[gate.Channel]bell{}}
	for _, name := range channels {
		c.posted[name] = newBell()
	}
	return c
}

// Deliver stores a notice, which is sent when it can be, and once for each id.
// An empty to means whichever phone is paired. With no phone it becomes an alert.
func (c *Courier) Deliver(id string, to gate.Channel, n Notice) error {
	paired, err := store.Column[gate.Channel](c.db,
		`SELECT channel FROM channel_pairings WHERE sender != '' AND ? IN (channel, '') ORDER BY channel`, string(to))
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(paired, func(name gate.Channel) bool { return c.posted[name] != nil }); at >= 0 {
		return c.commit(paired[at], func(tx *sql.Tx) error { return n.post(tx, paired[at], "notice:"+id) })
	}
	var texts []string
	for _, message := range n.messages() {
		texts = append(texts, message.Text)
	}
	var conversation string
	if n.Turn != nil {
		conversation = n.Turn.Conversation
	}
	_, err = c.alerts.Raise(alertKind, "notice:"+id, conversation, strings.Join(texts, "\n"))
	return err
}

// post also keeps a turn's reply for the agent, since the owner's next message may be about it.
func (n Notice) post(tx *sql.Tx, to gate.Channel, id string) error {
	if n.Turn != nil && n.Turn.Reply != "" {
		if _, err := tx.Exec(`UPDATE channel_pairings SET briefing = ? WHERE channel = ? AND NOT EXISTS (SELECT 1 FROM channel_outbox WHERE id = ?)`,
			visible.Clip(n.Turn.Reply, maxMessage), string(to), id); err != nil {
			return err
		}
	}
	return post(tx, to, id, n.messages())
}

// commit runs a transaction that may post to a channel.
func (c *Courier) commit(to gate.Channel, f func(*sql.Tx) error) error {
	defer c.posted[to].ring()
	return c.db.Durably(f)
}

// post puts messages in the outbox, unless their id has been there.
func post(tx *sql.Tx, to gate.Channel, id string, messages []Outgoing) error {
	if known, err := exists(tx, `SELECT 1 FROM channel_outbox WHERE id = ?`, id); known || err != nil {
		return err
	}
	for part, message := range messages {
		if _, err := tx.Exec(`INSERT INTO channel_outbox (channel, id, part, queued, message) VALUES (?, ?, ?, ?, ?)`,
			string(to), id, part, time.Now().UnixMilli(), store.JSON{Of: message}); err != nil {
			return err
		}
	}
	return nil
}

func exists(from querier, query string, arguments ...any) (found bool, err error) {
	err = from.QueryRow(`SELECT EXISTS (`+query+`)`, arguments...).Scan(&found)
	return found, err
}
