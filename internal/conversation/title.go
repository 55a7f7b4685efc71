package conversation

import (
	"slices"
	"strings"
	"unicode/utf8"

	"albert/api"
	"albert/internal/visible"
)

const (
	maxTitle = 200
	maxFound = 100
)

// Find gives the latest conversations whose titles hold every word of text, in any case.
func (s Store) Find(text string) ([]Conversation, error) {
	// SQLite knows the case of ASCII letters only.
	all, err := s.List("", api.Page{Limit: -1})
	words := strings.Fields(strings.ToLower(text))
	found := slices.DeleteFunc(all, func(c Conversation) bool {
		title := strings.ToLower(c.Title)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(title, word) })
	})
	return found[:min(len(found), maxFound)], err
}

// Rename gives a conversation a title of the owner's.
func (s Store) Rename(id, title string) error {
	title = visible.Squeeze(title)
	if title == "" || utf8.RuneCountInString(title) > maxTitle {
		return api.Invalid("a title takes 1 to %d characters", maxTitle)
	}
	if _, err := s.Get(id); err != nil {
		return err
	}
	_, err := s.DB.Exec(`UPDATE conversations SET title = ? WHERE id = ?`, title, id)
	return err
}
