package memory

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"albert/internal/store"
)

// shelf is a full-text table. Each kind of text has its own, so that a flood of
// one kind cannot push another out of a search.
type shelf string

const (
	factShelf shelf = "search_facts" // high trust
	noteShelf shelf = "search_notes" // low trust
	turnShelf shelf = "search_turns"
)

// shelves is in the order that breaks a tie.
var shelves = [...]shelf{factShelf, noteShelf, turnShelf}

// createShelf leaves splitting and folding to words; the tokenizer only takes
// off endings. secure-delete removes a deleted row's words from the index itself.
// Small pages and few segments make it cheap to seek, which is most of a search.
const createShelf = `CREATE VIRTUAL TABLE %[1]s USING fts5(words, tokenize = 'porter ascii', detail = none, columnsize = 0);
	INSERT INTO %[1]s (%[1]s, rank) VALUES ('secure-delete', 1), ('pgsz', 500), ('automerge', 2);`

// loadIndex gives the connection the full-text extension, at its first use.
func (b *Book) loadIndex() error {
	ctx := context.Background()
	conn, err := b.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	return store.Explain(conn.Raw(func(driverConn any) (err error) {
		raw := driverConn.(driver.Conn).Raw()
		if raw == b.searchable {
			return nil
		}
		if err := fts5.Register(raw); err != nil {
			return err
		}
		if err := createShelves(raw); err != nil {
			return err
		}
		b.searchable = raw
		return nil
	}))
}

func createShelves(conn *sqlite3.Conn) (err error) {
	if conn.Exec(`SELECT 1 FROM `+string(turnShelf)+` LIMIT 0`) == nil {
		return nil
	}
	defer conn.Savepoint().Release(&err)
	for _, s := range shelves {
		if err := conn.Exec(fmt.Sprintf(createShelf, s)); err != nil {
			return err
		}
	}
	return nil
}

func (s shelf) add(tx *sql.Tx, position int64, text string) error {
	_, err := tx.Exec(`INSERT INTO `+string(s)+` (rowid, words) VALUES (?, ?)`, position, strings.Join(words(text), " "))
	return err
}

func (s shelf) drop(tx *sql.Tx, position int64) error {
	_, err := tx.Exec(`DELETE FROM `+string(s)+` WHERE rowid = ?`, position)
	return err
}

// dropQuickly drops the rows that a query names, and leaves their words in the
// index for a later merge to clear. That is many times faster for many rows.
func (s shelf) dropQuickly(tx *sql.Tx, query string, arguments ...any) error {
	secure := fmt.Sprintf(`INSERT INTO %[1]s (%[1]s, rank) VALUES ('secure-delete', ?)`, s)
	_, off := tx.Exec(secure, 0)
	_, dropped := tx.Exec(`DELETE FROM `+string(s)+` WHERE rowid IN (`+query+`)`, arguments...)
	_, on := tx.Exec(secure, 1)
	return errors.Join(off, dropped, on)
}

// match gives the newest rows that fit an expression, newest first.
func (s shelf) match(db *store.DB, expression string, limit int) ([]int64, error) {
	return store.Column[int64](db, `SELECT rowid FROM `+string(s)+`(?) ORDER BY rowid DESC LIMIT ?`, expression, limit)
}

// last gives the position of the newest row, which stands in for the number of rows.
func (s shelf) last(db *store.DB) (position int64, err error) {
	err = db.QueryRow(`SELECT coalesce((SELECT rowid FROM ` + string(s) + ` ORDER BY rowid DESC LIMIT 1), 0)`).Scan(&position)
	return position, err
}

// allOf and anyOf write expressions. A word holds no quote, so none can be an operator.
func allOf(words ...string) string { return `("` + strings.Join(words, `" AND "`) + `")` }
func anyOf(words ...string) string { return `("` + strings.Join(words, `" OR "`) + `")` }
