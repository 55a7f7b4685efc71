// Package hometest holds the checks and the small disk that tests share. It
// imports nothing of Albert's, so any package's tests may use it.
package hometest

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Value gives a call's result, and panics on its error.
func Value[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// WriteFile is os.WriteFile for a file that may be run. A process that a parallel
// test forked meanwhile would hold it open for writing, and so keep it from running.
func WriteFile(name string, content []byte, mode fs.FileMode) error {
	syscall.ForkLock.Lock()
	defer syscall.ForkLock.Unlock()
	return os.WriteFile(name, content, mode)
}

// WantError ends the test unless err's message holds every phrase.
func WantError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("got error %v, want one that says %q", err, phrase)
		}
	}
}

// WantPrivate fails the test if a file under dir holds one of the texts, or
// can be opened by other users.
func WantPrivate(t testing.TB, dir string, texts ...string) {
	t.Helper()
	Must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		data, err := os.ReadFile(path)
		for _, text := range texts {
			if bytes.Contains(data, []byte(text)) {
				t.Errorf("%s holds %q in the clear", path, text)
			}
		}
		return err
	}))
}
