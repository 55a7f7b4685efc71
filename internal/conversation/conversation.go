// Package conversation stores conversations, their turns and their history.
// History is append-only: a summary stands in for messages and removes none.
package conversation

import (
	"cmp"
	"time"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/model"
	"albert/internal/store"
)

// Store keeps conversations in the encrypted database.
type Store struct{ DB *store.DB }

// Conversation is a run of turns that share a history and labels.
type Conversation struct {
	ID, Title string
	Channel   gate.Channel
	Labels    gate.Labels
	Halted    bool
	// Shared lets the agent hear answers from sites that are not trusted.
	Shared bool
	// Summary stands in for the first Summarised messages.
	Summary    string
	Summarised int
	Updated    time.Time
}

const selectConversations = `SELECT id, title, channel, labels, halted, shared, summary, summarised, updated FROM conversations `

func columns(c *Conversation) []any {
	return []any{&c.ID, &c.Title, &c.Channel, &c.Labels, &c.Halted, &c.Shared, &c.Summary, &c.Summarised, store.Millis{Into: &c.Updated}}
}

// Public is the conversation as the API shows it.
func (c Conversation) Public() api.Conversation {
	return api.Conversation{
		ID: c.ID, Title: c.Title, Channel: string(c.Channel),
		Labels: c.Labels.Names(), Updated: c.Updated, Halted: c.Halted,
	}
}

// missing is the error for an id that names no conversation.
func missing(id string) error {
	return api.NotFound("there is no conversation %q; `albert conversations` lists them", id)
}

// Get finds a conversation.
func (s Store) Get(id string) (Conversation, error) {
	found, err := store.List(s.DB, columns, selectConversations+`WHERE id = ?`, id)
	if err != nil {
		return Conversation{}, err
	}
	if len(found) == 0 {
		return Conversation{}, missing(id)
	}
	return found[0], nil
}

// List gives the conversations of a channel, or of all, most recently used first.
func (s Store) List(channel gate.Channel, page api.Page) ([]Conversation, error) {
	return store.List(s.DB, columns,
		selectConversations+`WHERE ?1 IN ('', channel) ORDER BY updated DESC LIMIT ?2 OFFSET ?3`,
		string(channel), cmp.Or(page.Limit, 100), page.Offset)
}

// Messages gives the history that the summary does not stand in for.
func (s Store) Messages(c Conversation) ([]model.Message, error) {
	return store.ListJSON[model.Message](s.DB,
		`SELECT message FROM messages WHERE conversation = ? AND position >= ? ORDER BY position`, c.ID, c.Summarised)
}

// Summarise lets a summary stand in for the first count messages.
func (s Store) Summarise(id, summary string, count int) error {
	_, err := s.DB.Exec(`UPDATE conversations SET summary = ?, summarised = ? WHERE id = ?`, summary, count, id)
	return err
}

// Halt ends a conversation for good.
func (s Store) Halt(id string) error {
	_, err := s.DB.Exec(`UPDATE conversations SET halted = 1 WHERE id = ?`, id)
	return err
}
