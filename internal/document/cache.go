package document

import (
	"crypto/sha256"
	"slices"
	"sync"
	"time"
)

const (
	cacheBytes     = 96 << 20
	cacheDocuments = 32
	cacheTime      = 10 * time.Minute
)

var recent cache

// cache keeps documents by their content, so that it holds nothing stale, and
// gives nothing to a caller that does not have the file.
type cache struct {
	mu      sync.Mutex
	entries []entry // oldest first
	idle    *time.Timer
}

type entry struct {
	sum [sha256.Size]byte
	Document
}

func (c *cache) remember(data []byte, parse func() (Document, error)) (Document, error) {
	sum := sha256.Sum256(data)
	parsed, found := c.find(sum)
	if !found {
		var err error
		if parsed, err = parse(); err != nil {
			return Document{}, err
		}
	}
	c.keep(entry{sum, parsed})
	return parsed, nil
}

func (c *cache) find(sum [sha256.Size]byte) (Document, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if e.sum == sum {
			return e.Document, true
		}
	}
	return Document{}, false
}

func (c *cache) keep(newest entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = append(slices.DeleteFunc(c.entries, func(e entry) bool { return e.sum == newest.sum }), newest)
	held := 0
	for i, e := range slices.Backward(c.entries) {
		if held += len(e.Text); held > cacheBytes || len(c.entries)-i > cacheDocuments {
			c.entries = slices.Delete(c.entries, 0, i+1)
			break
		}
	}
	if c.idle == nil {
		c.idle = time.AfterFunc(cacheTime, c.clear)
	}
	c.idle.Reset(cacheTime)
}

func (c *cache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = nil
}
