// Package audittest gives tests a real, empty audit log.
package audittest

import (
	"bytes"
	"path/filepath"
	"testing"

	"albert/internal/audit"
	"albert/internal/home"
)

// Open returns a new log that is closed and removed when the test ends.
func Open(t testing.TB) *audit.Log {
	t.Helper()
	log, err := audit.Open(filepath.Join(t.TempDir(), home.Audit), bytes.Repeat([]byte{'k'}, 32))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return log
}
