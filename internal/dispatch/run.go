package dispatch

import (
	"context"
	"errors"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/alert"
	"albert/internal/change"
	"albert/internal/gate"
	"albert/internal/tool"
	"albert/internal/wording"
)

// maxFilesShown bounds the paths that a line of the receipt lists.
const maxFilesShown = 50

// run runs a call that was allowed or approved, and lands what it wrote.
func (d *Dispatcher) run(ctx context.Context, c *call) error {
	this := Request{Tool: c.tool.Name, Arguments: string(c.line.Arguments)}
	if !c.line.Approved && slices.Contains(c.turn.unknown, this) {
		c.fail("this very call may have taken effect already, so it was not run again; tell the owner")
		return nil
	}
	if c.action.Recheck != nil {
		if err := c.action.Recheck(ctx); err != nil {
			c.fail(err.Error())
			return context.Cause(ctx)
		}
	}
	if err := d.record(c, kindRun); err != nil {
		return err
	}
	// A contained call has no effect before apply, which syncs for itself.
	if !c.action.Contained {
		if err := d.Audit.Sync(); err != nil {
			return err
		}
	}
	result, err := c.action.Run(ctx)
	if result.Release != nil {
		defer result.Release()
	}
	c.turn.Labels, c.ran = c.turn.Labels.Raise(c.action.Effects.Labels), !c.action.Contained
	if ctx.Err() != nil && (err != nil || c.action.Contained) {
		c.fail(wording.Because("It was cut short", context.Cause(ctx).Error()))
		if !c.action.Contained {
			c.line.Outcome = api.Unknown
		}
		return context.Cause(ctx)
	}
	if errors.Is(err, tool.ErrUnknown) {
		c.turn.unknown = append(c.turn.unknown, this)
		reason := d.Scrub(err.Error())
		c.end(api.Unknown, reason, reason+". Do not repeat it; tell the owner.")
		return nil
	}
	if err != nil {
		result = tool.Result{Text: "Failed: " + err.Error(), Failed: true, Withheld: result.Withheld}
	}

	output, exposed := d.Screen(c.turn.Conversation, c.view, c.action.Effects.Reads, result.Text)
	if result.Withheld {
		output, err = d.share(ctx, c, output)
	} else {
		c.images, err = result.Images, nil // a failed run is in result by now
	}
	for _, note := range result.Notes {
		c.line.Notes = append(c.line.Notes, d.Scrub(note))
	}
	if err == nil {
		err = d.apply(ctx, c, result.Changes)
	}
	c.finish(output, result.Failed)
	switch {
	case err != nil:
		return err
	case result.Concern != "":
		return d.reportConcern(c, result.Concern)
	default:
		return exposed
	}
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

const ranAnyway = "The call itself ran, and what it sent has gone; only its changes to files were not kept."

// finish sets the outcome of a call that ran, and what the agent is told.
func (c *call) finish(output string, failed bool) {
	// A file tool's output only announces its change, which may not have landed.
	announced := len(c.action.Effects.Writes) > 0 && !failed
	if c.line.Outcome == api.Unknown {
		return
	}
	if c.ended() {
		if c.ran {
			c.line.Notes = append(c.line.Notes, ranAnyway)
			c.text += "\n" + ranAnyway
		}
		if !announced {
			c.text += "\nIts changes to files were not kept. Its output:\n" + output
		}
		return
	}
	if announced && c.line.Proposal != "" && c.line.Changed == 0 {
		output = ""
	}
	c.text = strings.TrimPrefix(strings.Join(append([]string{output}, c.line.Notes...), "\n"), "\n")
	switch {
	case failed:
		c.line.Outcome, c.line.Reason = api.Failed, lastLine(output)
	case c.line.Proposal != "":
		c.line.Outcome = api.Proposed
	default:
		c.line.Outcome = api.Done
	}
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return clipReason(strings.TrimPrefix(text[strings.LastIndexByte(text, '\n')+1:], "Failed: "))
}

func (d *Dispatcher) reportConcern(c *call, concern string) error {
	reason := "The agent reports a concern, in its own words: " + clipReason(concern)
	if _, err := d.Alerts.Raise(alert.Concern, c.line.ID, c.turn.Conversation, reason); err != nil {
		return err
	}
	return &Stop{Reason: reason}
}

// ShownFiles gives the first of some changed files, as the API lists them.
func ShownFiles(files []change.File) []api.File {
	shown := []api.File{}
	for _, file := range files[:min(len(files), maxFilesShown)] {
		shown = append(shown, api.File(file))
	}
	return shown
}
