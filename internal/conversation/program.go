package conversation

import (
	"cmp"

	"albert/api"
	"albert/internal/store"
)

// Assign gives a conversation to the program on the agent socket that began it.
func (s Store) Assign(id, program string) error {
	_, err := s.DB.Exec(`INSERT INTO program_conversations (conversation, program) VALUES (?, ?)`, id, program)
	return err
}

// CheckProgram reports a conversation as missing unless that program began it.
func (s Store) CheckProgram(id, program string) error {
	found, err := store.Column[string](s.DB,
		`SELECT conversation FROM program_conversations WHERE conversation = ? AND program = ?`, id, program)
	if err == nil && len(found) == 0 {
		return missing(id)
	}
	return err
}

// OfProgram lists the conversations that a program began, most recently used first.
func (s Store) OfProgram(program string, page api.Page) ([]Conversation, error) {
	return store.List(s.DB, columns,
		selectConversations+`JOIN program_conversations ON conversation = id WHERE program = ? ORDER BY updated DESC LIMIT ? OFFSET ?`,
		program, cmp.Or(page.Limit, 100), page.Offset)
}
