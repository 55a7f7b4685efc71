// Package store opens Albert's encrypted SQLite database.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	_ "github.com/ncruces/go-sqlite3/vfs/adiantum" // Registers the encrypting VFS.

	"albert/internal/clock"
)

const (
	keySize     = 32
	busyTimeout = 10 * time.Second
)

// DB is the database. It has one connection, so read rows to the end before
// the next query, and inside a transaction use only the transaction.
type DB struct {
	*sql.DB
	// Witness, if set before use, keeps a wrong clock from making rows look old.
	Witness *clock.Witness

	statements sync.Map // of a text, its *sql.Stmt
}

// Open opens or creates the database at path and brings its schema up to date.
func Open(path string, key []byte) (*DB, error) {
	db, err := open(path, key, migrations)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, Explain(err))
	}
	return db, nil
}

func open(path string, key []byte, schema fs.FS) (*DB, error) {
	if len(key) != keySize {
		return nil, fmt.Errorf("the key has %d bytes, not %d", len(key), keySize)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: "vfs=adiantum"}
	pool, err := driver.Open(address.String(), func(conn *sqlite3.Conn) error { return configure(conn, key) })
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1)
	db := &DB{DB: pool}
	if err = db.migrate(schema); err == nil {
		err = restrictSidecars(path)
	}
	if err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

// createPrivate makes an empty database that only its owner can read, unless there is one.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// restrictSidecars gives the files that SQLite keeps beside the database its mode.
func restrictSidecars(path string) error {
	for _, suffix := range []string{"-wal", "-shm"} {
		if err := os.Chmod(path+suffix, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func configure(conn *sqlite3.Conn, key []byte) error {
	// The key comes first, and stays out of the URI, which errors can quote.
	if err := conn.Exec(fmt.Sprintf("PRAGMA hexkey='%x'", key)); err != nil {
		return err
	}
	if err := conn.BusyTimeout(busyTimeout); err != nil {
		return err
	}
	// Under a wrong key a write-ahead log looks empty, and closing would delete
	// it. So keep it until reading the schema has proved the key.
	if _, err := conn.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, true); err != nil {
		return err
	}
	if err := conn.Exec(`SELECT 1 FROM sqlite_schema LIMIT 0; PRAGMA synchronous=NORMAL;
		PRAGMA foreign_keys=ON; PRAGMA temp_store=MEMORY; PRAGMA secure_delete=FAST`); err != nil {
		return err
	}
	_, err := conn.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, false)
	return err
}

// Cutoff gives the Unix milliseconds before which a row is surely that old.
// Whatever deletes rows for their age goes by it.
func (db *DB) Cutoff(age time.Duration) int64 {
	return db.Witness.Settle(time.Now()).Add(-age).UnixMilli()
}

// Tx runs f in a transaction, which is rolled back if f fails. A commit
// survives a crash of the process, but maybe not a power loss.
func (db *DB) Tx(f func(*sql.Tx) error) error {
	return Explain(transact(db.DB, f))
}

// Durably is Tx with a commit that survives a power loss.
func (db *DB) Durably(f func(*sql.Tx) error) error {
	ctx := context.Background()
	conn, err := db.Conn(ctx)
	if err != nil {
		return Explain(err)
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "PRAGMA synchronous=FULL"); err != nil {
		return Explain(err)
	}
	// If this fails, later commits are only slower.
	defer func() { _, _ = conn.ExecContext(ctx, "PRAGMA synchronous=NORMAL") }()
	return Explain(transact(conn, f))
}

type beginner interface {
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

func transact(on beginner, f func(*sql.Tx) error) error {
	tx, err := on.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // Does nothing after a commit.
	if err := f(tx); err != nil {
		return err
	}
	return tx.Commit()
}
