package dispatch

import (
	"context"
	"fmt"
	"strings"

	"albert/api"
	"albert/internal/approval"
	"albert/internal/gate"
	"albert/internal/model"
	"albert/internal/tool"
	"albert/internal/visible"
	"albert/internal/workspace"
)

// call is a request on its way down the path.
type call struct {
	turn    *Turn
	request Request
	tool    *tool.Registered
	// view and action are what the arguments meant when last described.
	view   *workspace.View
	action tool.Action
	// stale says that files may have changed since then.
	stale bool
	// labels are those under which decision was made.
	labels   gate.Labels
	decision gate.Decision
	// line is the call's line of the receipt, and text what the agent is told.
	line   api.Call
	text   string
	images []model.Image
	frozen tool.Frozen
	// shown is the last card that the owner was given.
	shown api.Approval
	// later are the calls that follow in its step.
	later []*call
	// question is its card, if that has gone up and its answer is not taken yet.
	question *approval.Question
	// refusal is a no that was taken ahead of its turn, which a restart must not lose.
	refusal *approval.Item
	// granted are the destinations that need no question.
	granted []gate.Destination
	// unjudged says that the judge was unreachable, and ran that an effect has left the machine.
	unjudged, ran bool
	// recorded says that this attempt has its first audit entry.
	recorded bool
	// reviewed shows the owner a change set that the gate would let through.
	reviewed bool
}

const maxReasonChars = 600

func clipReason(reason string) string { return visible.Clip(reason, maxReasonChars) }

func (c *call) ended() bool {
	return c.line.Outcome != api.Running && c.line.Outcome != api.Waiting
}

// rule sets the decision, and ends the call unless that is ask or allow.
func (c *call) rule(decision gate.Decision) {
	decision = decision.On(c.turn.Channel)
	c.decision = decision
	c.line.Verdict, c.line.Rule = decision.Verdict.String(), decision.Rule
	if decision.Verdict != gate.Allow && decision.Verdict != gate.Ask {
		c.refuse(decision.Reason, decision.Remedy)
	}
}

func (c *call) deny(decision gate.Decision) {
	decision.Verdict = gate.Deny
	c.rule(decision)
}

// refuse ends the call as denied under the rule that stands.
func (c *call) refuse(reason, remedy string) {
	c.end(api.Denied, reason, strings.TrimSpace(fmt.Sprintf("Denied by the rule %q: %s %s", c.line.Rule, reason, remedy)))
	c.line.Remedy = remedy
}

// refuseAsAnswered ends a call to whose card the owner said no, even if it would no longer ask.
func (c *call) refuseAsAnswered(card api.Approval) {
	c.line.Verdict, c.line.Rule, c.unjudged = gate.Ask.String(), card.Rule, false
	c.refuse(saidNo, "")
}

func (c *call) fail(reason string) { c.end(api.Failed, reason, "Failed: "+reason) }

func (c *call) end(outcome api.Outcome, reason, text string) {
	c.line.Outcome, c.line.Reason = outcome, clipReason(reason)
	c.text = visible.Clip(text, c.turn.MaxResult)
}

func (c *call) gateCall(effects gate.Effects) gate.Call {
	return gate.Call{
		Tool: c.tool.Name, Effects: effects, Channel: c.turn.Channel, Labels: c.labels,
		Granted: c.granted, Answered: c.action.Answered, Permit: c.turn.Permit,
	}
}

// endsJob stops a job's run at a call that would have to wait, for the owner or
// for the judge: nothing of a run happens after it has been reported.
func (c *call) endsJob() error {
	if c.decision.Unasked || c.unjudged && c.turn.Channel == gate.Job {
		return &Stop{Reason: fmt.Sprintf("The run ended at a call of %s. %s", c.line.Tool, c.line.Reason)}
	}
	return nil
}

// again is the request by which the call can take the path once more.
func (c *call) again() Request {
	return Request{ID: c.request.ID, Tool: c.tool.Name, Arguments: string(c.line.Arguments), Again: true}
}

// freeze has the action take its copies.
func (c *call) freeze(ctx context.Context) {
	if c.frozen = (tool.Frozen{}); c.action.Freeze == nil {
		return
	}
	var err error
	if c.frozen, err = c.action.Freeze(ctx); err != nil {
		c.fail(err.Error())
	}
}
