// Package contacts is the owner's address book. Profiles and trust change only
// on the owner's word; all that mail can add is a summary to a contact that exists.
package contacts

import (
	"cmp"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/home"
	"albert/internal/mail/address"
	"albert/internal/store"
	"albert/internal/visible"
)

// Limits on the book.
const (
	MaxContacts   = 50_000
	maxExchanges  = 20
	maxSummary    = 300
	maxQueryWords = 20
)

// Trust is how far the owner trusts a contact.
type Trust = api.TrustLevel

// Book holds the contacts. It is safe for concurrent use.
type Book struct {
	DB *store.DB
	// Record, if set, hears of each of the owner's changes before it is committed.
	// If it fails, nothing changes.
	Record func(summary string, detail any) error
}

func (b *Book) record(summary string, detail any) error {
	if b.Record == nil {
		return nil
	}
	return b.Record(summary, detail)
}

func (b *Book) where(condition string, arguments ...any) ([]api.Contact, error) {
	return store.List(b.DB, func(c *api.Contact) []any { return []any{&c.ID, store.JSON{Of: &c.Profile}, &c.Trust, &c.Imported} },
		`SELECT id, profile, trust, card IS NOT NULL FROM contacts WHERE `+condition, arguments...)
}

// Any reports whether there is a contact.
func (b *Book) Any() bool {
	found, _ := b.where(`1 LIMIT 1`)
	return len(found) > 0
}

// Find gives up to limit contacts that have every word of the query. Those with
// a name that starts a word with it come first.
func (b *Book) Find(query string, limit int) ([]api.Contact, error) {
	query = folded(query)
	words := strings.Fields(query)
	if len(words) > maxQueryWords {
		return nil, api.Invalid("a search can have %d words", maxQueryWords)
	}
	var arguments []any
	for _, word := range words {
		arguments = append(arguments, word)
	}
	return b.where(strings.Repeat(`instr(words, ?) AND `, len(words))+`1 ORDER BY instr(' ' || name, ?) = 0, name, id LIMIT ?`,
		append(arguments, " "+query, limit)...)
}

// Get finds one contact, with its exchanges, by its id, an address or its whole name.
func (b *Book) Get(ref string) (contact api.Contact, err error) {
	normal, _ := address.Normal(ref)
	found, err := b.where(`id IN (?, (SELECT contact FROM contact_addresses WHERE address = ?))`, ref, normal)
	// A name never stands in for an address: a card can be named like anyone's.
	if err == nil && len(found) == 0 && normal == "" {
		found, err = b.where(`name = ?`, folded(ref))
	}
	switch shown := visible.Clip(ref, 80); {
	case err != nil:
		return contact, err
	case len(found) == 0:
		return contact, api.NotFound("no contact has the id, address or whole name %q; `albert contacts list --search` takes a part", shown)
	case len(found) > 1:
		return contact, api.Conflict("%d contacts are named %q; give an address or an id from `albert contacts list`", len(found), shown)
	}
	found[0].Exchanges, err = b.Exchanges(found[0].ID)
	return found[0], err
}

// Exchanges gives a contact's summaries, newest first.
func (b *Book) Exchanges(id string) ([]api.Exchange, error) {
	return store.List(b.DB, func(e *api.Exchange) []any { return []any{store.Millis{Into: &e.Time}, &e.Summary} },
		`SELECT noted, summary FROM contact_exchanges WHERE contact = ? ORDER BY id DESC`, id)
}

// Save replaces a contact's profile, or with no id adds a contact that has no trust.
func (b *Book) Save(edit api.ContactEdit) (api.Contact, error) {
	profile, err := tidy(edit.Profile)
	if err != nil {
		return api.Contact{}, err
	}
	id := cmp.Or(edit.ID, home.NewID())
	if err := b.DB.Durably(func(tx *sql.Tx) error {
		for _, one := range profile.Addresses {
			if other, err := holderOf(tx, one); err != nil || other.ID != "" && other.ID != id {
				return cmp.Or(err, api.Conflict("%s belongs to the contact %q; remove it there first", one, other.Profile.Name))
			}
		}
		if edit.ID != "" {
			err = update(tx, id, profile)
		} else {
			err = cmp.Or(insert(tx, id, profile, api.TrustNone, nil), checkSize(tx))
		}
		if err != nil {
			return err
		}
		return b.record("saved "+profile.Name, profile.Addresses)
	}); err != nil {
		return api.Contact{}, err
	}
	return b.Get(id)
}

// holderOf gives the contact that has an address, or the zero contact.
func holderOf(tx *sql.Tx, normal string) (holder api.Contact, err error) {
	err = tx.QueryRow(`SELECT id, profile FROM contacts JOIN contact_addresses ON contact = id WHERE address = ?`, normal).
		Scan(&holder.ID, store.JSON{Of: &holder.Profile})
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return holder, err
}

func insert(tx *sql.Tx, id string, p api.Profile, trust Trust, card any) error {
	_, err := tx.Exec(`INSERT INTO contacts (id, name, words, profile, trust, card) VALUES (?, ?, ?, ?, ?, ?)`,
		id, folded(p.Name), searchable(p), store.JSON{Of: p}, string(trust), card)
	return cmp.Or(err, claim(tx, id, p.Addresses))
}

func update(tx *sql.Tx, id string, p api.Profile) error {
	if err := changeOne(tx, `UPDATE contacts SET name = ?, words = ?, profile = ? WHERE id = ?`, folded(p.Name), searchable(p), store.JSON{Of: p}, id); err != nil {
		return err
	}
	_, err := tx.Exec(`DELETE FROM contact_addresses WHERE contact = ?`, id)
	return cmp.Or(err, claim(tx, id, p.Addresses))
}

func claim(tx *sql.Tx, id string, addresses []string) error {
	for _, one := range addresses {
		if _, err := tx.Exec(`INSERT INTO contact_addresses (address, contact) VALUES (?, ?)`, one, id); err != nil {
			return err
		}
	}
	return nil
}

func changeOne(tx *sql.Tx, statement string, arguments ...any) error {
	if changed, err := store.Changed(tx.Exec(statement, arguments...)); !changed {
		return cmp.Or(err, api.NotFound("there is no such contact; see `albert contacts list`"))
	}
	return nil
}

func checkSize(tx *sql.Tx) error {
	var count int
	if err := tx.QueryRow(`SELECT count(*) FROM contacts`).Scan(&count); err != nil || count <= MaxContacts {
		return err
	}
	return api.Conflict("there can be %d contacts; remove some first", MaxContacts)
}

// CheckTrust refuses what is not a level of trust.
func CheckTrust(trust Trust) error {
	if !slices.Contains([]Trust{api.TrustNone, api.TrustKnown, api.TrustTrusted}, trust) {
		return api.Invalid("%q is not a level of trust; the levels are none, known and trusted", visible.Clip(string(trust), 40))
	}
	return nil
}

// SetTrust must be reached only by a route that the owner alone can call.
func (b *Book) SetTrust(id string, trust Trust) error {
	if err := CheckTrust(trust); err != nil {
		return err
	}
	return b.DB.Durably(func(tx *sql.Tx) error {
		return changeOne(tx, `UPDATE contacts SET trust = ? WHERE id = ?`, string(trust), id)
	})
}

// Remove forgets a contact with its exchanges.
func (b *Book) Remove(id string) error {
	return b.DB.Durably(func(tx *sql.Tx) error {
		_, addresses := tx.Exec(`DELETE FROM contact_addresses WHERE contact = ?`, id)
		_, exchanges := tx.Exec(`DELETE FROM contact_exchanges WHERE contact = ?`, id)
		return cmp.Or(addresses, exchanges, changeOne(tx, `DELETE FROM contacts WHERE id = ?`, id))
	})
}

// TrustOf takes an address in normal form. Known means that the owner has given
// its contact some trust; being in the book is not enough. In doubt there is none.
func (b *Book) TrustOf(normal string) (known bool, trust Trust) {
	found, err := b.where(`id = (SELECT contact FROM contact_addresses WHERE address = ?)`, normal)
	if err != nil || len(found) == 0 {
		return false, api.TrustNone
	}
	trust = found[0].Trust
	return trust == api.TrustKnown || trust == api.TrustTrusted, trust
}

// Note adds the summary of an exchange to the contact with that address, if
// there is one. It never makes a contact.
func (b *Book) Note(normal, summary string) error {
	return b.DB.Tx(func(tx *sql.Tx) error {
		holder, err := holderOf(tx, normal)
		if err != nil || holder.ID == "" {
			return err
		}
		if _, err := tx.Exec(`INSERT INTO contact_exchanges (contact, noted, summary) VALUES (?, ?, ?)`,
			holder.ID, time.Now().UnixMilli(), visible.Clip(visible.Line(visible.Squeeze(summary)), maxSummary)); err != nil {
			return err
		}
		_, err = tx.Exec(`DELETE FROM contact_exchanges WHERE id IN
			(SELECT id FROM contact_exchanges WHERE contact = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`, holder.ID, maxExchanges)
		return err
	})
}
