// Package memory keeps what Albert remembers, and searches it together with
// past conversations. An entry is high-trust only if it is the owner's own word.
package memory

import (
	"cmp"
	"database/sql"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ncruces/go-sqlite3"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/store"
)

// Book is the owner's memory. It is safe for concurrent use.
type Book struct {
	// Settle, if set before use, gives the time by which expired entries are deleted.
	Settle func(now time.Time) time.Time

	db     *store.DB
	audit  *audit.Log
	now    func() time.Time
	limits limits
	// revision counts the writes since the book was opened.
	revision atomic.Int64

	// searchable is the connection that has the full-text extension. Holding
	// that connection, the store's only one, guards it.
	searchable *sqlite3.Conn

	snapshotMu sync.Mutex
	snapshot   snapshot
}

// limits bound the entries: in all, of high trust, and written in one turn.
type limits struct{ entries, trusted, perTurn int }

// Open reads nothing until the book is used.
func Open(db *store.DB, log *audit.Log) *Book {
	return &Book{db: db, audit: log, now: time.Now, limits: limits{entries: 200_000, trusted: 10_000, perTurn: 100}}
}

// Revision changes with every write.
func (b *Book) Revision() int64 { return b.revision.Load() }

// write runs a change whole or not at all. It survives a power loss.
func (b *Book) write(change func(*sql.Tx) error) error {
	if err := b.loadIndex(); err != nil {
		return err
	}
	defer b.revision.Add(1)
	return b.db.Durably(change)
}

// record comes last in a write, which is rolled back if it fails.
func (b *Book) record(summary string, origin Origin, detail any) error {
	entry := audit.Entry{Kind: "memory", Conversation: origin.Conversation, Turn: origin.Turn, Summary: summary}
	return b.audit.Commit(entry, detail)
}

func missing(id string) error {
	return api.NotFound("there is no memory %q; `albert memory list` shows them", id)
}

func (b *Book) find(tx *sql.Tx, id string) (Entry, error) {
	e, err := one(tx, `id = ? AND `+alive, id, b.now().UnixMilli())
	if errors.Is(err, sql.ErrNoRows) {
		return e, missing(id)
	}
	return e, err
}

// Get finds an entry.
func (b *Book) Get(id string) (e Entry, err error) {
	err = b.db.Tx(func(tx *sql.Tx) error {
		e, err = b.find(tx, id)
		return err
	})
	return e, err
}

// List gives a page of entries, newest first.
func (b *Book) List(filter api.MemoryFilter) ([]Entry, error) {
	level, known := map[api.Trust]string{"": `TRUE`, api.HighTrust: `trusted`, api.LowTrust: `NOT trusted`}[filter.Trust]
	if !known {
		return nil, api.Invalid("the trust is %q; it can be high or low", filter.Trust)
	}
	if filter.Limit < 0 || filter.Limit > api.MaxListedMemories {
		return nil, api.Invalid("the limit is %d; it can be 1 to %d", filter.Limit, api.MaxListedMemories)
	}
	last := Entry{position: math.MaxInt64}
	if filter.After != "" {
		var err error
		if last, err = b.Get(filter.After); err != nil {
			return nil, err
		}
	}
	return b.newest(cmp.Or(filter.Limit, 100), level+` AND position < ?`, last.position)
}

func (b *Book) newest(limit int, condition string, arguments ...any) ([]Entry, error) {
	return store.List(b.db, columns, selectEntries+`WHERE `+condition+` AND `+alive+` ORDER BY position DESC LIMIT ?`,
		append(arguments, b.now().UnixMilli(), limit)...)
}

const (
	maxFacts   = 100
	maxPending = 10
)

// Facts gives the newest high-trust facts whose texts fit in that many bytes, newest first.
func (b *Book) Facts(bytes int) ([]Entry, error) {
	facts, err := b.newest(maxFacts, `trusted AND pending = 0`)
	return fitting(facts, bytes), err
}

// Pending is Facts for the high-trust things to do later.
func (b *Book) Pending(bytes int) ([]Entry, error) {
	actions, err := b.newest(maxPending, `trusted AND pending = 1`)
	return fitting(actions, bytes), err
}

// fitting cuts no entry short: the end of a sentence can reverse its sense.
func fitting(entries []Entry, bytes int) (kept []Entry) {
	for _, e := range entries {
		if len(e.Text) <= bytes {
			kept, bytes = append(kept, e), bytes-len(e.Text)
		}
	}
	return kept
}
