// Package dispatch is the one path that every call takes:
//
//	validate → describe → gate → judge → owner → run → apply → record
//
// No other package runs a tool. The path is in dispatch.go, decide.go, owner.go,
// review.go, run.go and land.go, in that order; the other files serve those.
package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"albert/api"
	"albert/internal/alert"
	"albert/internal/approval"
	"albert/internal/audit"
	"albert/internal/change"
	"albert/internal/gate"
	"albert/internal/judge"
	"albert/internal/model"
	"albert/internal/quarantine"
	"albert/internal/tool"
	"albert/internal/wording"
	"albert/internal/workspace"
)

// Judge gives a second opinion on calls: one answer for each, in order.
type Judge interface {
	Decide(ctx context.Context, conversation, turn string, questions []judge.Question) []judge.Answer
}

// Dispatcher holds the guards. Every field is required.
type Dispatcher struct {
	Tools   *tool.Registry
	Policy  *gate.Policy
	Judge   Judge
	Desk    *approval.Desk
	Grants  *approval.Grants
	Files   *workspace.Tree
	Journal *change.Journal
	Audit   *audit.Log
	Alerts  alert.Board
	// Scrub removes the stored secrets from a text.
	Scrub      func(string) string
	Quarantine func(quarantine.Evidence) (id string, err error)
}

// Turn is where calls come from.
type Turn struct {
	ID, Conversation string
	Channel          gate.Channel
	// Permit is what a job may use.
	Permit gate.Permit
	// Labels are the conversation's. Step raises them.
	Labels gate.Labels
	// OwnerPresent lets a call wait for an answer. Without it an ask is a denial.
	OwnerPresent bool
	// Shared lets the agent hear withheld answers. Step sets it on the owner's yes.
	Shared, notShared bool
	MaxResult         int
	Host              Host
	// Judging, if set, is called before each wait for the judge.
	Judging func()

	// unknown holds the calls of this turn that may or may not have taken effect.
	unknown []Request
	// read are the labels of the calls that have run in this turn.
	read gate.Labels
}

// Host is what runs a turn.
type Host interface {
	// Show gets a call's line of the receipt each time that it changes.
	Show(api.Call)
	// Ask gets a card that has been put to the owner.
	Ask(api.Approval)
	// Queue keeps a call until the judge is back; Queued finds its like.
	Queue(Request) error
	Queued(tool string, arguments json.RawMessage) bool
	// Hold keeps a call for the review at the end of the turn, or gives ErrNoOutbox.
	Hold(Request, api.Approval) error
	// OwnerSaid gives what the owner typed in the conversation.
	OwnerSaid() []string
}

// Unattended is the Host of a call outside any running turn.
type Unattended struct{}

func (Unattended) Show(api.Call)                       {}
func (Unattended) Ask(api.Approval)                    {}
func (Unattended) Queue(Request) error                 { return nil }
func (Unattended) Queued(string, json.RawMessage) bool { return false }
func (Unattended) Hold(Request, api.Approval) error    { return ErrNoOutbox }
func (Unattended) OwnerSaid() []string                 { return nil }

// ErrNoOutbox has a call ask at once.
var ErrNoOutbox = errors.New("no review will follow")

// Request is a call as a model wrote it, under an id of Albert's.
type Request struct {
	ID        string `json:"id"`
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	// Unfit, when set, is why the call must not run, whatever it says.
	Unfit string `json:"unfit,omitempty"`
	// Again marks a call whose arguments are in the audit log already.
	Again bool `json:"again,omitempty"`
	// Since is when a queued call was made. It overwrites no later edit of the owner's.
	Since time.Time `json:"since,omitzero"`
	// Given is set for a call that comes back from the outbox, or from being parked.
	Given *Given `json:"-"`
	// Question is set for a call that was shown ahead of a parked one. Step closes it.
	Question *approval.Question `json:"-"`
}

// Given is the owner's answer to a card that a call was shown with earlier.
type Given struct {
	Card   api.Approval
	Answer api.Answer
}

// Result is how a call ended: its line for the owner and its text for the agent.
type Result struct {
	Line   api.Call
	Text   string
	Images []model.Image
	// Effects are the call's as it was last described.
	Effects gate.Effects
}

// Stop is a reason to end a turn in which nothing went wrong with Albert.
type Stop struct {
	Reason string
	// Halt ends the conversation too.
	Halt bool
}

func (s *Stop) Error() string { return s.Reason }

// Parked means that Albert is stopping while a call waits for the owner. That
// call and those after it have had no effect, and can be dispatched again.
type Parked struct {
	Card api.Approval
	// Later are the cards that the calls after it were shown with.
	Later []approval.Item
}

func (*Parked) Error() string { return approval.ErrClosed.Error() }

// Step takes the calls of one model step down the path, in order. An error
// means that the turn must end. There is a result for every request, unless
// the error is *Parked, when there is one for each call before the parked one.
func (d *Dispatcher) Step(ctx context.Context, turn *Turn, requests []Request) ([]Result, error) {
	calls := make([]*call, len(requests))
	for i, request := range requests {
		calls[i] = d.validate(turn, request)
		calls[i].later = calls[i+1:]
	}
	stop := d.decide(ctx, calls...)

	results := make([]Result, 0, len(calls))
	for i, c := range calls {
		if stop == nil && !c.ended() {
			c.stale = i > 0
			stop = d.carryOut(ctx, c)
		}
		if parked, ok := errors.AsType[*Parked](stop); ok {
			parked.keepLater(c.later)
			return results, stop
		}
		stop = cmp.Or(stop, d.takeDown(c))
		if !c.ended() {
			c.deny(gate.Decision{Rule: "turn-ended", Reason: wording.Because("The turn ended first", stop.Error())})
		}
		stop = cmp.Or(stop, c.endsJob())
		var err error
		if c.unjudged && stop == nil {
			err = d.queue(c)
		} else {
			err = d.record(c, kindResult)
		}
		stop = cmp.Or(stop, err)
		results = append(results, Result{c.line, c.text, c.images, c.action.Effects})
	}
	return results, stop
}

// queue hands over a call that the judge could not be asked about. This is the
// last that the step does with it, since its retries begin at once.
func (d *Dispatcher) queue(c *call) error {
	if c.turn.Host.Queued(c.tool.Name, c.line.Arguments) {
		return d.record(c, kindResult)
	}
	c.end(api.Pending, c.decision.Reason, "This call is pending: the judge cannot be reached, so it has not run. "+
		"It is queued and runs if the judge is back within an hour. Do not repeat it.")
	err := d.record(c, kindResult)
	if err == nil {
		request := c.again()
		request.Since = change.Now()
		err = c.turn.Host.Queue(request)
	}
	if err != nil {
		c.refuse(err.Error(), "")
		_ = d.record(c, kindResult) // the first error ends the turn
	}
	return err
}

// maxRounds bounds how often a call is decided anew because its paths moved.
const maxRounds = 3

// carryOut takes a decided call to its end. It returns an error if it did not.
func (d *Dispatcher) carryOut(ctx context.Context, c *call) error {
	for range maxRounds {
		// An earlier call, or the wait for the owner, may have changed what the
		// arguments mean. Then the verdict was for another call.
		if c.stale && !d.refresh(c) {
			if err := d.decide(ctx, c); err != nil {
				return err
			}
		}
		if c.ended() || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if c.freeze(ctx); c.ended() {
			return nil
		}
		if c.decision.Verdict == gate.Allow {
			return d.runUnasked(ctx, c)
		}
		answer, err := d.askOwner(ctx, c, d.card(c))
		if err != nil || !answer.Approve {
			return err
		}
		if len(answer.Arguments) > 0 {
			// The owner edited it, which makes it another call.
			edited := c.again()
			edited.Given = &Given{c.shown, answer}
			*c = *d.validate(c.turn, edited)
		} else if !d.changed(*c) {
			if err := d.grant(c, answer); err != nil {
				return err
			}
			return d.run(ctx, c)
		}
		if err := d.decide(ctx, c); err != nil {
			return err
		}
	}
	if !c.ended() {
		c.deny(gate.Decision{Rule: "moving-target", Reason: "Its paths kept changing while it waited.", Remedy: "Ask again when the files are at rest."})
	}
	return nil
}
