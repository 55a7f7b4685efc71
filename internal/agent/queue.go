package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"albert/api"
	"albert/internal/clock"
	"albert/internal/dispatch"
	"albert/internal/gate"
	"albert/internal/store"
)

const (
	queueLifetime  = time.Hour
	firstRetry     = time.Second
	slowestRetry   = 30 * time.Second
	maxQueuedCalls = 1000
)

// queuedCall is a call that waits for the judge to come back.
type queuedCall struct {
	dispatch.Request
	Conversation string        `json:"conversation"`
	Turn         string        `json:"turn"`
	Channel      gate.Channel  `json:"channel"`
	OwnerPresent bool          `json:"owner_present"`
	Expires      time.Time     `json:"expires"`
	Clock        clock.Setting `json:"clock,omitzero"`
	// AuditSeq is the head of the audit log when its turn began.
	AuditSeq int64 `json:"audit_seq"`
}

type waiter struct {
	queuedCall
	cancel context.CancelCauseFunc
	done   chan struct{}
}

// queue retries calls that the judge could not be asked about. Those of one
// conversation run in the order in which they were made.
type queue struct {
	agent  *Agent
	closed chan struct{}
	close  func()

	mu      sync.Mutex
	waiting []*waiter
}

func newQueue(a *Agent) *queue {
	closed := make(chan struct{})
	return &queue{agent: a, closed: closed, close: sync.OnceFunc(func() { close(closed) })}
}

func (q *queue) add(t *turn, request dispatch.Request) error {
	q.mu.Lock()
	full := len(q.waiting) >= maxQueuedCalls
	q.mu.Unlock()
	if full {
		return fmt.Errorf("the judge cannot be reached, and %d calls wait for it already; `albert doctor` checks it", maxQueuedCalls)
	}
	queued := queuedCall{
		Request: request, Conversation: t.talk.ID, Turn: t.calls.ID, Channel: t.calls.Channel,
		OwnerPresent: t.calls.OwnerPresent, Expires: time.Now().Add(queueLifetime).Round(0),
		Clock: clock.Current(), AuditSeq: t.auditSeq,
	}
	_, err := q.agent.Conversations.DB.Exec(`INSERT INTO queued_calls (id, call) VALUES (?, ?)`, queued.ID, store.JSON{Of: queued})
	if err == nil {
		q.start(queued)
	}
	return err
}

// recover takes up the stored calls, but none that the audit log shows has begun.
func (q *queue) recover() error {
	a := q.agent
	stored, err := store.ListJSON[queuedCall](a.Conversations.DB, `SELECT call FROM queued_calls ORDER BY rowid`)
	if err != nil {
		return err
	}
	receipts := map[string][]api.Call{}
	for _, queued := range stored {
		if _, read := receipts[queued.Turn]; !read {
			if receipts[queued.Turn], err = dispatch.Receipt(a.Dispatcher.Audit, queued.AuditSeq, queued.Turn); err != nil {
				receipts[queued.Turn] = nil
			}
		}
		line := api.Call{ID: queued.ID, Tool: queued.Tool, Outcome: api.Unknown, Reason: "The audit log does not say whether it ran."}
		if at := slices.IndexFunc(receipts[queued.Turn], func(l api.Call) bool { return l.ID == queued.ID }); at >= 0 {
			line = receipts[queued.Turn][at]
		}
		if line.Outcome == api.Pending {
			q.start(queued)
			continue
		}
		line.Arguments = json.RawMessage(queued.Arguments)
		if err := a.settle(queued, dispatch.Result{Line: line}, 0); err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) start(queued queuedCall) {
	ctx, cancel := context.WithCancelCause(q.agent.life)
	w := &waiter{queued, cancel, make(chan struct{})}
	q.mu.Lock()
	defer q.mu.Unlock()
	var before *waiter
	for _, other := range q.waiting {
		if other.Conversation == w.Conversation {
			before = other
		}
	}
	q.waiting = append(q.waiting, w)
	q.agent.work.Go(func() {
		if err := q.retry(ctx, w, before); err != nil {
			q.agent.Warn(err)
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		q.waiting = slices.DeleteFunc(q.waiting, func(other *waiter) bool { return other == w })
		cancel(nil)
		close(w.done)
	})
}

func (q *queue) retry(ctx context.Context, w, before *waiter) error {
	pause := firstRetry
	if before != nil {
		select {
		case <-before.done:
			pause = 0
		case <-ctx.Done():
		}
	}
	for {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		case <-q.closed:
		}
		select {
		case <-q.closed:
			if !errors.Is(context.Cause(ctx), errStopped) {
				return nil
			}
		default:
		}
		if settled, err := q.agent.attempt(ctx, w.queuedCall); settled || err != nil {
			return err
		}
		pause = min(max(pause*3/2, firstRetry), slowestRetry)
	}
}

func (q *queue) holds(conversation, tool, arguments string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.ContainsFunc(q.waiting, func(w *waiter) bool {
		return w.Conversation == conversation && w.Tool == tool && w.Arguments == arguments
	})
}

func (q *queue) cancel(matches func(queuedCall) bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, w := range q.waiting {
		if matches(w.queuedCall) {
			w.cancel(errStopped)
		}
	}
}
