package memory

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/fold"
	"albert/internal/gate"
	"albert/internal/store"
	"albert/internal/visible"
)

const (
	// indexedChars is how much of a message, and of its reply, can be found.
	indexedChars = 32_000
	excerptChars = 400
	// excerptLead is how many words an excerpt starts before its match.
	excerptLead = 12
)

// pastTurn is a turn that has ended, with what matters of its conversation.
type pastTurn struct {
	position  int64
	turn      api.Turn
	channel   gate.Channel
	labels    gate.Labels
	halted    bool
	compacted bool
}

func (b *Book) pastTurns(condition string, arguments ...any) ([]pastTurn, error) {
	return store.List(b.db, func(p *pastTurn) []any {
		return []any{&p.position, store.JSON{Of: &p.turn}, &p.channel, &p.labels, &p.halted, &p.compacted}
	}, `SELECT p.position, json_remove(t.turn, '$.calls'), c.channel, c.labels, c.halted, c.summarised > 0
		FROM past_turns p CROSS JOIN turns t ON t.id = p.turn CROSS JOIN conversations c ON c.id = t.conversation
		WHERE `+condition, arguments...)
}

// indexTurns adds the turns that have ended since it last ran. A program's
// conversations are its own, and stay out.
func (b *Book) indexTurns(ctx context.Context) error {
	for ctx.Err() == nil {
		waiting, err := b.pastTurns(`p.waiting ORDER BY p.position LIMIT ?`, batch/10)
		if err != nil || len(waiting) == 0 {
			return err
		}
		if err := b.loadIndex(); err != nil {
			return err
		}
		if err := b.db.Tx(func(tx *sql.Tx) error {
			for _, p := range waiting {
				if err := p.index(tx); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (p *pastTurn) index(tx *sql.Tx) error {
	taken, err := store.Changed(tx.Exec(`UPDATE past_turns SET waiting = 0 WHERE position = ? AND waiting`, p.position))
	// Another search may have been first.
	if !taken || p.channel == gate.SDK {
		return err
	}
	return turnShelf.add(tx, p.position, visible.Clip(p.turn.Text, indexedChars)+" "+visible.Clip(p.turn.Reply, indexedChars))
}

// hideTurns takes out of the search the turn that stored an entry, and each turn
// that has all the keywords of one of its versions.
func hideTurns(tx *sql.Tx, e Entry) error {
	if e.Turn != "" {
		var position int64
		// The turn may still be running, and is then never indexed.
		if err := tx.QueryRow(`INSERT INTO past_turns (turn, waiting) VALUES (?, 0)
			ON CONFLICT DO UPDATE SET waiting = 0 RETURNING position`, e.Turn).Scan(&position); err != nil {
			return err
		}
		if err := turnShelf.drop(tx, position); err != nil {
			return err
		}
	}
	for _, version := range append(e.Earlier, Replaced{Version: e.Version}) {
		if terms := keywords(version.Text); len(terms) > 0 {
			const table = string(turnShelf)
			if _, err := tx.Exec(`DELETE FROM `+table+` WHERE `+table+` MATCH ?`, allOf(terms...)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Forgotten reports whether the last message of a conversation that has a sentence
// is one that Forget took out of the search. Typing it again lifts that.
func (b *Book) Forgotten(conversation, sentence string) (bool, error) {
	if err := b.loadIndex(); err != nil {
		return false, err
	}
	type message struct {
		text   string
		hidden bool
	}
	said, err := store.List(b.db, func(m *message) []any { return []any{&m.text, &m.hidden} },
		`SELECT t.turn ->> 'text', p.waiting IS 0 AND NOT EXISTS (SELECT 1 FROM `+string(turnShelf)+` WHERE rowid = p.position)
		FROM turns t LEFT JOIN past_turns p ON p.turn = t.id WHERE t.conversation = ? ORDER BY t.rowid DESC`, conversation)
	for _, m := range said {
		if _, found := OwnSentence(sentence, []string{m.text}); found {
			return m.hidden, nil
		}
	}
	return false, err
}

// Unindex takes every turn of a conversation out of the search.
func (b *Book) Unindex(conversation string) error {
	const turns = `SELECT id FROM turns WHERE conversation = ?`
	return b.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM `+string(turnShelf)+` WHERE rowid IN
			(SELECT position FROM past_turns WHERE turn IN (`+turns+`))`, conversation); err != nil {
			return err
		}
		_, err := tx.Exec(`UPDATE past_turns SET waiting = 0 WHERE turn IN (`+turns+`)`, conversation)
		return err
	})
}

// entry shows the turn as a low-trust memory with its conversation's labels.
func (p *pastTurn) entry(terms []string) Entry {
	labels := p.labels.Raise(gate.Private)
	if p.channel == gate.Mail {
		labels = labels.Raise(gate.Untrusted)
	}
	return Entry{
		ID: p.turn.ID, PastTurn: true, Created: p.turn.Started,
		Version: Version{Text: "Message: " + excerpt(p.turn.Text, terms) + "\nReply: " + excerpt(p.turn.Reply, terms), Labels: labels},
		Origin:  Origin{Source: "a conversation (" + string(p.channel) + ")", Conversation: p.turn.Conversation, Turn: p.turn.ID},
	}
}

// excerpt gives a short text whole, and of a long one the part around the first
// word that starts as a term does. The rarest term comes first.
func excerpt(text string, terms []string) string {
	if len(text) <= excerptChars {
		return text
	}
	text = visible.Clip(text, indexedChars)
	fields, folded := strings.Fields(text), strings.Fields(fold.Text(text))
	for _, term := range terms {
		letters := []rune(term)
		stem := string(letters[:min(len(letters), max(4, len(letters)-3))])
		at := slices.IndexFunc(folded, func(field string) bool { return strings.Contains(field, stem) })
		if start := min(at, len(fields)) - excerptLead; start > 0 {
			return "…" + visible.Clip(strings.Join(fields[start:], " "), excerptChars)
		}
		if at >= 0 {
			break
		}
	}
	return visible.Clip(text, excerptChars)
}
