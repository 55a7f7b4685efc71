package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
)

func (a *app) mailCommand() *cobra.Command {
	list := listing[api.MailIntake]{
		short: "Show how each account's senders are checked, and whose mail starts a conversation", example: "albert mail list",
		fetch: all(api.ListMailIntakes), empty: "No mail account is set up. Add one with `albert account add`.", header: "ACCOUNT SERVER ADMITTED",
		row: func(x api.MailIntake) []string {
			if x.TrustedContacts {
				x.Senders = append(x.Senders, "trusted contacts")
			}
			return []string{x.Account, cmp.Or(x.Server, "none"), cmp.Or(strings.Join(x.Senders, ", "), "nobody")}
		},
	}.command(a)
	log := listing[api.MailArrival]{
		short: "Show what became of mail in the name of an admitted sender", example: "albert mail log",
		fetch: all(api.ListMailArrivals), empty: "No mail has come in the name of an admitted sender.", header: "RECEIVED FROM SUBJECT STATE REASON",
		row: func(x api.MailArrival) []string {
			return []string{when(x.Received), x.Sender, brief(x.Subject), string(x.State), x.Reason}
		},
	}.command(a)
	log.Use = "log"
	verify := a.command("verify ACCOUNT SERVER", "Name the server whose Authentication-Results count, or none", "albert mail verify home mx.example.com",
		func(ctx context.Context, c *client.Client, args []string) error {
			return a.editIntake(ctx, c, args[0], "Saved.", func(intake *api.MailIntake) {
				if intake.Server = args[1]; args[1] == noServer {
					intake.Server = ""
				}
			})
		})
	unwatch := a.command("unwatch ACCOUNT", "Turn the watcher off for an account", "albert mail unwatch home", func(ctx context.Context, c *client.Client, args []string) error {
		return a.editIntake(ctx, c, args[0], "No mail of this account starts a conversation now.", func(intake *api.MailIntake) {
			intake.Senders, intake.TrustedContacts = nil, false
		})
	})
	check := a.command("check", "Run the watcher now; its reports go to your phone or to `albert alerts`", "albert mail check",
		func(ctx context.Context, c *client.Client, _ []string) error {
			_, err := client.Call(ctx, c, api.CheckMail, api.None{})
			if err == nil {
				a.printf("Checked. `albert mail log` shows what came.\n")
			}
			return err
		})
	return group("mail", "Check senders, and let mail start conversations", list, verify, a.mailWatchCommand(), unwatch, check, log)
}

func (a *app) mailWatchCommand() *cobra.Command {
	var given api.MailIntake
	cmd := a.command("watch ACCOUNT", "Say whose new mail starts a conversation that only reads; this replaces the earlier list",
		"albert mail watch home --server mx.example.com --from ada@example.org --trusted-contacts",
		func(ctx context.Context, c *client.Client, args []string) error {
			if len(given.Senders) == 0 && !given.TrustedContacts {
				return errors.New("that would admit nobody; give --from with an address of your own, or --trusted-contacts")
			}
			return a.editIntake(ctx, c, args[0], "From now on, their mail starts a conversation while `albert serve` runs.", func(intake *api.MailIntake) {
				intake.Server, intake.Senders, intake.TrustedContacts = cmp.Or(given.Server, intake.Server), given.Senders, given.TrustedContacts
			})
		})
	cmd.Flags().StringVar(&given.Server, "server", "", "the server whose Authentication-Results count")
	cmd.Flags().StringSliceVar(&given.Senders, "from", nil, "admit an address of your own; repeat for more")
	cmd.Flags().BoolVar(&given.TrustedContacts, "trusted-contacts", false, `admit the contacts whose trust is "trusted"`)
	return cmd
}

func (a *app) editIntake(ctx context.Context, c *client.Client, account, done string, edit func(*api.MailIntake)) error {
	intakes, err := client.Call(ctx, c, api.ListMailIntakes, api.None{})
	at := slices.IndexFunc(intakes, func(intake api.MailIntake) bool { return intake.Account == account })
	if at < 0 {
		return cmp.Or(err, fmt.Errorf("there is no mail account %q; see `albert account list`", account))
	}
	edit(&intakes[at])
	return reseal(ctx, a, c, api.SetMailIntake, intakes[at], done)
}
