// Package tool declares what a tool is. Only package dispatch runs one.
package tool

import (
	"context"
	"encoding/json"

	"albert/internal/change"
	"albert/internal/gate"
	"albert/internal/workspace"
)

// Tool is something that the agent can call.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	// Describe says what a call would do, and changes nothing. The arguments
	// already fit the schema. It runs before the gate, so neither its answer
	// nor its error may depend on a file's content or existence.
	Describe func(scope Scope, arguments json.RawMessage) (Action, error)
}

// Scope is what a conversation can reach.
type Scope struct {
	Conversation string
	Files        *workspace.View
	// MaxResult is the most bytes of text that a result should hold.
	MaxResult int
}

// Action is one described call, ready to run.
type Action struct {
	Effects gate.Effects
	// Summary is the call's subject in one line, such as a path or a command.
	Summary string
	// Contained means that Run has no effect but its Changes, so it can be
	// stopped or run again.
	Contained bool
	// Run does what Effects says and no more. An error is a failed call.
	Run func(ctx context.Context) (Result, error)
}

// Result is what a call produced.
type Result struct {
	// Text goes to the agent.
	Text   string
	Failed bool
	// Changes have not landed: they pass the gate first.
	Changes change.Set
	// Concern, when set, ends the turn and goes to the owner.
	Concern string
	// Release, when set, frees what backs Changes.
	Release func()
}

// Typed adapts a function of decoded arguments to Tool.Describe.
func Typed[A any](describe func(Scope, A) (Action, error)) func(Scope, json.RawMessage) (Action, error) {
	return func(scope Scope, raw json.RawMessage) (Action, error) {
		var arguments A
		if err := json.Unmarshal(raw, &arguments); err != nil {
			return Action{}, err
		}
		return describe(scope, arguments)
	}
}
