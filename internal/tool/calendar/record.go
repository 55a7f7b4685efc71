package calendar

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"albert/internal/calendar"
	"albert/internal/calendar/ical"
	"albert/internal/registry"
	"albert/internal/store"
	"albert/internal/visible"
)

const (
	keptDays = 30
	// The starts of the two kinds of id.
	eventID = "e"
	undoID  = "u"
)

// record is what an id stands for: one version of an event. It is stored so
// that a call can be described, with its guests, before any server is asked.
type record struct {
	Account string
	// Zone is the owner's at the time. The slot of an all-day event depends on it.
	Zone string
	calendar.Version
	ical.Occurrence
	Guests calendar.Guests
	// Before, in the record of a change, is the text to put back. It is empty if
	// the change made the event.
	Before string
}

func idOf(kind string, parts ...any) string {
	sum, _ := registry.Hash(parts) // plain data always encodes
	return kind + sum[:16]
}

func (o Options) keep(records map[string]record) error {
	return o.DB.Tx(func(tx *sql.Tx) error { return o.insert(tx, records) })
}

func (o Options) insert(tx *sql.Tx, records map[string]record) error {
	now := time.Now()
	for id, r := range records {
		if _, err := tx.Exec(`INSERT OR REPLACE INTO calendar_ids (id, record, issued) VALUES (?, ?, ?)`, id, store.JSON{Of: r}, now.UnixMilli()); err != nil {
			return err
		}
	}
	_, err := tx.Exec(`DELETE FROM calendar_ids WHERE issued < ?`, o.DB.Cutoff(keptDays*24*time.Hour))
	return err
}

func (o Options) recall(kind, id string) (record, *calendar.Client, error) {
	found, err := store.ListJSON[record](o.DB, `SELECT record FROM calendar_ids WHERE id = ?`, id)
	switch {
	case err != nil:
		return record{}, nil, err
	case len(found) == 1 && kind == eventID && found[0].Zone != o.Zone.String():
		return record{}, nil, errors.New("the owner's time zone has changed since that event was listed; list it again")
	case len(found) == 1 && strings.HasPrefix(id, kind):
		client, err := o.client(found[0].Account)
		return found[0], client, err
	case kind == undoID:
		return record{}, nil, fmt.Errorf("%q is not the undo id of a change from the last %d days", visible.Clip(id, 40), keptDays)
	}
	return record{}, nil, fmt.Errorf("%q is not the id of an event; copy one from list_events", visible.Clip(id, 40))
}
