package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/terminal"
)

// attachmentOnly stands in for the owner's words when there are none: piped
// text never counts as those.
const attachmentOnly = "Please respond to the attached text."

type askOptions struct {
	resumption
	wait, asJSON bool
}

func (a *app) askCommand() *cobra.Command {
	var options askOptions
	cmd := plainCommand("ask TEXT", "Run one turn, and print the reply and the receipt",
		`albert ask "Which of my notes mention the boiler?"
git diff | albert ask "Review this change"
albert ask --json --wait "Tidy the reports folder"`,
		func(ctx context.Context, args []string) error {
			return a.oneTurn(ctx, strings.Join(args, " "), options)
		})
	cmd.Long = cmd.Short + ".\nPiped input goes along as an attachment. Approvals are asked on the terminal;\n" +
		"with no terminal they are denials, unless --wait is given."
	cmd.Args = cobra.ArbitraryArgs
	options.addFlags(cmd)
	cmd.Flags().BoolVar(&options.wait, "wait", false, "with no terminal, leave approvals pending and wait for them")
	jsonFlag(cmd, &options.asJSON)
	return cmd
}

func (a *app) oneTurn(ctx context.Context, text string, options askOptions) error {
	request, err := a.turnRequest(text)
	if err != nil {
		return err
	}
	console, err := terminal.Open(a.in, a.err)
	if err == nil {
		defer console.Close()
	}
	request.Wait = options.wait || console != nil
	return a.connected(ctx, func(c *client.Client) error {
		if request.Conversation, err = options.find(ctx, c); err != nil {
			return err
		}
		return a.printTurn(ctx, &follower{app: a, client: c, console: console, warns: true}, request, options.asJSON)
	})
}

func (a *app) turnRequest(text string) (api.TurnRequest, error) {
	request := api.TurnRequest{Text: text}
	hasText := strings.TrimSpace(text) != ""
	piped, err := a.piped(hasText)
	switch {
	case err != nil:
		return request, err
	case strings.TrimSpace(piped) != "":
		request.Attachments = []api.Attachment{{Name: "standard input", Text: piped}}
		if !hasText {
			request.Text = attachmentOnly
		}
	case !hasText:
		return request, errors.New("there is nothing to ask; give the message, as in `albert ask \"Hello\"`")
	}
	return request, nil
}

func (a *app) printTurn(ctx context.Context, f *follower, request api.TurnRequest, asJSON bool) error {
	screen := terminal.NewScreen(a.out)
	if asJSON {
		screen = terminal.NewScreen(io.Discard)
	} else if f.console != nil && terminal.Is(a.out) {
		restore, err := f.console.Hold()
		if err != nil {
			return err
		}
		defer restore()
	}
	f.view = terminal.NewView(screen)
	turn, err := f.run(ctx, request)
	if !ended(turn) {
		return err
	}
	f.view.Finish(turn)
	if !terminal.CameToNothing(turn) {
		screen.Hint("Conversation: " + turn.Conversation)
	}
	if asJSON {
		turn.Calls = orEmpty(turn.Calls)
		if err := a.printJSON(turn); err != nil {
			return err
		}
	}
	if err != nil && turn.State != api.TurnReplied {
		return err
	}
	return unfinished(turn)
}
