// Package tool declares what a tool is. Only package dispatch runs one.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"albert/api"
	"albert/internal/change"
	"albert/internal/gate"
	"albert/internal/model"
	"albert/internal/workspace"
)

// Tool is something that the agent can call.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	// Unlisted keeps the tool out of requests. The model calls it through Caller.
	Unlisted bool
	// Ready, when set, keeps the tool out of requests until it has something to work on.
	Ready func() bool
	// Kin names the tools, this one included, whose reads the judge weighs as one.
	Kin []string
	// Describe says what a call would do, and changes nothing. The arguments
	// already fit the schema. It runs before the gate, so neither its answer
	// nor its error may depend on a file's content or existence.
	Describe func(scope Scope, arguments json.RawMessage) (Action, error)
}

// Scope is what a conversation can reach.
type Scope struct {
	Conversation, Turn string
	Channel            gate.Channel
	// Labels are the conversation's, before this call.
	Labels gate.Labels
	Files  *workspace.View
	// Permit is what a job may use. It is zero on any other channel.
	Permit gate.Permit
	// OwnerSaid gives what the owner typed in this conversation, oldest first.
	// Piped, attached and relayed text is not in it.
	OwnerSaid func() []string
	// Gate decides on a further step of this call, such as a redirect.
	Gate func(effects gate.Effects, granted ...gate.Destination) gate.Decision
	// MaxResult is the most bytes of text that a result should hold.
	MaxResult int
}

// MayUse reports whether the gate could let this conversation open an account.
func (s Scope) MayUse(account string) bool {
	return s.Channel != gate.Job || slices.Contains(s.Permit.Accounts, account)
}

// Action is one described call, ready to run.
type Action struct {
	Effects gate.Effects
	// Summary is the call's subject in one line, such as a path or a command.
	Summary string
	// Contained means that Run has no effect but its Changes, so it can be
	// stopped or run again.
	Contained bool
	// Granted are destinations that the owner has allowed in another way, such
	// as by typing the link. Answered are the known contacts that it replies to.
	Granted, Answered []gate.Destination
	// Learned are the labels of what Describe looked up, which even a refusal may quote.
	Learned gate.Labels
	// Outbox means that the agent does not need the result. If the call asks, it
	// waits for the review at the end of the turn.
	Outbox bool
	// Freeze, when set, takes copies of what Run will send. It is called after the
	// gate and the judge, before each card and before Run, and has no effect.
	Freeze func(ctx context.Context) (Frozen, error)
	// Recheck, when set, is called just before Run, and has no effect. An error
	// means that what was described no longer holds, and fails the call.
	Recheck func(ctx context.Context) error
	// Run does what Effects says and no more. An error is a failed call.
	Run func(ctx context.Context) (Result, error)
}

// Frozen is what a card shows of an action beyond its arguments.
type Frozen struct {
	Details []api.Detail
	// Digest covers the copies, so that a yes fits no other content.
	Digest string
}

// ErrUnknown is wrapped by an error of Run's when the effect may have happened.
var ErrUnknown = errors.New("whether it took effect is unknown")

// WithheldNotice is what the agent hears in place of a withheld text.
const WithheldNotice = "The answer went straight to the owner, who has not trusted this site. You cannot see it."

// Result is what a call produced.
type Result struct {
	// Text goes to the agent.
	Text   string
	Failed bool
	Images []model.Image
	// Withheld sends Text to the owner instead, unless the owner shares it.
	Withheld bool
	// Changes have not landed: they pass the gate first.
	Changes change.Set
	// Notes go to the agent and onto the receipt.
	Notes []string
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

// Object is the schema of an object with those properties and no others. Both
// arguments are JSON without the outer brackets.
func Object(properties, required string) json.RawMessage {
	return json.RawMessage(`{"type":"object","properties":{` + properties + `},"required":[` + required + `],"additionalProperties":false}`)
}
