package memory

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/store"
	"albert/internal/wording"
)

// Entry is one memory or, in a search, one past turn.
type Entry struct {
	ID string
	Version
	Pending bool
	// PastTurn marks an excerpt of a conversation, whose ID is the turn's.
	PastTurn bool
	Origin
	Created time.Time
	// Earlier holds what edits and promotions replaced, oldest first.
	Earlier []Replaced

	position int64
}

// Version is the part of an entry that the owner can change.
type Version struct {
	Text    string      `json:"text"`
	Trusted bool        `json:"trusted"`
	Labels  gate.Labels `json:"labels"`
	// Expires is in Unix milliseconds. Zero is never.
	Expires int64 `json:"expires"`
}

// Replaced is a version that no longer stands.
type Replaced struct {
	Version
	At time.Time `json:"at"`
}

// Origin is who wrote an entry, and where.
type Origin struct{ Source, Conversation, Turn string }

// Trust names the version's level.
func (v Version) Trust() api.Trust {
	if v.Trusted {
		return api.HighTrust
	}
	return api.LowTrust
}

// Public is the entry as the API shows it.
func (e Entry) Public() api.Memory {
	shown := api.Memory{
		ID: e.ID, Kind: api.MemoryFact, Text: e.Text, Trust: e.Trust(), Source: e.Source,
		Conversation: e.Conversation, Labels: e.Labels.Names(), Created: e.Created,
	}
	switch {
	case e.PastTurn:
		shown.Kind = api.MemoryConversation
	case e.Pending:
		shown.Kind = api.MemoryPending
	}
	if e.Expires > 0 {
		shown.Expires = time.UnixMilli(e.Expires)
	}
	for _, old := range e.Earlier {
		shown.Earlier = append(shown.Earlier, api.MemoryVersion{Text: old.Text, Trust: old.Trust(), Replaced: old.At})
	}
	return shown
}

// Clean gives a text as it is stored, or says why it cannot be.
func Clean(text string) (string, error) {
	text = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"))
	switch length := utf8.RuneCountInString(text); {
	case length == 0:
		return "", api.Invalid("the memory is empty; say what to remember")
	case length > api.MaxMemoryChars:
		return "", api.Invalid("the memory has %s characters, and the limit is %s; split it, or keep it in a file",
			wording.Count(length), wording.Count(api.MaxMemoryChars))
	}
	return strings.ToValidUTF8(text, "\ufffd"), nil
}

// fingerprint is shared by duplicates.
func (e *Entry) fingerprint() []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%t %s", e.Pending, plain(e.Text)))
	return sum[:16]
}

const (
	selectEntries = `SELECT position, id, text, trusted, pending, labels, source, conversation, turn, created, expires, earlier FROM memories `
	// alive takes the time as its one argument.
	alive = `expires NOT BETWEEN 1 AND ?`
)

func columns(e *Entry) []any {
	return []any{
		&e.position, &e.ID, &e.Text, &e.Trusted, &e.Pending, &e.Labels, &e.Source, &e.Conversation, &e.Turn,
		store.Millis{Into: &e.Created}, &e.Expires, store.JSON{Of: &e.Earlier},
	}
}

// one reads the entry that meets a condition, or gives sql.ErrNoRows.
func one(tx *sql.Tx, condition string, arguments ...any) (e Entry, err error) {
	err = tx.QueryRow(selectEntries+`WHERE `+condition, arguments...).Scan(columns(&e)...)
	return e, err
}

// put stores an entry and indexes it. One that has a position is replaced.
func put(tx *sql.Tx, e *Entry) error {
	if err := unindex(tx, e.position); err != nil {
		return err
	}
	result, err := tx.Exec(`INSERT OR REPLACE INTO memories
		(position, id, fingerprint, text, trusted, pending, labels, source, conversation, turn, created, expires, earlier)
		VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		e.position, e.ID, e.fingerprint(), e.Text, e.Trusted, e.Pending, int(e.Labels), e.Source, e.Conversation, e.Turn,
		e.Created.UnixMilli(), e.Expires, store.JSON{Of: e.Earlier})
	if err != nil {
		return err
	}
	if e.position, err = result.LastInsertId(); err != nil {
		return err
	}
	text, on := e.Text, noteShelf
	if e.Trusted {
		on = factShelf
	}
	if e.Pending {
		text += " " + string(api.MemoryPending) // so that a search for the word lists them
	}
	return on.add(tx, e.position, text)
}

func remove(tx *sql.Tx, position int64) error {
	if err := unindex(tx, position); err != nil {
		return err
	}
	_, err := tx.Exec(`DELETE FROM memories WHERE position = ?`, position)
	return err
}

func unindex(tx *sql.Tx, position int64) error {
	if position == 0 {
		return nil
	}
	if err := factShelf.drop(tx, position); err != nil {
		return err
	}
	return noteShelf.drop(tx, position)
}
