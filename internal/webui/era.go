package webui

import (
	"context"
	"sync"
)

// era is the time from one logout to the next. Its zero value is ready.
type era struct {
	mu     sync.Mutex
	ctx    context.Context
	cancel context.CancelFunc
}

// current is done at the next end.
func (e *era) current() context.Context {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ctx == nil {
		e.ctx, e.cancel = context.WithCancel(context.Background())
	}
	return e.ctx
}

func (e *era) end() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ctx != nil {
		e.cancel()
		e.ctx = nil
	}
}
