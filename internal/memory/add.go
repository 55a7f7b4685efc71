package memory

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/visible"
	"albert/internal/wording"
)

// How long entries last. A high-trust fact stays until the owner forgets it.
const (
	day             = 24 * time.Hour
	pendingLifetime = 30 * day
	noteLifetime    = 90 * day
	importLifetime  = 365 * day
)

const maxSourceChars = 200

// Draft is an entry to be added.
type Draft struct {
	Text string
	// Trusted is for the owner's own words only.
	Trusted, Pending bool
	// Labels are those of the conversation that wrote it. High trust sheds them.
	Labels gate.Labels
	Origin
}

// Add stores an entry, or gives the one that says the same. It never changes
// what another entry says, nor lowers its trust.
func (b *Book) Add(draft Draft) (e Entry, err error) {
	if e, err = b.entryOf(draft, noteLifetime); err != nil {
		return Entry{}, err
	}
	err = b.write(func(tx *sql.Tx) error {
		if _, err := b.merge(tx, &e); err != nil {
			return err
		}
		if err := b.checkRoom(tx, e.Trusted, draft.Turn); err != nil {
			return err
		}
		return b.record(fmt.Sprintf("stored the %s-trust memory %s", e.Trust(), e.ID), draft.Origin, e.Public())
	})
	return e, err
}

// Import adds texts that anyone could have written: all of them, or none.
func (b *Book) Import(source string, texts []string) (counts api.MemoriesImported, err error) {
	if source = strings.TrimSpace(source); source == "" {
		return counts, api.Invalid("the import has no source; say where the texts come from")
	}
	if len(texts) > api.MaxImportedMemories {
		return counts, api.Invalid("the import has %s texts, and the limit is %s; send it in parts",
			wording.Count(len(texts)), wording.Count(api.MaxImportedMemories))
	}
	origin := Origin{Source: "imported from " + visible.Clip(visible.Line(source), maxSourceChars)}
	entries := make([]Entry, len(texts))
	for i, text := range texts {
		if entries[i], err = b.entryOf(Draft{Text: text, Labels: gate.Untrusted, Origin: origin}, importLifetime); err != nil {
			return counts, fmt.Errorf("nothing was imported, because of text %d: %w", i+1, err)
		}
	}
	err = b.write(func(tx *sql.Tx) error {
		added := map[string]string{}
		for i := range entries {
			isNew, err := b.merge(tx, &entries[i])
			if err != nil {
				return err
			}
			if isNew {
				added[entries[i].ID] = entries[i].Text
			}
		}
		if err := b.checkRoom(tx, false, ""); err != nil {
			return err
		}
		counts = api.MemoriesImported{Added: len(added), Known: len(texts) - len(added)}
		return b.record(fmt.Sprintf("%s: %d new, %d known", origin.Source, counts.Added, counts.Known), origin, added)
	})
	return counts, err
}

func (b *Book) entryOf(draft Draft, lifetime time.Duration) (Entry, error) {
	text, err := Clean(draft.Text)
	e := Entry{ID: home.NewID(), Pending: draft.Pending, Origin: draft.Origin, Created: b.now()}
	if draft.Pending {
		lifetime = pendingLifetime
	}
	e.Version = Version{Text: text, Labels: draft.Labels.Raise(gate.Private), Expires: e.Created.Add(lifetime).UnixMilli()}
	if draft.Trusted {
		e.trust()
	}
	return e, err
}

func (e *Entry) trust() {
	e.Trusted, e.Labels = true, gate.Private
	if !e.Pending {
		e.Expires = 0
	}
}

// merge stores e, or makes it the entry that says the same already.
func (b *Book) merge(tx *sql.Tx, e *Entry) (isNew bool, err error) {
	twin, found, err := b.twinOf(tx, e)
	switch {
	case err != nil:
		return false, err
	case !found:
		return true, put(tx, e)
	case e.Trusted:
		// The owner has said it again, so it is now the newest word on the matter.
		e.ID, e.Earlier = twin.ID, twin.Earlier
		return false, errors.Join(remove(tx, twin.position), put(tx, e))
	case !twin.Trusted:
		twin.Expires = max(twin.Expires, e.Expires)
		_, err = tx.Exec(`UPDATE memories SET expires = ? WHERE position = ?`, twin.Expires, twin.position)
	}
	*e = twin
	return false, err
}

// twinOf finds another entry that says what e says. One that has expired makes way.
func (b *Book) twinOf(tx *sql.Tx, e *Entry) (twin Entry, found bool, err error) {
	twin, err = one(tx, `fingerprint = ? AND position != ?`, e.fingerprint(), e.position)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return twin, false, nil
	case err == nil && twin.Expires > 0 && twin.Expires <= b.now().UnixMilli():
		return twin, false, remove(tx, twin.position)
	default:
		return twin, err == nil, err
	}
}

// checkRoom fails if a write has gone past a limit. High trust has room of its
// own, so that no flood of notes shuts out the owner's words.
func (b *Book) checkRoom(tx *sql.Tx, trusted bool, turn string) error {
	past := func(limit int, query, problem string, arguments ...any) error {
		var count int
		if err := tx.QueryRow(query, arguments...).Scan(&count); err != nil || count <= limit {
			return err
		}
		return api.Conflict(problem, wording.Count(limit))
	}
	if turn != "" {
		if err := past(b.limits.perTurn, `SELECT count(*) FROM memories WHERE turn = ?`,
			"one turn can store %s memories; put longer notes in a file", turn); err != nil {
			return err
		}
	}
	if trusted {
		return past(b.limits.trusted, `SELECT count(*) FROM memories WHERE trusted`,
			"memory holds at most %s high-trust entries; make room with `albert memory forget`")
	}
	return past(b.limits.entries, `SELECT (SELECT count(*) FROM memories) - (SELECT count(*) FROM memories WHERE expires > 0 AND expires <= ?)`,
		"memory holds at most %s entries; make room with `albert memory forget`", b.now().UnixMilli())
}
