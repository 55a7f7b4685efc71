package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"albert/api"
	"albert/internal/alert"
	"albert/internal/change"
	"albert/internal/gate"
	"albert/internal/tool"
	"albert/internal/visible"
	"albert/internal/wording"
)

// Land takes a change set that no tool made down the end of the path: the gate,
// the owner, apply and record. An owner who is present is always asked. Rules
// and the audit log know it by name, as they would a tool.
func (d *Dispatcher) Land(ctx context.Context, turn *Turn, name, summary string, set change.Set) (api.Call, error) {
	summary = visible.Clip(d.Scrub(summary), maxSummaryChars)
	arguments, _ := json.Marshal(map[string]string{"command": summary})
	c := &call{
		turn: turn, tool: &tool.Registered{Tool: tool.Tool{Name: name}}, view: d.Files.View(),
		labels: turn.Labels, reviewed: turn.OwnerPresent,
		line: api.Call{ID: turn.ID, Tool: name, Arguments: arguments, Summary: summary, Tier: 2, Outcome: api.Running},
	}
	err := d.apply(ctx, c, set)
	c.finish("", false)
	err = cmp.Or(err, d.record(c, kindResult))
	return c.line, err
}

// apply passes a change set through the gate and lands it. If the set does not
// land, the call ends as denied or failed.
func (d *Dispatcher) apply(ctx context.Context, c *call, set change.Set) error {
	if len(set.Changes) == 0 {
		return nil
	}
	if since := c.request.Since; !since.IsZero() {
		set.Since = since
	}
	plan, err := d.Journal.Plan(c.view, change.Origin{Conversation: c.turn.Conversation, Turn: c.turn.ID}, set)
	if err != nil {
		c.reject(err)
		return nil
	}
	c.line.Notes = append(c.line.Notes, plan.Notes...)
	if plan.Empty() {
		return nil
	}
	if err := d.clear(ctx, c, plan); err != nil || c.ended() {
		return c.abandon(err)
	}
	if err := errors.Join(d.record(c, kindChange), d.Audit.Sync()); err != nil {
		return c.abandon(err)
	}
	applied, err := d.Journal.Apply(plan)
	if err != nil {
		c.reject(err)
		return d.AlertToLeftovers()
	}
	c.line.Files, c.line.Groups, c.line.Changed = ShownFiles(applied.Files), GroupedFiles(applied.Files), len(applied.Files)
	if applied.Proposal != nil {
		c.line.Proposal = applied.Proposal.ID
	}
	return d.AlertToLeftovers()
}

// AlertToLeftovers tells the owner of files that the journal could not tidy.
func (d *Dispatcher) AlertToLeftovers() (err error) {
	for _, warning := range d.Journal.Warnings() {
		_, unraised := d.Alerts.Raise(alert.Files, warning, "", warning)
		err = errors.Join(err, unraised)
	}
	return err
}

// clear has the gate, and if it asks the owner, decide on a change set.
func (d *Dispatcher) clear(ctx context.Context, c *call, plan *change.Plan) error {
	effects := gate.Effects{Declared: true, Undoable: true, Writes: plan.Writes, Deletes: plan.Deletes, Irreversible: plan.TooLarge}
	decision := d.Policy.Decide(c.gateCall(effects))
	if plan.TooLarge {
		// No standing rule gives up undo: that loss was not in view when it was written.
		decision = decision.Tighten(gate.Decision{Verdict: gate.Ask, Rule: "irreversible", Reason: "It cannot be undone."})
		decision.Reason += " " + plan.Loss
	}
	if c.reviewed {
		decision = decision.Tighten(gate.Decision{Verdict: gate.Ask, Rule: "jail-review", Reason: "These changes land only if you say yes."})
	}
	// A yes to the call answers the rule that asked, but never covers a loss.
	answered := c.line.Approved && decision.Rule == c.decision.Rule && len(plan.Deletes) == 0 && !plan.TooLarge
	if decision.Verdict == gate.Allow || decision.Verdict == gate.Ask && answered {
		return nil
	}
	if c.rule(decision); c.ended() {
		return nil
	}
	card := d.card(c)
	card.Kind, card.Reads, card.Folder, card.Content = "", nil, "", plan.Digest()
	card.Writes, card.Deletes, card.Diff = names(plan.Writes), names(plan.Deletes), d.Scrub(plan.Diff())
	if c.reviewed {
		for _, note := range plan.Notes {
			card.Details = append(card.Details, api.Detail{Name: "with a yes", Text: note})
		}
	}
	_, err := d.askOwner(ctx, c, card)
	return err
}

// abandon ends a call whose change set was cut off by err, if there is one.
func (c *call) abandon(err error) error {
	if _, parked := errors.AsType[*Parked](err); parked && c.ran {
		// Parking would run it a second time.
		err = &Stop{Reason: "Albert was restarted."}
	}
	if err != nil && !c.ended() {
		c.refuse(wording.Because("The turn ended first", err.Error()), "")
	}
	return err
}

func (c *call) reject(err error) {
	if errors.Is(err, change.ErrRefused) {
		c.deny(gate.Decision{Rule: "protected-path", Reason: err.Error(), Remedy: "Make that change yourself if you want it."})
		return
	}
	if c.fail(err.Error()); errors.Is(err, change.ErrPartial) {
		c.line.Outcome = api.Unknown
	}
}
