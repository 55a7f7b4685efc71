package cli

import (
	"context"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/visible"
)

func (a *app) accountCommand() *cobra.Command {
	list := listing[api.Account]{
		short: "List the accounts", example: "albert account list",
		fetch: all(api.ListAccounts), empty: "No accounts are set up. Add one with `albert account add`.",
		header: "NAME ADDRESS LOGIN IMAP SMTP CALDAV",
		row:    func(x api.Account) []string { return []string{x.ID, x.Address, x.Auth, x.IMAP, x.SMTP, x.CalDAV} },
	}.command(a)

	remove := a.command("remove NAME", "Remove an account and its credentials; its mail stays on the server", "albert account remove work",
		func(ctx context.Context, c *client.Client, args []string) error {
			return reseal(ctx, a, c, api.RemoveAccount, api.Ref{ID: args[0]},
				"Removed "+visible.Line(args[0])+". Its password or sign-in still works at the provider until you revoke it there.")
		})
	return group("account", "Connect mail and calendar accounts", list, a.accountAddCommand(), remove)
}
