package conversation

import (
	"albert/api"
	"albert/internal/gate"
	"albert/internal/store"
)

// News is something that happened outside the agent's sight, such as an undo
// or the end of a queued call. The agent hears it at its next step.
type News struct {
	ID     int64       `json:"-"`
	Text   string      `json:"text"`
	Labels gate.Labels `json:"labels,omitempty"`
	// Calls go on the next receipt as late ones.
	Calls []api.Call `json:"calls,omitempty"`
}

const insertNews = `INSERT INTO news (conversation, news) SELECT id, ?2 FROM conversations WHERE id = ?1`

// Tell leaves news for a conversation, unless it has been deleted.
func (s Store) Tell(conversation string, news News) error {
	_, err := s.DB.Exec(insertNews, conversation, store.JSON{Of: news})
	return err
}

// News gives what a conversation has not been told, oldest first.
func (s Store) News(conversation string) ([]News, error) {
	return store.List(s.DB, func(n *News) []any { return []any{&n.ID, store.JSON{Of: n}} },
		`SELECT id, news FROM news WHERE conversation = ? ORDER BY id`, conversation)
}
