package store

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"albert/internal/home/hometest"
)

var (
	must, wantError = hometest.Must, hometest.WantError
	key             = bytes.Repeat([]byte{1}, keySize)
)

func schema(scripts ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i, script := range append([]string{"CREATE TABLE notes(text TEXT)"}, scripts...) {
		files["migrations/00"+string(rune('1'+i))+"_step.sql"] = &fstest.MapFile{Data: []byte(script)}
	}
	return files
}

func openNotes(t testing.TB, path string, scripts ...string) *DB {
	t.Helper()
	db, err := open(path, key, schema(scripts...))
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "store.db") }

func note(text string) func(*sql.Tx) error {
	return func(tx *sql.Tx) error {
		_, err := tx.Exec("INSERT INTO notes(text) VALUES (?)", text)
		return err
	}
}

type querier interface {
	QueryRow(query string, args ...any) *sql.Row
}

func want(t *testing.T, from querier, query, answer string) {
	t.Helper()
	var got string
	if err := from.QueryRow(query).Scan(&got); err != nil || got != answer {
		t.Errorf("%s: got %q, %v; want %q", query, got, err, answer)
	}
}

func TestNothingIsInTheClear(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#%20& name")
	must(t, os.Mkdir(dir, 0o700))
	path := filepath.Join(dir, "store.db")
	db := openNotes(t, path)
	must(t, db.Tx(note(strings.Repeat("my diary ", 2000))))
	if wal, err := os.Stat(path + "-wal"); err != nil || wal.Size() < 18000 {
		t.Fatalf("the note is not in the WAL: %v, %v", wal, err)
	}
	hometest.WantPrivate(t, dir, "my diary", "notes", "SQLite format")
	must(t, db.Close())
	hometest.WantPrivate(t, dir, "my diary", "notes", "SQLite format")
	want(t, openNotes(t, path), "SELECT length(text) FROM notes", "18000")
}

func TestWrongKeyLosesNothing(t *testing.T) {
	path, crashed := tempPath(t), tempPath(t)
	db := openNotes(t, path)
	must(t, db.Tx(note("kept")))
	for _, suffix := range []string{"", "-wal"} {
		data, err := os.ReadFile(path + suffix)
		must(t, err)
		must(t, os.WriteFile(crashed+suffix, data, 0o600))
	}
	must(t, db.Close())
	for _, path := range []string{path, crashed} {
		_, err := Open(path, bytes.Repeat([]byte{2}, keySize))
		wantError(t, err, path, "the key does not open")
		want(t, openNotes(t, path), "SELECT text FROM notes", "kept")
	}
	_, err := Open(path, nil)
	wantError(t, err, "0 bytes")
}

func TestDamageIsNamed(t *testing.T) {
	path := tempPath(t)
	must(t, openNotes(t, path).Close())
	data, err := os.ReadFile(path)
	must(t, err)
	data[len(data)-100] ^= 1
	must(t, os.WriteFile(path, data, 0o600))
	wantError(t, openNotes(t, path).Tx(note("more")), "damaged", "backup")
}

func TestMigrations(t *testing.T) {
	path := tempPath(t)
	const second = "INSERT INTO notes VALUES ('once')"
	must(t, openNotes(t, path).Close())
	must(t, openNotes(t, path, second).Close())

	_, err := open(path, key, schema(second, "INSERT INTO notes VALUES ('half'); NONSENSE"))
	wantError(t, err, "003_step.sql")
	_, err = open(path, key, schema())
	wantError(t, err, "newer release", "upgrade")
	want(t, openNotes(t, path, second), "SELECT group_concat(text) FROM notes", "once")

	twins := schema()
	twins["migrations/001_twin.sql"] = &fstest.MapFile{}
	_, err = open(tempPath(t), key, twins)
	wantError(t, err, "number of its own")
}

func TestEveryTableHasAUserID(t *testing.T) {
	db, err := Open(tempPath(t), key)
	must(t, err)
	defer db.Close()
	want(t, db, "SELECT count(*) > 0 FROM sqlite_schema", "1")
	want(t, db, `SELECT coalesce(group_concat(name), '') FROM pragma_table_list t
		WHERE type = 'table' AND name NOT LIKE 'sqlite_%'
		AND NOT EXISTS (SELECT 1 FROM pragma_table_info(t.name) WHERE name = 'user_id' AND "notnull")`, "")
}

func TestTransactions(t *testing.T) {
	db := openNotes(t, tempPath(t))
	refused := errors.New("refused")
	for synchronous, run := range map[string]func(func(*sql.Tx) error) error{"1": db.Tx, "2": db.Durably} {
		err := run(func(tx *sql.Tx) error {
			want(t, tx, "PRAGMA synchronous", synchronous)
			return errors.Join(note("dropped")(tx), refused)
		})
		if !errors.Is(err, refused) {
			t.Errorf("got %v", err)
		}
		var writers sync.WaitGroup
		for range 5 {
			writers.Go(func() {
				if err := run(note("kept")); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		want(t, db, "PRAGMA synchronous", "1")
	}
	want(t, db, "SELECT count(*) || min(text) FROM notes", "10kept")
	want(t, db, "PRAGMA journal_mode", "wal")
	want(t, db, "PRAGMA foreign_keys", "1")
}

func TestFullDisk(t *testing.T) {
	dir, fill := hometest.SmallDisk(t)
	path := filepath.Join(dir, "store.db")
	db := openNotes(t, path)
	must(t, db.Tx(note("before")))
	free := fill()
	wantError(t, db.Tx(note(strings.Repeat("x", 100_000))), "the disk is full")
	_, err := Open(filepath.Join(dir, "new.db"), key)
	wantError(t, err, "the disk is full")
	free()
	must(t, db.Durably(note("after")))
	must(t, db.Close())

	free = fill()
	_, err = open(path, key, schema())
	wantError(t, Explain(err), "the disk is full")
	free()
	want(t, openNotes(t, path), "SELECT group_concat(text) FROM notes", "before,after")
}

func BenchmarkOpen(b *testing.B) {
	path := tempPath(b)
	reopen := func() {
		db, err := Open(path, key)
		must(b, err)
		must(b, db.Close())
	}
	reopen()
	for b.Loop() {
		reopen()
	}
}

func BenchmarkTx(b *testing.B) {
	db := openNotes(b, tempPath(b))
	for b.Loop() {
		must(b, db.Tx(note("a short message")))
	}
}

func TestExecAllIsOneTransactionAndItsStatementsAreReusable(t *testing.T) {
	db := openNotes(t, tempPath(t), "CREATE UNIQUE INDEX once ON notes(text)")
	add := func(text string) Statement { return SQL("INSERT INTO notes VALUES (?)", text) }
	must(t, db.ExecAll(add("a"), add("b")))
	wantError(t, db.ExecAll(add("c"), add("a")), "UNIQUE")
	wantError(t, db.ExecAll(add("d"), SQL("INSERT INTO absent VALUES (1)")), "absent")
	must(t, db.ExecAll(add("e")))
	for range 2 {
		texts, err := List(db, func(text *string) []any { return []any{text} }, "SELECT text FROM notes ORDER BY text")
		must(t, err)
		if got := strings.Join(texts, ""); got != "abe" {
			t.Errorf("the notes are %q", got)
		}
	}
}
