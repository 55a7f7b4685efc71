package buildcache

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"albert/internal/change"
)

func file(path string, size int) change.Change {
	return change.Change{Op: change.Write, Path: path, Size: int64(size), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(strings.Repeat("x", size))), nil
	}}
}

func borrow(t *testing.T, c *Cache, reach string) *Shelf {
	t.Helper()
	s, err := c.Borrow([]string{reach})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func holds(t *testing.T, c *Cache, reach, want string) {
	t.Helper()
	s := borrow(t, c, reach)
	defer s.Return(nil)
	entries, err := os.ReadDir(s.Dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, " "); err != nil || got != want {
		t.Errorf("shelf %s holds %q, %v; want %q", reach, got, err, want)
	}
}

func TestAShelfOutlivesTheProcessUnlessItIsHalfWritten(t *testing.T) {
	c := New(t.TempDir(), 1<<20)
	s := borrow(t, c, "a")
	s.Return([]change.Change{file("/one", 1)})
	holds(t, New(c.dir, c.limit), "a", "one")
	holds(t, New(c.dir, c.limit), "b", "")
	if err := os.Remove(s.Dir + sizeSuffix); err != nil {
		t.Fatal(err)
	}
	holds(t, New(c.dir, c.limit), "a", "")
}

func TestAShelfInUseDoesNotChange(t *testing.T) {
	c := New(t.TempDir(), 100<<10)
	borrow(t, c, "a").Return([]change.Change{file("/old", 60<<10)})
	running := borrow(t, c, "a")
	borrow(t, c, "a").Return([]change.Change{file("/new", 1), {Op: change.Delete, Path: "/old"}})
	borrow(t, c, "b").Return([]change.Change{file("/big", 60<<10)})
	holds(t, c, "a", "old")
	holds(t, c, "b", "")
	running.Return(nil)
}

func TestTheSizeIsBounded(t *testing.T) {
	c := New(t.TempDir(), 100<<10)
	for range 5 {
		borrow(t, c, "a").Return([]change.Change{{Op: change.Mkdir, Path: "/d", Emptied: true}, file("/d/same", 40<<10)})
		holds(t, c, "a", "d")
	}
	borrow(t, c, "b").Return([]change.Change{file("/two", 40<<10)})
	borrow(t, c, "c").Return([]change.Change{file("/three", 40<<10)})
	holds(t, c, "a", "")
	holds(t, c, "b", "two")
	borrow(t, c, "c").Return([]change.Change{file("/huge", 90<<10)})
	holds(t, c, "c", "")
	holds(t, c, "b", "two")
}

func TestALinkLeadsNoWriteOutside(t *testing.T) {
	c, outside := New(t.TempDir(), 1<<20), t.TempDir()
	link := change.Change{Op: change.Symlink, Path: "/link", Target: outside}
	for _, next := range [][]change.Change{{{Op: change.Mkdir, Path: "/link"}, file("/link/x", 1)}, {file("/link/x", 1)}} {
		borrow(t, c, "a").Return([]change.Change{link})
		borrow(t, c, "a").Return(next)
	}
	if _, err := os.Lstat(filepath.Join(outside, "x")); err == nil {
		t.Error("a file was written outside the cache")
	}
}

func TestOnlyAnOldIdleShelfExpires(t *testing.T) {
	c := New(t.TempDir(), 1<<20)
	borrow(t, c, "idle").Return([]change.Change{file("/one", 1)})
	borrow(t, c, "busy").Return([]change.Change{file("/two", 1)})
	defer borrow(t, c, "busy").Return(nil)
	c.Expire(time.Now().Add(-time.Hour))
	holds(t, c, "idle", "one")
	c.Expire(time.Now().Add(time.Hour))
	holds(t, c, "idle", "")
	holds(t, c, "busy", "two")
}
