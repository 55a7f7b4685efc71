package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/terminal"
	"albert/internal/visible"
)

func (a *app) approvalsCommand() *cobra.Command {
	list := listing[api.Approval]{
		short: "List the calls that wait for your answer", example: "albert approvals list",
		fetch: all(api.ListApprovals), empty: "Nothing waits for your approval.", header: "ID EXPIRES TOOL SUMMARY",
		row: func(p api.Approval) []string { return []string{p.ID, when(p.Expires), p.Tool, brief(p.Summary)} },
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
		a.field("With --grant", card.Folder)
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
		if err = a.choose(ctx, c, card, *choice); err == nil {
			a.printf("%s %s.\n", done, card.ID)
		}
		return err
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

func (a *app) grantsCommand() *cobra.Command {
	list := listing[api.Grant]{
		short: "List the grants in force", example: "albert grants list",
		fetch: all(api.ListGrants), empty: "No grants are in force.", header: "ID CONVERSATION EXPIRES ACCESS TO",
		row: func(g api.Grant) []string {
			return []string{g.ID, g.Conversation, when(g.Expires), grantAccess(g), g.Folder + g.Destination}
		},
	}.command(a)

	var request api.FolderGrant
	add := a.command("add FOLDER", "Open one more folder to one conversation, for an hour",
		"albert grants add ~/Downloads --write --conversation k3f7q2m5x6ab",
		func(ctx context.Context, c *client.Client, args []string) (err error) {
			if request.Folder, err = filepath.Abs(args[0]); err != nil {
				return err
			}
			target := resumption{id: request.Conversation, latest: request.Conversation == ""}
			if request.Conversation, err = target.find(ctx, c); err != nil {
				return err
			}
			grant, err := client.Call(ctx, c, api.GrantFolder, request)
			if err == nil {
				a.printf("Grant %s: conversation %s may %s %s until %s.\n",
					grant.ID, grant.Conversation, grantAccess(grant), visible.Line(grant.Folder), when(grant.Expires))
			}
			return err
		})
	add.Flags().StringVar(&request.Conversation, "conversation", "", "the conversation's `ID` (default: the latest)")
	add.Flags().BoolVar(&request.Write, "write", false, "also allow changes")
	revoke := a.command("revoke ID", "End a grant", "albert grants revoke k3f7q2m5x6ab", a.onRef(api.RevokeGrant, "Revoked"))
	return group("grants", "Lend a folder to one conversation", list, add, revoke)
}

func grantAccess(grant api.Grant) string {
	if grant.Write && grant.Tool == "" {
		return "write"
	}
	return cmp.Or(grant.Tool, "read")
}

func (a *app) alertsCommand() *cobra.Command {
	list := listing[api.Alert]{
		short: "List the alerts that you have not dismissed", example: "albert alerts list",
		fetch: all(api.ListAlerts), empty: "There are no alerts.", header: "ID TIME KIND TEXT",
		row: func(alert api.Alert) []string { return []string{alert.ID, when(alert.Time), alert.Kind, alert.Text} },
	}.command(a)
	dismiss := a.command("dismiss ID", "Dismiss an alert for good", "albert alerts dismiss k3f7q2m5x6ab",
		a.onRef(api.DismissAlert, "Dismissed"))
	return group("alerts", "See what Albert wants you to know", list, dismiss)
}
