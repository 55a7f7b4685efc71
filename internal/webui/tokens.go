package webui

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"albert/internal/clock"
)

// maxTokens bounds each table, since anyone can begin an OIDC login.
const maxTokens = 256

// tokens maps random tokens to values for a while. It keeps only their hashes,
// so the time that a look-up takes says nothing about a token.
type tokens[T any] struct {
	mu      sync.Mutex
	entries []entry[T] // oldest first
}

type entry[T any] struct {
	hash    [sha256.Size]byte
	expires time.Time
	life    time.Duration
	clock   clock.Setting
	value   T
}

// add gives a new token for value. A full table forgets its oldest.
func (t *tokens[T]) add(value T, expires time.Time) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.entries) == maxTokens {
		t.entries = slices.Delete(t.entries, 0, 1)
	}
	token := rand.Text()
	t.entries = append(t.entries, entry[T]{sha256.Sum256([]byte(token)), wallClock(expires), time.Until(expires), clock.Current(), value})
	return token
}

func (t *tokens[T]) get(token string) (T, bool) { return t.find(token, false) }

// take is get for a token that works once.
func (t *tokens[T]) take(token string) (T, bool) { return t.find(token, true) }

func (t *tokens[T]) find(token string, spend bool) (value T, found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	hash := sha256.Sum256([]byte(token))
	t.entries = slices.DeleteFunc(t.entries, func(e entry[T]) bool { return e.clock.Expired(e.expires, e.life) })
	at := slices.IndexFunc(t.entries, func(e entry[T]) bool { return e.hash == hash })
	if at < 0 {
		return value, false
	}
	value = t.entries[at].value
	if spend {
		t.entries = slices.Delete(t.entries, at, at+1)
	}
	return value, true
}

func (t *tokens[T]) clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.entries = nil
}

// wallClock drops a time's monotonic reading, which stands still while a laptop sleeps.
func wallClock(t time.Time) time.Time { return t.Round(0) }
