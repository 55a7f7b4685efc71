package dispatch

import (
	"context"
	"errors"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/alert"
	"albert/internal/tool"
	"albert/internal/wording"
)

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
	c.turn.read = c.turn.read.Raise(c.action.Effects.Labels)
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
