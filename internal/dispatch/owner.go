package dispatch

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"albert/api"
	"albert/internal/approval"
	"albert/internal/judge"
	"albert/internal/layer"
)

// card draws the question from what the call will really do.
func (d *Dispatcher) card(c *call) api.Approval {
	effects := c.action.Effects
	card := api.Approval{
		Conversation: c.turn.Conversation, Turn: c.turn.ID, Call: c.line.ID,
		Tool: c.tool.Name, Arguments: c.line.Arguments, Summary: c.line.Summary, Tier: c.line.Tier,
		Rule: c.decision.Rule, Reason: c.decision.Reason,
		Reads: names(effects.Reads), Writes: names(effects.Writes), Credentials: effects.Credentials,
		Flags: judge.Flags(c.line.Arguments), Labels: c.turn.Labels.Names(), Folder: d.grantable(c),
	}
	for _, destination := range effects.Destinations {
		card.Destinations = append(card.Destinations, destination.Name)
	}
	return card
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

func (d *Dispatcher) grant(c *call, answer api.Answer) error {
	if !answer.Grant || c.offered == "" {
		return nil
	}
	_, err := d.Grants.Add(api.FolderGrant{Conversation: c.turn.Conversation, Folder: c.offered})
	return err
}

// askOwner puts a card to the owner; content stands for what lies behind it.
// With no error and no yes, the call has ended as denied.
func (d *Dispatcher) askOwner(ctx context.Context, c *call, card api.Approval, content string) (api.Answer, error) {
	if !c.turn.OwnerPresent {
		c.refuse(c.decision.Reason+" It needs the owner's yes, and no one was there to ask.",
			"Run it from a terminal, or with `albert ask --wait`.")
		return api.Answer{}, nil
	}
	card, err := approval.Bind(card, content)
	if err != nil {
		return api.Answer{}, err
	}
	c.offered, c.line.Outcome, c.line.Approved = card.Folder, api.Waiting, false
	answer, err := d.await(ctx, c, card)
	switch {
	case errors.Is(err, approval.ErrClosed):
		return api.Answer{}, &Parked{card}
	case errors.Is(err, approval.ErrExpired):
		c.refuse("The owner did not answer in time.", "Ask for it again.")
	case err != nil:
		return api.Answer{}, err
	case answer.Approve:
		c.line.Outcome, c.line.Approved = api.Running, true
	default:
		c.refuse("The owner said no.", "")
	}
	return answer, d.recordAnswer(c, card, answer)
}

func (d *Dispatcher) await(ctx context.Context, c *call, card api.Approval) (api.Answer, error) {
	if given := c.request.Answer; given != nil && given.ID == card.ID {
		c.request.Answer = nil
		return *given, nil
	}
	if err := d.record(c, kindApproval); err != nil {
		return api.Answer{}, err
	}
	question := d.Desk.Post(card)
	c.turn.Host.Ask(card)
	return question.Wait(ctx)
}
