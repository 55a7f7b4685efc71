package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/visible"
)

const whatsAppTerms = `Before you add WhatsApp:
- Since 15 January 2026 Meta's terms allow general AI assistants only where the law obliges
  it (in October 2026: the EEA, Brazil and Türkiye). Whether a personal one counts is not
  settled, and Meta may close the account.
- WhatsApp delivers only for 24 hours after your last message. Albert holds reminders and
  reports until you write again.
- Meta may charge for each reply, and can read it.
`

func (a *app) channelCommand() *cobra.Command {
	list := listing[api.Channel]{
		short: "List the messengers, and who is paired", example: "albert channel list",
		fetch: all(api.ListChannels), empty: "No messenger is set up. Add one with `albert channel add telegram`.",
		header: "CHANNEL ACCOUNT PAIRED UNSENT STATE", row: channelRow,
	}.command(a)
	pair := a.command("pair MESSENGER", "Print a code that pairs your phone", "albert channel pair telegram", a.pairChannel)
	remove := a.command("remove MESSENGER", "Unpair a messenger, and remove it with its secrets", "albert channel remove telegram",
		func(ctx context.Context, c *client.Client, args []string) error {
			return reseal(ctx, a, c, api.RemoveChannel, api.Ref{ID: args[0]},
				"Removed "+visible.Line(args[0])+". Its token still works until you revoke it at the messenger.")
		})
	return group("channel", "Talk to Albert in Telegram or WhatsApp", list, a.channelAddCommand(), pair, remove)
}

func channelRow(c api.Channel) []string {
	paired, state := "nobody", "running"
	if c.Owner != "" {
		paired = fmt.Sprintf("%s %q", c.Owner, c.OwnerName)
	}
	switch {
	case !c.Running:
		state = "stopped; run `albert serve`"
	case c.Problem != "":
		state = c.Problem
	case c.Pairing:
		state = "waiting for the code"
	}
	return []string{string(c.Settings.Messenger), c.Account, paired, strconv.Itoa(c.Unsent), state}
}

func (a *app) channelAddCommand() *cobra.Command {
	var given api.NewChannel
	cmd := plainCommand("add MESSENGER", "Add telegram or whatsapp; the secrets go to the prompt or standard input",
		"albert channel add telegram\nalbert channel add telegram --webhook https://albert.example.com/telegram --listen 127.0.0.1:8787\n"+
			"albert channel add whatsapp --phone-id 1234567890 --listen 127.0.0.1:8788",
		func(ctx context.Context, args []string) error {
			given.Settings.Messenger = api.Messenger(strings.ToLower(args[0]))
			if err := a.askForChannel(&given); err != nil {
				return err
			}
			return a.connected(ctx, func(c *client.Client) error { return a.addChannel(ctx, c, given) })
		})
	flags := cmd.Flags()
	flags.StringVar(&given.Settings.Server, "server", "", "the `URL` of the messenger's API, if not the usual one")
	flags.StringVar(&given.Settings.Listen, "listen", "", "take webhooks at this `IP:PORT`, in plain HTTP, behind your TLS proxy")
	flags.StringVar(&given.Settings.Webhook, "webhook", "", "Telegram: the public `URL` that leads to --listen; without it Albert polls")
	flags.StringVar(&given.Settings.PhoneID, "phone-id", "", "WhatsApp: the phone number `ID` from Meta's dashboard")
	flags.BoolVar(&given.AcceptTerms, "accept-terms", false, "WhatsApp: do not ask about its terms and its 24-hour window")
	return cmd
}

func (a *app) askForChannel(given *api.NewChannel) (err error) {
	switch given.Settings.Messenger {
	case api.Telegram:
		given.Token, err = a.secretValue("the bot's token from @BotFather")
		return err
	case api.WhatsApp:
		return a.askForWhatsApp(given)
	}
	return errors.New("the messenger must be telegram or whatsapp")
}

func (a *app) askForWhatsApp(given *api.NewChannel) (err error) {
	if given.Settings.PhoneID == "" || given.Settings.Listen == "" {
		return errors.New("WhatsApp needs --phone-id and --listen; see `albert channel add --help`")
	}
	a.warnf("%s", whatsAppTerms)
	if !given.AcceptTerms && a.interactive() {
		if given.AcceptTerms, err = a.confirm("Add WhatsApp all the same?"); err != nil {
			return err
		}
	}
	if !given.AcceptTerms {
		return errors.New("nothing was saved; to go on, add --accept-terms")
	}
	if given.Token, err = a.secretValue("the access token"); err != nil {
		return err
	}
	if a.interactive() {
		given.AppSecret, err = a.secretValue("the app secret")
		return err
	}
	words := strings.Fields(given.Token)
	if len(words) != 2 {
		return errors.New("standard input must hold two lines: the access token, then the app secret")
	}
	given.Token, given.AppSecret = words[0], words[1]
	return nil
}

func (a *app) addChannel(ctx context.Context, c *client.Client, given api.NewChannel) error {
	var added api.AddedChannel
	if err := a.restarting(ctx, c, func(ctx context.Context) (err error) {
		added, err = client.Call(ctx, c, api.AddChannel, given)
		return err
	}); err != nil {
		return err
	}
	a.printf("Saved %s as %s.\n", given.Settings.Messenger, visible.Line(added.Account))
	if added.VerifyToken != "" {
		a.printf("In Meta's dashboard, set the webhook to an https address that leads to %s, and subscribe to \"messages\".\n"+
			"Verify token, shown only now: %s\n", given.Settings.Listen, added.VerifyToken)
	}
	a.printf("It answers while `albert serve` runs, and only to the phone that you pair: albert channel pair %s\n", given.Settings.Messenger)
	return nil
}

func (a *app) pairChannel(ctx context.Context, c *client.Client, args []string) error {
	code, err := client.Call(ctx, c, api.PairChannel, api.Ref{ID: args[0]})
	if err != nil {
		return err
	}
	channels, err := client.Call(ctx, c, api.ListChannels, api.None{})
	for _, one := range channels {
		if !strings.EqualFold(string(one.Settings.Messenger), args[0]) {
			continue
		}
		a.printf("Send this to %s in a private chat, before %s:\n\n  /pair %s\n\nWhoever sends it first can use Albert as you.\n",
			visible.Line(one.Account), code.Expires.Local().Format("15:04"), code.Code)
		if !one.Running {
			a.printf("Albert is not listening yet: run `albert serve`.\n")
		}
	}
	return err
}
