package program

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"albert/api"
	"albert/internal/home"
	"albert/internal/registry"
	"albert/internal/tool"
)

const (
	maxResultBytes = 1 << 20
	maxLinks       = 64
)

// Link is one program's connection. A call is handed to one link, once, and
// ends with that link at the latest.
type Link struct {
	hub     *Hub
	who     identity
	offered []registry.ProgramTool
	// events has no buffer: a call that was not taken was certainly not delivered.
	events chan api.ToolEvent
	closed chan struct{}
	// open holds the calls that await a result. It needs hub.mu.
	open map[string]chan api.ToolResult
}

// Connect takes a program's offer of tools. Close the link when the program goes.
func (h *Hub) Connect(program string, offer api.ToolOffer) (*Link, error) {
	offered, err := check(program, offer)
	if err != nil {
		return nil, err
	}
	link := &Link{
		hub: h, who: identity{offer.App, program}, offered: offered,
		events: make(chan api.ToolEvent), closed: make(chan struct{}), open: map[string]chan api.ToolResult{},
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.links[link.who] != nil:
		return nil, api.Conflict("another copy of the app %q is connected; end it, or give this one another name", offer.App)
	case len(h.links) >= maxLinks:
		return nil, api.Conflict("%d programs are connected, which is the limit; end one", maxLinks)
	}
	if err := h.keep(link.who, link.waiting()); err != nil {
		return nil, err
	}
	h.links[link.who] = link
	close(h.joined)
	h.joined = make(chan struct{})
	return link, nil
}

func (l *Link) waiting() []registry.ProgramTool {
	return slices.DeleteFunc(slices.Clone(l.offered), l.hub.isConfirmed)
}

func (l *Link) offers(t registry.ProgramTool) bool {
	return slices.ContainsFunc(l.offered, func(own registry.ProgramTool) bool { return own.Hash == t.Hash })
}

// Greeting is the first event for the program.
func (l *Link) Greeting() api.ToolEvent {
	event := api.ToolEvent{Type: api.ToolsOffered}
	for _, t := range l.waiting() {
		event.Waiting = append(event.Waiting, t.Name)
	}
	return event
}

// Events gives the later events. One that is taken counts as delivered.
func (l *Link) Events() <-chan api.ToolEvent { return l.events }

// Close ends the link, which leaves the outcome of its open calls unknown.
func (l *Link) Close() {
	l.hub.mu.Lock()
	defer l.hub.mu.Unlock()
	delete(l.hub.links, l.who)
	close(l.closed)
}

// Answer ends a call that was delivered to that program.
func (h *Hub) Answer(program string, result api.ToolResult) error {
	if max(len(result.Text), len(result.Undo)) > maxResultBytes {
		return &api.Error{Status: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("the result is over the limit of %d MB; send a shorter one", maxResultBytes>>20)}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for who, link := range h.links {
		if answer := link.open[result.ID]; answer != nil && who.program == program {
			delete(link.open, result.ID)
			answer <- result
			return nil
		}
	}
	return api.NotFound("no call of that id awaits a result from this program; it may have timed out")
}

func (h *Hub) call(ctx context.Context, t registry.ProgramTool, arguments json.RawMessage) (api.ToolResult, error) {
	return h.request(ctx, t, api.ToolEvent{Type: api.ToolCalled, Arguments: arguments})
}

// request hands an event about a tool to its program, and waits for the answer.
func (h *Hub) request(ctx context.Context, t registry.ProgramTool, event api.ToolEvent) (api.ToolResult, error) {
	event.ID, event.Tool = home.NewID(), t.Name
	link := h.await(ctx, identityOf(t))
	switch {
	case link == nil:
		return api.ToolResult{}, fmt.Errorf("the program %q is not connected, so nothing was done; the owner must start it", t.App())
	case !link.offers(t):
		return api.ToolResult{}, fmt.Errorf("the program %q no longer offers this tool as it was confirmed, so nothing was done; the owner can see why with `albert tools list`", t.App())
	}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(t.TimeoutSeconds)*time.Second, fmt.Errorf("its %d s ran out", t.TimeoutSeconds))
	defer cancel()
	return link.deliver(ctx, event)
}

// await gives a program's link, or nil if it does not connect soon.
func (h *Hub) await(ctx context.Context, who identity) *Link {
	ctx, cancel := context.WithTimeout(ctx, h.grace)
	defer cancel()
	for {
		h.mu.Lock()
		link, joined := h.links[who], h.joined
		h.mu.Unlock()
		if link != nil {
			return link
		}
		select {
		case <-joined:
		case <-ctx.Done():
			return nil
		}
	}
}

func (l *Link) deliver(ctx context.Context, call api.ToolEvent) (none api.ToolResult, _ error) {
	answer := make(chan api.ToolResult, 1)
	l.hub.mu.Lock()
	l.open[call.ID] = answer
	l.hub.mu.Unlock()
	if !l.send(call, ctx.Done()) {
		l.withdraw(call.ID)
		return none, fmt.Errorf("the program %q did not take the call, so nothing was done", l.who.app)
	}
	cause := "it disconnected"
	select {
	case result := <-answer:
		return result, nil
	case <-l.closed:
	case <-ctx.Done():
		cause = context.Cause(ctx).Error()
	}
	if !l.withdraw(call.ID) {
		return <-answer, nil // it came at the last moment
	}
	go l.send(api.ToolEvent{Type: api.ToolCancelled, ID: call.ID}, nil)
	return none, fmt.Errorf("the program %q got the call and gave no result (%s), so %w", l.who.app, cause, tool.ErrUnknown)
}

func (l *Link) send(event api.ToolEvent, giveUp <-chan struct{}) (taken bool) {
	select {
	case l.events <- event:
		return true
	case <-l.closed:
	case <-giveUp:
	}
	return false
}

// withdraw stops waiting for a call's result, and is false if that has come.
func (l *Link) withdraw(id string) bool {
	l.hub.mu.Lock()
	defer l.hub.mu.Unlock()
	_, open := l.open[id]
	delete(l.open, id)
	return open
}
