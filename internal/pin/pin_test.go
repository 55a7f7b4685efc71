package pin

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "albert/internal/home/hometest"
)

func source(t *testing.T) Source {
	dir := t.TempDir()
	Must(t, os.WriteFile(filepath.Join(dir, "a"), make([]byte, 1<<20), 0o644))
	return Source{Path: dir, MaxFiles: 2, MaxBytes: 1 << 20, Hidden: func(string) bool { return false }}
}

func TestEveryChangeToACopyShows(t *testing.T) {
	for name, tamper := range map[string]func(file string) error{
		"content": func(file string) error { return os.Truncate(file, 1) },
		"mode":    func(file string) error { return os.Chmod(file, 0o700) },
		"name":    func(file string) error { return os.Rename(file, file+"b") },
		"folder":  func(file string) error { return os.Mkdir(file+"b", 0o700) },
		"link":    func(file string) error { return os.Symlink("a", file+"b") },
		"gone":    func(file string) error { return os.RemoveAll(filepath.Dir(file)) },
	} {
		store, from := Store{Dir: t.TempDir()}, source(t)
		for range 2 { // adding it again mends it
			copied, err := store.Add(t.Context(), from)
			Must(t, err)
			dir, err := store.Open(copied.Hash)
			Must(t, err)
			Must(t, tamper(filepath.Join(dir, "a")))
			if _, err := store.Open(copied.Hash); !errors.Is(err, ErrChanged) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestLimitsLeaveNothingBehind(t *testing.T) {
	store, from := Store{Dir: t.TempDir()}, source(t)
	Must(t, os.WriteFile(filepath.Join(from.Path, "b"), []byte("b"), 0o644))
	_, err := store.Add(t.Context(), from)
	WantError(t, err, "more than 2 files")
	from.MaxFiles++
	_, err = store.Add(t.Context(), from)
	WantError(t, err, "more than 1 MB")
	if left, _ := os.ReadDir(store.Dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
