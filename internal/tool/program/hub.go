// Package program holds the tools that programs on the agent socket implement:
// which of them wait for the owner, and how a call reaches its program.
package program

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"albert/api"
	"albert/internal/registry"
	"albert/internal/store"
	"albert/internal/tool"
	"albert/internal/tool/declared"
)

// Hub joins the confirmed tools to the programs that are connected.
type Hub struct {
	db        *store.DB
	confirmed []registry.ProgramTool
	// grace is how long a call waits for its program to connect, as after a restart.
	grace time.Duration

	// undoing keeps two requests from handing a program the same token.
	undoing sync.Mutex

	mu    sync.Mutex
	links map[identity]*Link
	// joined is closed and replaced whenever a program connects.
	joined chan struct{}
}

// identity is an app's name and the fingerprint of its key. The name alone is
// only a claim.
type identity struct{ app, program string }

func identityOf(t registry.ProgramTool) identity { return identity{t.App(), t.Program} }

// NewHub makes a hub for the tools of the sealed registry.
func NewHub(db *store.DB, confirmed []registry.ProgramTool) *Hub {
	return &Hub{db: db, confirmed: confirmed, grace: 3 * time.Second, links: map[identity]*Link{}, joined: make(chan struct{})}
}

// Tools gives the confirmed tools.
func (h *Hub) Tools() (tools []tool.Tool) {
	for _, t := range h.confirmed {
		var schema bytes.Buffer
		_ = json.Compact(&schema, t.Schema) // it was parsed as JSON
		tools = append(tools, tool.Tool{Name: t.Name, Description: t.Description, Schema: schema.Bytes(), Describe: h.describe(t)})
	}
	return tools
}

func (h *Hub) describe(t registry.ProgramTool) func(tool.Scope, json.RawMessage) (tool.Action, error) {
	return func(scope tool.Scope, arguments json.RawMessage) (tool.Action, error) {
		effects, err := t.Effects.Effects(scope)
		if err != nil {
			return tool.Action{}, err
		}
		call := declared.Call{Declaration: t.Effects, Schema: t.Schema, Arguments: arguments, LookUp: h.lookUp(t)}
		var action tool.Action
		action, err = call.Complete(scope, tool.Action{Effects: effects, Run: func(ctx context.Context) (tool.Result, error) {
			answer, err := h.call(ctx, t, arguments)
			result := tool.Result{Text: tool.Fit(answer.Text, scope.MaxResult), Failed: answer.Failed}
			if answer.Undo != "" && action.Effects.Undoable && !action.Effects.Irreversible {
				result.Notes = []string{h.keepUndo(scope, t, action.Summary, answer.Undo)}
			}
			return result, err
		}})
		return action, err
	}
}

func (h *Hub) lookUp(t registry.ProgramTool) declared.LookUp {
	return func(ctx context.Context, stored json.RawMessage) (api.Found, error) {
		answer, err := h.request(ctx, t, api.ToolEvent{Type: api.ToolLookUp, Arguments: stored})
		switch {
		case err != nil:
			return api.Found{}, errors.New("the program did not answer")
		case answer.Failed:
			return api.Found{}, errors.New(answer.Text)
		case answer.Found == nil || answer.Found.Recipients == nil:
			return api.Found{}, errors.New("the program's answer has no list of recipients")
		}
		return *answer.Found, nil
	}
}

// Owns reports whether the named tool is confirmed for that program.
func (h *Hub) Owns(program, name string) bool {
	return slices.ContainsFunc(h.confirmed, func(t registry.ProgramTool) bool { return t.Name == name && t.Program == program })
}

func (h *Hub) isConfirmed(offered registry.ProgramTool) bool {
	return slices.ContainsFunc(h.confirmed, func(t registry.ProgramTool) bool { return t.Hash == offered.Hash })
}
