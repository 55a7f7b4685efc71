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
			err := a.restarting(ctx, c, func(ctx context.Context) error {
				_, err := client.Call(ctx, c, api.RemoveAccount, api.Ref{ID: args[0]})
				return err
			})
			if err == nil {
				a.printf("Removed %s. Its password or sign-in still works at the provider until you revoke it there.\n", visible.Line(args[0]))
			}
			return err
		})
	return group("account", "Connect mail and calendar accounts", list, a.accountAddCommand(), remove)
}
