package conversation

import (
	"database/sql"
	"encoding/json"
	"time"

	"albert/api"
	"albert/internal/model"
	"albert/internal/store"
)

// Turn is a turn as it is stored.
type Turn struct {
	api.Turn
	// AuditSeq is the head of the audit log when the turn began.
	AuditSeq int64
	// Parked is where to go on after a restart, in the agent's own form.
	Parked json.RawMessage
}

// Progress is what a turn adds to its conversation at one time.
type Progress struct {
	// Conversation is made if it is new. Otherwise its labels are added.
	Conversation Conversation
	Messages     []model.Message
	// Told is the id of the last piece of news that Messages pass on.
	Told int64
	// News, when set, is left for the next turn.
	News *News
	// Turn, when set, replaces the stored one.
	Turn *Turn
}

// Save stores progress whole or not at all, so that no text is ever in a
// history without the labels that came with it.
func (s Store) Save(p Progress) error {
	c := p.Conversation
	all := []store.Statement{store.SQL(`INSERT INTO conversations (id, title, channel, labels, updated) VALUES (?1, ?2, ?3, ?4, ?5)
		ON CONFLICT DO UPDATE SET labels = labels | excluded.labels, shared = ?6, updated = excluded.updated`,
		c.ID, c.Title, string(c.Channel), int(c.Labels), time.Now().UnixMilli(), c.Shared)}
	for _, message := range p.Messages {
		all = append(all, store.SQL(`INSERT INTO messages (conversation, position, message)
			VALUES (?1, (SELECT coalesce(max(position) + 1, 0) FROM messages WHERE conversation = ?1), ?2)`,
			c.ID, store.JSON{Of: message}))
	}
	if p.Told > 0 {
		all = append(all, store.SQL(`DELETE FROM news WHERE conversation = ? AND id <= ?`, c.ID, p.Told))
	}
	if p.News != nil {
		all = append(all, store.SQL(insertNews, c.ID, store.JSON{Of: p.News}))
	}
	if p.Turn != nil {
		all = append(all, putTurn(*p.Turn))
	}
	return s.DB.ExecAll(all...)
}

// PutTurn replaces a stored turn, and survives power loss.
func (s Store) PutTurn(turn Turn) error {
	put := putTurn(turn)
	return s.DB.Durably(func(tx *sql.Tx) error {
		_, err := tx.Exec(put.Text, put.Arguments...)
		return err
	})
}

func putTurn(turn Turn) store.Statement {
	return store.SQL(`INSERT INTO turns (id, conversation, open, audit_seq, turn, parked) VALUES (?, ?, ?, ?, ?, nullif(?, ''))
		ON CONFLICT DO UPDATE SET open = excluded.open, turn = excluded.turn, parked = excluded.parked`,
		turn.ID, turn.Conversation, turn.State == api.TurnRunning, turn.AuditSeq, store.JSON{Of: turn.Turn}, string(turn.Parked))
}

func (s Store) turns(condition string, arguments ...any) ([]Turn, error) {
	return store.List(s.DB, func(t *Turn) []any {
		return []any{store.JSON{Of: &t.Turn}, &t.AuditSeq, store.JSON{Of: &t.Parked}}
	}, `SELECT turn, audit_seq, parked FROM turns WHERE `+condition+` ORDER BY rowid`, arguments...)
}

// Turns gives a conversation's turns, oldest first.
func (s Store) Turns(conversation string) ([]Turn, error) {
	return s.turns(`conversation = ?`, conversation)
}

// Said gives the text of each turn's message, oldest first.
func (s Store) Said(conversation string) ([]string, error) {
	return store.Column[string](s.DB,
		`SELECT turn ->> 'text' FROM turns WHERE conversation = ? ORDER BY rowid`, conversation)
}

// OpenTurns gives the turns that have not ended.
func (s Store) OpenTurns() ([]Turn, error) { return s.turns(`open`) }

// Turn finds a turn.
func (s Store) Turn(id string) (Turn, error) {
	found, err := s.turns(`id = ?`, id)
	if err != nil {
		return Turn{}, err
	}
	if len(found) == 0 {
		return Turn{}, api.NotFound("there is no turn %q", id)
	}
	return found[0], nil
}
