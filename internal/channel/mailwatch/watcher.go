// Package mailwatch starts a conversation for each new mail from a sender whom
// the owner admits, and tells the owner what came of it. It sends no mail.
package mailwatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"albert/api"
	"albert/internal/agent"
	"albert/internal/channel"
	"albert/internal/contacts"
	"albert/internal/gate"
	"albert/internal/mail"
	"albert/internal/registry"
	"albert/internal/store"
	"albert/internal/tool"
)

// maxPages bounds one look at an inbox. The rest waits for the next.
const maxPages = 20

// Inbox is an account that is watched.
type Inbox struct {
	registry.Intake
	Client *mail.Client
}

// Agent runs turns.
type Agent interface {
	StartFrom(agent.Origin, api.TurnRequest) (api.Turn, error)
	Turn(id string) (api.Turn, error)
	Watch(ctx context.Context, id string, after int64, send func([]api.Event) error) error
}

// Watcher watches inboxes. Every exported field is required.
type Watcher struct {
	Inboxes []Inbox
	DB      *store.DB
	Book    *contacts.Book
	Agent   Agent
	// Answer is the reader, the one model that sees a mail's body.
	Answer func(ctx context.Context, scope tool.Scope, question, source string) (string, error)
	// Deliver reaches the owner, once for each id.
	Deliver func(id string, to gate.Channel, n channel.Notice) error

	running sync.Mutex
}

// Run looks at each inbox once, and sees every waiting mail through that the limits allow.
func (w *Watcher) Run(ctx context.Context) (err error) {
	w.running.Lock()
	defer w.running.Unlock()
	for _, inbox := range w.Inboxes {
		if unseen := w.Look(ctx, inbox); unseen != nil {
			err = errors.Join(err, fmt.Errorf("the account %s: %w", inbox.Account, unseen))
		}
	}
	waiting, unlisted := w.arrivals(`WHERE state = 'waiting' ORDER BY rowid`)
	for _, one := range waiting {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err = errors.Join(err, w.serve(ctx, one))
	}
	return errors.Join(err, unlisted)
}

// Look records an inbox's new mail, and calls no model. The first look of a
// watch only marks the present.
func (w *Watcher) Look(ctx context.Context, inbox Inbox) error {
	cursor, err := w.cursor(inbox)
	if err != nil {
		return err
	}
	for range maxPages {
		arrived, next, err := inbox.Client.Since(ctx, cursor)
		if err != nil || next == cursor {
			return err
		}
		more := len(arrived) == mail.MaxListed
		// A stranger's mail leaves no trace.
		claimed := slices.DeleteFunc(arrived, func(one mail.Summary) bool { return len(one.From) == 0 || !w.admits(inbox, one.From[0].Address) })
		if err := w.advance(inbox, claimed, next); err != nil || !more {
			return err
		}
		cursor = next
	}
	return nil
}
