package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"albert/api"
	"albert/internal/alert"
	"albert/internal/gate"
	"albert/internal/judge"
	"albert/internal/tool"
	"albert/internal/visible"
)

const (
	maxNameChars    = 80
	maxSummaryChars = 300
	maxBrokenChars  = 2000
)

// validate normalises the arguments once. Every later step sees these bytes.
func (d *Dispatcher) validate(turn *Turn, request Request) *call {
	var notes []string
	if given := request.Given; given != nil && given.edits() {
		request.Arguments, request.Again = string(given.Answer.Arguments), false
		notes = []string{"The owner edited it before approving it."}
	}
	c := &call{turn: turn, request: request, tool: d.Tools.Find(request.Tool), question: request.Question}
	c.line = api.Call{ID: request.ID, Tool: visible.Clip(request.Tool, maxNameChars), Outcome: api.Running, Notes: notes}
	arguments, err := tool.Normalise(request.Arguments)
	// Only now, with its escapes undone, would a secret show.
	if scrubbed := d.Scrub(string(arguments)); scrubbed != string(arguments) {
		arguments, err = tool.Normalise(scrubbed)
	}
	if err != nil {
		arguments, _ = json.Marshal(visible.Clip(d.Scrub(request.Arguments), maxBrokenChars))
	}
	c.line.Arguments = arguments
	switch {
	case c.tool == nil:
		c.line.Tier = 3
		c.deny(gate.Decision{Rule: "unknown-tool", Reason: fmt.Sprintf("There is no tool named %q.", c.line.Tool), Remedy: "Only the tools on offer can be used."})
	case request.Unfit != "":
		c.fail(request.Unfit)
	case err != nil:
		c.fail(err.Error())
	default:
		if err := c.tool.Check(arguments); err != nil {
			c.fail(err.Error())
		}
	}
	return c
}

// describe asks the tool what the call would do now.
func (d *Dispatcher) describe(c *call) (err error) {
	c.view = d.Files.View(d.Grants.Folders(c.turn.Conversation)...)
	c.action, err = c.tool.Describe(d.scope(c), c.line.Arguments)
	c.granted = append(d.Grants.Destinations(c.turn.Conversation, c.gateCall(c.action.Effects)), c.action.Granted...)
	c.stale = false
	return err
}

func (d *Dispatcher) scope(c *call) tool.Scope {
	turn, name, labels := c.turn, c.tool.Name, c.labels
	return tool.Scope{
		Conversation: turn.Conversation, Turn: turn.ID, Channel: turn.Channel, Labels: labels,
		Files: c.view, Permit: turn.Permit, MaxResult: turn.MaxResult, OwnerSaid: turn.Host.OwnerSaid,
		Gate: func(effects gate.Effects, granted ...gate.Destination) gate.Decision {
			return d.Policy.Decide(gate.Call{Tool: name, Effects: effects, Channel: turn.Channel, Labels: labels, Granted: granted, Permit: turn.Permit})
		},
	}
}

// refresh describes a call anew, and reports whether the gate would be given the
// same. If not, the call is left as it was, and must be decided again.
func (d *Dispatcher) refresh(c *call) (same bool) {
	now := *c
	now.labels = c.labels.Raise(c.turn.read)
	if d.describe(&now) != nil {
		return false
	}
	before, after := c.gateCall(c.action.Effects), now.gateCall(now.action.Effects)
	if c.question != nil && d.Policy.Decide(after).Verdict == gate.Ask {
		before.Granted = after.Granted // a grant that leaves it asking is no reason for another card
	}
	if !reflect.DeepEqual(before, after) {
		return false
	}
	now.line.Summary = visible.Clip(now.action.Summary, maxSummaryChars)
	*c = now
	return true
}

// changed refreshes a copy, so that the call itself keeps what its card showed.
func (d *Dispatcher) changed(c call) bool { return !d.refresh(&c) }

// putToGate describes a call and sets the gate's decision.
func (d *Dispatcher) putToGate(c *call, labels gate.Labels) {
	c.labels, c.line.Approved = labels, false
	if err := d.describe(c); err != nil {
		c.fail(err.Error())
		return
	}
	c.turn.Labels = c.turn.Labels.Raise(c.action.Learned)
	c.line.Summary = visible.Clip(c.action.Summary, maxSummaryChars)
	c.rule(d.Policy.Decide(c.gateCall(c.action.Effects)))
	c.line.Tier = int(c.decision.Tier)
}

// decide gives each call a verdict, with one question to the judge for them all.
// An error means that none of them may run.
func (d *Dispatcher) decide(ctx context.Context, calls ...*call) error {
	var judged []*call
	var questions []judge.Question
	var pending gate.Labels // what the calls before this one will have read
	for _, c := range calls {
		if !c.ended() {
			d.putToGate(c, c.turn.Labels.Raise(pending).Raise(c.labels))
		}
		if given := c.request.Given; !c.ended() && given != nil && given.Card.ID != "" && !given.Answer.Approve {
			c.refuseAsAnswered(given.Card)
		}
		if !c.ended() && c.turn.Host.Queued(c.tool.Name, c.line.Arguments) {
			c.deny(gate.Decision{Rule: "already-queued", Reason: "The same call is already waiting for the judge.", Remedy: "It runs once when the judge is back."})
		}
		if c.ended() {
			continue
		}
		pending = pending.Raise(c.action.Effects.Labels)
		if c.line.Tier > 0 {
			judged = append(judged, c)
			questions = append(questions, judge.Question{
				Tool: c.tool.Name, ToolHash: c.tool.Hash, Arguments: c.line.Arguments, Schema: c.tool.Schema,
				Channel: c.turn.Channel, Labels: c.labels, Effects: c.action.Effects, Kin: c.tool.Kin,
			})
		}
	}
	if len(judged) == 0 || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	turn := judged[0].turn
	if turn.Judging != nil {
		turn.Judging()
	}
	answers := d.Judge.Decide(ctx, turn.Conversation, turn.ID, questions)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for i, c := range judged {
		c.rule(c.decision.Tighten(answers[i].Decision))
	}
	return d.handleFaults(judged, answers)
}

// handleFaults acts on the judge's failures. Their calls are denied already.
func (d *Dispatcher) handleFaults(calls []*call, answers []judge.Answer) error {
	for i, answer := range answers {
		if answer.Fault == judge.Halt {
			return d.halt(calls[i].turn, answer)
		}
	}
	for i, c := range calls {
		var err error
		switch answers[i].Fault {
		case judge.Unreachable:
			c.unjudged = true
		case judge.WrongModel:
			text := c.decision.Reason + " " + c.decision.Remedy
			_, err = d.Alerts.Raise(alert.Judge, c.turn.Conversation, c.turn.Conversation, text)
		default:
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// halt ends the conversation, whether or not the evidence can be kept.
func (d *Dispatcher) halt(turn *Turn, answer judge.Answer) error {
	reason := "The judge kept giving malformed answers, which may be an attack, so this conversation has ended."
	if id, err := d.Quarantine(*answer.Evidence); err != nil {
		reason += fmt.Sprintf(" The evidence could not be kept: %v.", err)
	} else {
		reason += fmt.Sprintf(" `albert-forensics show %s` gives the evidence.", id)
	}
	if _, err := d.Alerts.Raise(alert.Halt, turn.Conversation, turn.Conversation, reason); err != nil {
		reason += fmt.Sprintf(" The alert could not be kept: %v.", err)
	}
	return &Stop{Reason: reason, Halt: true}
}
