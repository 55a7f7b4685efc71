package faults

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/home"
	"albert/internal/secret"
	"albert/internal/store"
)

// storeFiles are the database and what SQLite keeps beside it.
type storeFiles map[string]string

func readStore(a *Albert, dir string) storeFiles {
	files := storeFiles{}
	for _, suffix := range []string{"", "-wal", "-journal"} {
		if content := a.Read(filepath.Join(dir, home.Store+suffix)); content != Absent {
			files[suffix] = content
		}
	}
	return files
}

func (files storeFiles) put(a *Albert, dir string) string {
	path := filepath.Join(dir, home.Store)
	for _, suffix := range []string{"", "-wal", "-journal", "-shm"} {
		Must(a.T, os.RemoveAll(path+suffix))
	}
	for suffix, content := range files {
		Must(a.T, os.WriteFile(path+suffix, []byte(content), 0o600))
	}
	return path
}

// schema reads a copy of the files, and migrates nothing.
func (files storeFiles) schema(a *Albert, key []byte) (version int, tables string) {
	db, err := sql.Open("sqlite3", fmt.Sprintf("file:%s?vfs=adiantum&hexkey=%x", files.put(a, a.User), key))
	Must(a.T, err)
	defer db.Close()
	Must(a.T, db.QueryRow(`SELECT user_version, (SELECT coalesce(group_concat(sql, ';' ORDER BY name), '') FROM sqlite_schema) FROM pragma_user_version`).
		Scan(&version, &tables))
	return version, tables
}

// firstSchema makes a store that has had the first migration alone, and holds an alert.
func firstSchema(a *Albert, key []byte) storeFiles {
	script, err := os.ReadFile("../../internal/store/migrations/001_conversations.sql")
	Must(a.T, err)
	db, err := store.Open(storeFiles{}.put(a, a.User), key)
	Must(a.T, err)
	_, err = db.Exec(`PRAGMA writable_schema=ON; DELETE FROM sqlite_schema; PRAGMA writable_schema=RESET; VACUUM;` + string(script) + `
		INSERT INTO alerts (id, time, kind, conversation, text) VALUES ('a', 1, 'concern', '', 'From the first schema.'); PRAGMA user_version=1`)
	Must(a.T, err)
	Must(a.T, db.Close())
	return readStore(a, a.User)
}

func TestKillsDuringMigrations(t *testing.T) {
	k := newKiller(t)
	secrets, err := secret.Open(secret.Options{Home: k.Home, Kind: "file"})
	Must(t, err)
	key := secrets.Key("store")
	old := firstSchema(k.Albert, key)
	var latest int
	var whole string
	k.repeat("an old store, partly migrated", func() string {
		if k.serve.kill(); k.round == 0 {
			latest, whole = readStore(k.Albert, k.Home).schema(k.Albert, key)
		}
		kind, files := "a new store", storeFiles{}
		if k.round%2 == 1 {
			kind, files = "an old store", old
		}
		files.put(k.Albert, k.Home)
		cut := k.killDuring(func(e effect) bool { return strings.Contains(e.on, home.Store) },
			func(fatal func(effect) bool) { k.serve = trace(k.Albert, fatal) })
		reached, _ := readStore(k.Albert, k.Home).schema(k.Albert, key)

		k.revive()
		Want(t, "the alerts of "+kind, times(Call(k.Albert, api.ListAlerts, api.None{}), "From the first schema."), k.round%2)
		_, tables := readStore(k.Albert, k.Home).schema(k.Albert, key)
		Want(t, "the schema", tables, whole)
		WantOutcomes(t, run(k.Albert, k.add(Use("remember", "text", "The door is blue."), Use("recall", "query", "door"))), "done done")
		switch {
		case !cut || reached == latest:
			return ""
		case reached > 1:
			return kind + ", partly migrated"
		}
		return kind + ", in its first step"
	})
}
