package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/terminal"
)

func (a *app) approvalsCommand() *cobra.Command {
	list := listing[api.Approval]{
		short: "List the calls that wait for your answer", example: "albert approvals list",
		fetch: all(api.ListApprovals), empty: "Nothing waits for your approval.", header: "ID EXPIRES TOOL SUMMARY",
		row: func(p api.Approval) []string { return []string{p.ID, when(p.Expires), p.Tool, cardSummary(p)} },
	}.command(a)
	show := a.command("show ID", "Print a waiting call's whole card", "albert approvals show k3f7q2m5x6ab", a.showApproval)

	yes := terminal.Choice{Answer: api.Answer{Approve: true}}
	approve := a.command("approve ID", "Let a waiting call run, once", "albert approvals approve k3f7q2m5x6ab", a.answer(&yes, "Approved"))
	approve.Flags().BoolVar(&yes.Grant, "grant", false, "also grant the card's folder or destination to the conversation, for an hour")
	approve.Flags().BoolVar(&yes.Always, "always", false, "also draft a rule for the card's destination")
	edit := a.command("edit ID", "Edit an item of the outbox, then approve it", "albert approvals edit k3f7q2m5x6ab", a.answer(&terminal.Choice{Edit: true}, "Approved"))
	deny := a.command("deny ID", "Refuse a waiting call", "albert approvals deny k3f7q2m5x6ab", a.answer(&terminal.Choice{}, "Denied"))
	return group("approvals", "Answer the calls that wait for you", list, show, approve, edit, deny)
}

// cardSummary tells apart the cards that one call can have, and numbers those of a review.
func cardSummary(card api.Approval) string {
	lead := card.Place()
	if card.Kind == api.ShareCard {
		lead = "share the answer"
	}
	if lead == "" {
		return brief(card.Summary)
	}
	return lead + ": " + brief(card.Summary)
}

// grantOf names what --grant would open.
func grantOf(card api.Approval) string {
	if card.Folder == "" && card.Grantable {
		return strings.Join(card.Destinations, ", ")
	}
	return card.Folder
}

func findCard(ctx context.Context, c *client.Client, id string) (api.Approval, error) {
	approvals, err := client.Call(ctx, c, api.ListApprovals, api.None{})
	if err != nil {
		return api.Approval{}, err
	}
	at := slices.IndexFunc(approvals, func(p api.Approval) bool { return p.ID == id })
	if at < 0 {
		return api.Approval{}, fmt.Errorf("no approval %q is waiting; see `albert approvals list`", id)
	}
	return approvals[at], nil
}

func (a *app) showApproval(ctx context.Context, c *client.Client, args []string) error {
	card, err := findCard(ctx, c, args[0])
	if err == nil {
		terminal.NewScreen(a.out).Card(card)
		a.field("With --grant", grantOf(card))
	}
	return err
}

func (a *app) answer(choice *terminal.Choice, done string) action {
	return func(ctx context.Context, c *client.Client, args []string) error {
		card, err := findCard(ctx, c, args[0])
		if err != nil {
			return err
		}
		choice.ID = card.ID
		if err = a.choose(ctx, c, card, *choice); err != nil {
			return err
		}
		a.printf("%s %s.\n", done, card.ID)
		if choice.Grant {
			a.field("Grant", grantOf(card))
		}
		return nil
	}
}

// choose carries out what the owner chose on a card.
func (a *app) choose(ctx context.Context, c *client.Client, card api.Approval, choice terminal.Choice) error {
	switch {
	case choice.Edit && card.Kind != api.OutboxCard:
		return errors.New("only an item of the outbox can be edited; approve or deny this one")
	case choice.Grant && card.Folder == "" && !card.Grantable, choice.Always && card.Always == "":
		return errors.New("this card has no folder or destination that could be allowed for longer; approve it once, or deny it")
	case choice.Edit:
		return a.editAndApprove(ctx, c, card)
	}
	_, err := client.Call(ctx, c, api.AnswerApproval, choice.Answer)
	if err == nil && choice.Always {
		err = a.draftAlways(ctx, c, card)
	}
	return err
}
