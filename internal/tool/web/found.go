package web

import (
	"slices"
	"sync"

	"albert/internal/tool"
	"albert/internal/weblink"
)

const (
	// foundPerTurn bounds what the choice among links can signal.
	foundPerTurn     = 12
	maxFound         = 300
	maxConversations = 100
)

// Found remembers the links that searches gave each recent conversation. The
// zero value is ready, and safe for concurrent use.
type Found struct {
	mu     sync.Mutex
	recent []*findings // least recently searched first
}

type findings struct {
	conversation string
	links        []string
	turn         string // the turn that fetches counts
	fetches      int
}

func (f *Found) index(conversation string) int {
	return slices.IndexFunc(f.recent, func(c *findings) bool { return c.conversation == conversation })
}

func (f *Found) add(conversation string, link weblink.Link) {
	f.mu.Lock()
	defer f.mu.Unlock()
	own := &findings{conversation: conversation}
	if at := f.index(conversation); at >= 0 {
		own = f.recent[at]
		f.recent = slices.Delete(f.recent, at, at+1)
	}
	own.links = newest(append(own.links, link.String()), maxFound)
	f.recent = newest(append(f.recent, own), maxConversations)
}

func newest[T any](items []T, count int) []T { return items[max(len(items)-count, 0):] }

// offers reports whether a search gave the link, and the turn may still fetch one.
func (f *Found) offers(scope tool.Scope, link weblink.Link) bool { return f.spend(scope, link, 0) }

// claim is offers, and counts the fetch.
func (f *Found) claim(scope tool.Scope, link weblink.Link) bool { return f.spend(scope, link, 1) }

func (f *Found) spend(scope tool.Scope, link weblink.Link, fetches int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	at := f.index(scope.Conversation)
	if at < 0 || !slices.Contains(f.recent[at].links, link.String()) {
		return false
	}
	own := f.recent[at]
	if own.turn != scope.Turn {
		own.turn, own.fetches = scope.Turn, 0
	}
	if own.fetches >= foundPerTurn {
		return false
	}
	own.fetches += fetches
	return true
}
