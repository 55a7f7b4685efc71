package dispatch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"albert/api"
	"albert/internal/approval"
	"albert/internal/constitution"
	"albert/internal/gate"
	"albert/internal/judge"
	"albert/internal/layer"
)

const saidNo = "The owner said no."

// card draws the question from what the call will really do.
func (d *Dispatcher) card(c *call) api.Approval {
	effects := c.action.Effects
	card := api.Approval{
		Conversation: c.turn.Conversation, Turn: c.turn.ID, Call: c.line.ID,
		Tool: c.tool.Name, Arguments: c.line.Arguments, Summary: c.line.Summary, Tier: c.line.Tier,
		Rule: c.decision.Rule, Reason: c.decision.Reason,
		Reads: names(effects.Reads), Writes: names(effects.Writes), Credentials: effects.Credentials,
		Flags: judge.Flags(c.line.Arguments), Labels: c.turn.Labels.Raise(c.labels).Names(), Folder: d.grantable(c),
		Content: c.frozen.Digest, Schedules: effects.Schedules,
		Grantable: c.decision.Rule == "destination" && len(effects.Credentials) == 0,
	}
	if c.action.Outbox {
		card.Kind = api.OutboxCard
	}
	for _, destination := range effects.Destinations {
		card.Destinations = append(card.Destinations, destination.Name)
	}
	for _, detail := range c.frozen.Details {
		card.Details = append(card.Details, api.Detail{Name: d.Scrub(detail.Name), Text: d.Scrub(detail.Text)})
	}
	if card.Grantable && !slices.ContainsFunc(effects.Destinations, noRuleNames) {
		card.Always = constitution.DraftRule(card.Tool, card.Destinations)
	}
	return card
}

// noRuleNames is true of a recipient such as a user name, which a rule would read as a site.
func noRuleNames(destination gate.Destination) bool {
	address, err := gate.ParseAddress(destination.Name)
	return err != nil || address.Kind() != destination.Kind
}

func names(paths []layer.Path) []string {
	var list []string
	for _, path := range paths {
		list = append(list, path.Name)
	}
	return list
}

// grantable gives the folder of a call's one undeclared read, if it may be granted.
func (d *Dispatcher) grantable(c *call) string {
	reads := c.action.Effects.Reads
	if len(reads) != 1 || reads[0].Layer != layer.Undeclared {
		return ""
	}
	folder := reads[0].Name
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	if d.Grants.Check(folder) != nil {
		return ""
	}
	return folder
}

// grant gives what the card offered, if the owner chose that.
func (d *Dispatcher) grant(c *call, answer api.Answer) (err error) {
	card := c.shown
	if answer.Grant && card.Folder != "" {
		_, err = d.Grants.AddFolder(api.FolderGrant{Conversation: card.Conversation, Folder: card.Folder})
	}
	if answer.Grant && card.Grantable {
		for _, destination := range card.Destinations {
			err = errors.Join(err, d.Grants.AddDestination(card.Conversation, destination, c.gateCall(c.action.Effects)))
		}
	}
	return err
}

// askOwner puts a card to the owner. With no error and no yes, the call has
// ended: it is denied, or held in the outbox.
func (d *Dispatcher) askOwner(ctx context.Context, c *call, card api.Approval) (api.Answer, error) {
	if !c.turn.OwnerPresent {
		c.refuse(c.decision.Reason+" It needs the owner's yes, and no one was there to ask.",
			"Run it from a terminal, or with `albert ask --wait`.")
		return api.Answer{}, nil
	}
	card = approval.Issue(card)
	if c.question != nil && !approval.StillFits(c.question.Card(), card) {
		if err := d.takeDown(c); err != nil || c.ended() {
			return api.Answer{}, err
		}
	}
	c.shown, c.line.Outcome, c.line.Approved = card, api.Waiting, false
	if card.Kind == api.OutboxCard && c.request.Given == nil && c.hold(card) {
		return api.Answer{}, nil
	}
	answer, err := d.await(ctx, c, card)
	switch {
	case errors.Is(err, approval.ErrClosed):
		return api.Answer{}, &Parked{Card: c.shown}
	case errors.Is(err, approval.ErrExpired):
		c.refuse("The owner did not answer in time.", "Ask for it again.")
	case err != nil:
		return api.Answer{}, err
	case answer.Approve:
		c.line.Outcome, c.line.Approved = api.Running, true
	default:
		c.refuse(saidNo, "")
	}
	return answer, d.recordAnswer(c, answer)
}

func (d *Dispatcher) await(ctx context.Context, c *call, card api.Approval) (api.Answer, error) {
	if given := c.request.Given; given != nil && given.fits(card) {
		c.request.Given, c.shown.ID = &Given{}, given.Card.ID // used up
		answer := given.Answer
		answer.Arguments = nil // validate has applied them
		return answer, nil
	}
	if c.question != nil {
		expired := c.question.Expired()
		switch answer, err := c.wait(ctx); {
		case answer.Approve && expired: // as is the rest of its review, which asks anew with it
			if err := d.takeDown(c.later...); err != nil {
				return api.Answer{}, err
			}
		case errors.Is(err, approval.ErrSettled): // the grant did not cover it, or it would not be asking
		default:
			return answer, err
		}
	}
	if err := d.record(c, kindApproval); err != nil {
		return api.Answer{}, err
	}
	if err := d.post(ctx, c, card); err != nil {
		return api.Answer{}, err
	}
	return c.wait(ctx)
}

// wait uses up the call's question.
func (c *call) wait(ctx context.Context) (api.Answer, error) {
	question := c.question
	c.question, c.shown = nil, question.Card()
	return question.Wait(ctx)
}

// hold ends a call by putting it in the outbox, if the turn has one.
func (c *call) hold(card api.Approval) bool {
	switch err := c.turn.Host.Hold(c.again(), card); {
	case errors.Is(err, ErrNoOutbox):
		return false
	case err != nil:
		c.fail(err.Error())
	default:
		c.end(api.Held, "", "It has not run yet: it is waiting in the outbox, which the owner reviews when you end the turn. Do not repeat it.")
	}
	return true
}

func (g *Given) edits() bool {
	return g.Card.Kind == api.OutboxCard && g.Answer.Approve && len(g.Answer.Arguments) > 0
}

// fits reports whether the answer is for this card. An edit is the owner's own
// text, so it needs only to reach no further than was shown.
func (g *Given) fits(card api.Approval) bool {
	shown := g.Card
	if shown.ID == "" || shown.Call != card.Call {
		return false
	}
	if !g.edits() {
		return approval.Same(shown, card)
	}
	return shown.Content == card.Content && shown.Rule == card.Rule && slices.Equal(shown.Destinations, card.Destinations) &&
		slices.Equal(shown.Reads, card.Reads) && slices.Equal(shown.Writes, card.Writes) && slices.Equal(shown.Credentials, card.Credentials)
}
