package declared

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/registry"
	"albert/internal/tool"
	"albert/internal/visible"
)

const (
	lookUpPatience = 5 * time.Second
	// maxStoredBytes bounds what a program gets of a call that is not allowed yet.
	maxStoredBytes = 4 << 10
	maxFoundBytes  = 1 << 20
)

// LookUp asks a tool's program what lies behind a call's stored arguments.
type LookUp func(ctx context.Context, stored json.RawMessage) (api.Found, error)

// addStored adds whom the stored arguments reach, and binds the call to what they hold.
func (c Call) addStored(scope tool.Scope, action *tool.Action, given arguments) {
	stored := arguments{}
	for _, name := range c.Declaration.StoredArguments {
		if value := given[name]; value != nil {
			stored[name] = value
		}
	}
	if len(stored) == 0 {
		return
	}
	if decision := scope.Gate(action.Effects, action.Granted...); decision.Verdict == gate.Deny && !decision.Unasked {
		action.Effects.Unresolved = true // the program hears nothing of a call that cannot run
		return
	}
	found, digest, err := c.find(context.Background(), stored)
	if err == nil {
		err = addRecipients(&action.Effects, found.Recipients)
	}
	if err != nil {
		action.Effects.Unresolved, action.Effects.Irreversible = true, true
		found.Details = []api.Detail{{Name: "lookup failed", Text: visible.Clip(err.Error(), 300)}}
	}
	action.Learned = action.Effects.Labels
	if len(found.Recipients) > 0 {
		// A refusal names them, and what is declared of the result says nothing of them.
		action.Learned |= gate.Private
	}
	action.Freeze = func(context.Context) (tool.Frozen, error) {
		return tool.Frozen{Details: found.Details, Digest: digest}, nil
	}
	action.Recheck = func(ctx context.Context) error {
		if _, now, _ := c.find(ctx, stored); now != digest {
			return errors.New("what the call names changed while it waited, so nothing was done; call again")
		}
		return nil
	}
}

// find gives an empty digest with an error.
func (c Call) find(ctx context.Context, stored arguments) (_ api.Found, digest string, _ error) {
	text, err := json.Marshal(stored)
	switch {
	case err != nil:
		return api.Found{}, "", err
	case c.LookUp == nil:
		return api.Found{}, "", errors.New("this kind of tool cannot be asked")
	case len(text) > maxStoredBytes:
		return api.Found{}, "", fmt.Errorf("its stored arguments are over %d kB", maxStoredBytes>>10)
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpPatience)
	defer cancel()
	found, err := c.LookUp(ctx, text)
	if err != nil {
		return api.Found{}, "", err
	}
	if text, _ = json.Marshal(found); len(text) > maxFoundBytes {
		return api.Found{}, "", fmt.Errorf("the answer is over %d MB", maxFoundBytes>>20)
	}
	digest, err = registry.Hash(found)
	return found, digest, err
}
