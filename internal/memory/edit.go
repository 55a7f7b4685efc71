package memory

import (
	"context"
	"database/sql"
	"fmt"

	"albert/api"
	"albert/internal/store"
)

// maxVersions bounds the earlier versions of one entry. The audit log has them all.
const maxVersions = 50

// Edit replaces an entry's text. Its trust stays, since most of the new text
// may be the old.
func (b *Book) Edit(id, text string) (Entry, error) {
	text, err := Clean(text)
	if err != nil {
		return Entry{}, err
	}
	return b.revise(id, "edited", func(e *Entry) error {
		if e.Text != text {
			b.keepVersion(e)
			e.Text = text
		}
		return nil
	})
}

// Promote makes an entry the owner's own word.
func (b *Book) Promote(id string) (Entry, error) {
	return b.revise(id, "promoted", func(e *Entry) error {
		if !e.Trusted {
			b.keepVersion(e)
			e.trust()
		}
		return nil
	})
}

// Undo takes back an entry's last edit or promotion.
func (b *Book) Undo(id string) (Entry, error) {
	return b.revise(id, "undid a change to", func(e *Entry) error {
		last := len(e.Earlier) - 1
		if last < 0 {
			return api.Conflict("the memory %s has no earlier version; `albert memory forget %[1]s` removes it", e.ID)
		}
		e.Version, e.Earlier = e.Earlier[last].Version, e.Earlier[:last]
		if e.Expires > 0 {
			// An undo must not be what loses the entry.
			e.Expires = max(e.Expires, b.now().Add(pendingLifetime).UnixMilli())
		}
		return nil
	})
}

func (b *Book) keepVersion(e *Entry) {
	e.Earlier = append(e.Earlier[max(len(e.Earlier)+1-maxVersions, 0):], Replaced{e.Version, b.now()})
}

func (b *Book) revise(id, verb string, change func(*Entry) error) (e Entry, err error) {
	err = b.withdrawing(func(tx *sql.Tx) error {
		before, err := b.find(tx, id)
		if err != nil {
			return err
		}
		e = before
		if err := change(&e); err != nil {
			return err
		}
		twin, found, err := b.twinOf(tx, &e)
		if found {
			err = api.Conflict("the memory %s says that already; forget one of the two", twin.ID)
		}
		if err != nil {
			return err
		}
		if err := put(tx, &e); err != nil {
			return err
		}
		if e.Version != before.Version {
			if err := withdraw(tx, before); err != nil {
				return err
			}
		}
		return b.record(verb+" the memory "+id, Origin{}, e.Public())
	})
	return e, err
}

// Forget deletes an entry with its earlier versions. The turns that hold its
// words leave the search too, or recall would find it there.
func (b *Book) Forget(id string) error {
	if err := b.indexTurns(context.Background()); err != nil {
		return err
	}
	return b.withdrawing(func(tx *sql.Tx) error {
		e, err := b.find(tx, id)
		if err != nil {
			return err
		}
		if err := remove(tx, e.position); err != nil {
			return err
		}
		if err := hideTurns(tx, e); err != nil {
			return err
		}
		if err := withdraw(tx, e); err != nil {
			return err
		}
		return b.record("forgot the memory "+id, Origin{}, nil)
	})
}

// batch is how many rows tidying takes at a time, so that turns get the store in between.
const batch = 500

// Tidy deletes what has expired, and indexes the turns that wait. Every search
// does so first: calling it ahead only saves that search the time.
func (b *Book) Tidy(ctx context.Context) error {
	settled := b.now()
	if b.Settle != nil {
		settled = b.Settle(settled)
	}
	for now := settled.UnixMilli(); ctx.Err() == nil; {
		expired, err := store.Column[string](b.db,
			`SELECT id FROM memories WHERE expires > 0 AND expires <= ? LIMIT ?`, now, batch)
		if err != nil {
			return err
		}
		if len(expired) == 0 {
			return b.indexTurns(ctx)
		}
		if err := b.write(func(tx *sql.Tx) error { return b.expire(tx, expired, now) }); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// expire deletes those of the entries that have not been renewed meanwhile.
func (b *Book) expire(tx *sql.Tx, ids []string, now int64) error {
	const due = ` FROM memories WHERE id IN (SELECT value FROM json_each(?1)) AND expires BETWEEN 1 AND ?2`
	for _, on := range []shelf{factShelf, noteShelf} {
		if err := on.dropQuickly(tx, `SELECT position`+due, store.JSON{Of: ids}, now); err != nil {
			return err
		}
	}
	if _, err := tx.Exec(`DELETE`+due, store.JSON{Of: ids}, now); err != nil {
		return err
	}
	return b.record(fmt.Sprintf("memories that expired: %d", len(ids)), Origin{}, ids)
}
