// Package storetest gives tests a real, empty database.
package storetest

import (
	"bytes"
	"path/filepath"
	"testing"

	"albert/internal/home"
	"albert/internal/store"
)

// Open returns a new database that is closed and removed when the test ends.
func Open(t testing.TB) *store.DB {
	t.Helper()
	db, err := store.Open(filepath.Join(t.TempDir(), home.Store), bytes.Repeat([]byte{'k'}, 32))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}
