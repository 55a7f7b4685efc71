package cli

import (
	"context"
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

	yes, no := api.Answer{Approve: true}, api.Answer{}
	approve := a.command("approve ID", "Let a waiting call run, once", "albert approvals approve k3f7q2m5x6ab", a.answer(&yes, "Approved"))
	approve.Flags().BoolVar(&yes.Grant, "grant", false, "also let the conversation read the card's folder, for an hour")
	deny := a.command("deny ID", "Refuse a waiting call", "albert approvals deny k3f7q2m5x6ab", a.answer(&no, "Denied"))
	return group("approvals", "Answer the calls that wait for you", list, show, approve, deny)
}

func (a *app) showApproval(ctx context.Context, c *client.Client, args []string) error {
	approvals, err := client.Call(ctx, c, api.ListApprovals, api.None{})
	if err != nil {
		return err
	}
	at := slices.IndexFunc(approvals, func(p api.Approval) bool { return p.ID == args[0] })
	if at < 0 {
		return fmt.Errorf("no approval %q is waiting; see `albert approvals list`", args[0])
	}
	terminal.NewScreen(a.out).Card(approvals[at])
	a.field("With --grant", approvals[at].Folder)
	return nil
}

func (a *app) answer(answer *api.Answer, done string) action {
	return func(ctx context.Context, c *client.Client, args []string) error {
		answer.ID = args[0]
		_, err := client.Call(ctx, c, api.AnswerApproval, *answer)
		if err == nil {
			a.printf("%s %s.\n", done, answer.ID)
		}
		return err
	}
}

func (a *app) grantsCommand() *cobra.Command {
	list := listing[api.Grant]{
		short: "List the grants in force", example: "albert grants list",
		fetch: all(api.ListGrants), empty: "No grants are in force.", header: "ID CONVERSATION EXPIRES ACCESS FOLDER",
		row: func(g api.Grant) []string {
			return []string{g.ID, g.Conversation, when(g.Expires), grantAccess(g), g.Folder}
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
	if grant.Write {
		return "write"
	}
	return "read"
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
