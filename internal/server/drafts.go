package server

import (
	"sync"

	"albert/api"
)

// drafts holds what the owner was last shown under each name, until they confirm it.
type drafts[T any] struct {
	mu     sync.Mutex
	byName map[string]draft[T]
}

type draft[T any] struct {
	id    string
	value T
}

func (d *drafts[T]) put(name, id string, value T) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byName == nil {
		d.byName = map[string]draft[T]{}
	}
	d.byName[name] = draft[T]{id, value}
}

func (d *drafts[T]) get(id string) (none T, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, held := range d.byName {
		if held.id == id {
			return held.value, nil
		}
	}
	return none, api.Conflict("what you were shown is no longer waiting, as after a restart; nothing was saved, so do it again")
}
