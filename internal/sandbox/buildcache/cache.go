// Package buildcache keeps what compilers and package managers cache from one
// sandbox to the next. Its content is untrusted, and only sandboxes read it.
package buildcache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"albert/internal/change"
)

// sizeSuffix names the file that holds a shelf's size. It is absent while the
// shelf is being written, so a shelf without one is not whole.
const sizeSuffix = ".size"

// Cache is a folder of shelves. It is safe for concurrent use by one process.
type Cache struct {
	dir   string
	limit int64

	mu      sync.Mutex
	shelves map[string]*Shelf // nil until the folder was read
}

// Shelf is the cache of the calls that have one and the same reach.
type Shelf struct {
	// Dir is the folder to show to a sandbox, under an overlay.
	Dir   string
	cache *Cache
	// changing is held while Dir changes, and keeps new borrowers waiting.
	changing sync.Mutex

	// These are guarded by cache.mu.
	borrowers int
	size      int64
	used      time.Time
}

// New returns the cache in dir, which holds at most limit bytes between calls.
// It does no work until the first Borrow.
func New(dir string, limit int64) *Cache { return &Cache{dir: dir, limit: limit} }

// Borrow returns the shelf for reach, which lists all that a call can read and
// send to, so that the cache carries nothing from one reach to another. The
// shelf does not change until it is returned.
func (c *Cache) Borrow(reach ...[]string) (*Shelf, error) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", reach))
	c.mu.Lock()
	if c.shelves == nil {
		c.load()
	}
	s := c.shelf(hex.EncodeToString(sum[:16]))
	s.borrowers, s.used = s.borrowers+1, time.Now()
	c.mu.Unlock()

	s.changing.Lock()
	err := os.MkdirAll(s.Dir, 0o700)
	s.changing.Unlock()
	if err != nil {
		s.Return(nil)
		return nil, fmt.Errorf("open the build cache: %w", err)
	}
	return s, nil
}

// shelf needs c.mu.
func (c *Cache) shelf(name string) *Shelf {
	if c.shelves[name] == nil {
		c.shelves[name] = &Shelf{Dir: filepath.Join(c.dir, name), cache: c}
	}
	return c.shelves[name]
}

// load needs c.mu.
func (c *Cache) load() {
	c.shelves = map[string]*Shelf{}
	entries, _ := os.ReadDir(c.dir) // there is none before the first call
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		s := c.shelf(entry.Name())
		text, readErr := os.ReadFile(s.Dir + sizeSuffix)
		size, parseErr := strconv.ParseInt(string(text), 10, 64)
		info, statErr := os.Stat(s.Dir + sizeSuffix)
		if errors.Join(readErr, parseErr, statErr) != nil {
			s.empty()
			continue
		}
		s.size, s.used = size, info.ModTime()
	}
}

// Return ends a loan, and keeps what the call wrote unless another call is
// using the shelf. A shelf that is full, or cannot be written, starts afresh.
func (s *Shelf) Return(written []change.Change) {
	c := s.cache
	s.changing.Lock()
	c.mu.Lock()
	keep, size := s.borrowers == 1 && len(written) > 0, s.size
	c.mu.Unlock()
	if keep {
		var err error
		if size, err = s.save(written, size); err != nil {
			s.empty()
			size = 0
		}
	}
	c.mu.Lock()
	s.borrowers, s.size = s.borrowers-1, size
	if keep {
		c.evict()
	}
	c.mu.Unlock()
	s.changing.Unlock()
}

// Expire empties the idle shelves that were last used before a time.
func (c *Cache) Expire(before time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shelves == nil {
		c.load()
	}
	for _, s := range c.shelves {
		if s.borrowers == 0 && s.used.Before(before) {
			s.empty()
			s.size = 0
		}
	}
}

// evict empties the idle shelves that were used longest ago. It needs c.mu.
func (c *Cache) evict() {
	var total int64
	var idle []*Shelf
	for _, s := range c.shelves {
		if total += s.size; s.borrowers == 0 {
			idle = append(idle, s)
		}
	}
	slices.SortFunc(idle, func(a, b *Shelf) int { return a.used.Compare(b.used) })
	for _, s := range idle {
		if total <= c.limit {
			return
		}
		s.empty()
		total, s.size = total-s.size, 0
	}
}

// empty leaves at worst a shelf with no size, which the next start removes.
func (s *Shelf) empty() {
	_ = os.Remove(s.Dir + sizeSuffix)
	_ = os.RemoveAll(s.Dir)
}
