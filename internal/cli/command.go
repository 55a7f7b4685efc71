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
	"albert/internal/visible"
)

// misuse adds the way to a command's help to a mistake on its command line.
func misuse(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

// exactly requires the named arguments. A name in brackets may be left out.
func exactly(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		for i, name := range names {
			if i < len(args) && args[i] == "" {
				return misuse(cmd, fmt.Errorf("%s is empty", strings.Trim(name, "[]")))
			}
			if i >= len(args) && name[0] != '[' {
				return misuse(cmd, fmt.Errorf("%s is missing", name))
			}
		}
		switch {
		case len(args) <= len(names):
			return nil
		case cmd.HasSubCommands():
			return unknownCommand(cmd, args[0])
		case slices.ContainsFunc(names, func(name string) bool { return name == "TEXT" || name == "PROMPT" || name == "CONTACT" }),
			cmd.Flags().Changed("cron"), cmd.Flags().Changed("prompt"):
			return misuse(cmd, errors.New("too many arguments; put quotes around a text that has spaces"))
		}
		return misuse(cmd, errors.New("too many arguments")) // not shown: one may be a secret
	}
}

func unknownCommand(cmd *cobra.Command, name string) error {
	if meant := commonGuesses()[cmd.Name()+" "+name]; meant != "" {
		return fmt.Errorf("unknown command %q; did you mean `albert %s`?", name, meant)
	}
	if !cmd.HasParent() && strings.Contains(name, " ") {
		return errors.New("that is no command; to send it as a message, put `albert ask` before it")
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(name); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean `%s %s`?", name, cmd.CommandPath(), near[0])
	}
	return misuse(cmd, fmt.Errorf("unknown command %q", name))
}

// commonGuesses gives the command for words that people try, where spelling would not find it.
func commonGuesses() map[string]string {
	return map[string]string{
		"albert setup": "init", "albert rules": "constitution", "albert schedule": "jobs", "albert cron": "jobs",
		"albert telegram": "channel", "albert whatsapp": "channel", "albert web": "open", "albert log": "audit",
		"albert logs": "audit", "albert history": "conversations", "mail add": "account add", "calendar add": "account add",
	}
}

// group gathers subcommands. Given none, it runs the first.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	first := commands[0]
	cmd := &cobra.Command{Use: name, Short: short, Args: exactly(), RunE: first.RunE}
	cmd.Flags().AddFlagSet(first.Flags())
	var examples []string
	for _, command := range commands {
		example, _, _ := strings.Cut(command.Example, "\n")
		examples = append(examples, example)
	}
	cmd.Example = strings.Join(examples, "\n")
	cmd.AddCommand(commands...)
	return cmd
}

// action is the work of a command that needs the orchestrator.
type action func(ctx context.Context, c *client.Client, args []string) error

// plainCommand makes a command whose arguments are those that use names.
func plainCommand(use, short, example string, run func(ctx context.Context, args []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: "  " + strings.ReplaceAll(example, "\n", "\n  "),
		Args: exactly(strings.Fields(use)[1:]...),
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
	}
}

// command is plainCommand with an orchestrator.
func (a *app) command(use, short, example string, run action) *cobra.Command {
	return plainCommand(use, short, example, func(ctx context.Context, args []string) error {
		return a.connected(ctx, func(c *client.Client) error { return run(ctx, c, args) })
	})
}

func (a *app) connected(ctx context.Context, run func(*client.Client) error) error {
	c, release, err := a.connect(ctx)
	if err != nil {
		return err
	}
	defer release()
	return run(c)
}

// onRef is the action that calls a route on the id given, and says what was done.
func (a *app) onRef(route api.Route[api.Ref, api.None], done string) action {
	return func(ctx context.Context, c *client.Client, args []string) error {
		_, err := client.Call(ctx, c, route, api.Ref{ID: args[0]})
		if err == nil {
			a.printf("%s %s.\n", done, visible.Line(args[0]))
		}
		return err
	}
}

// showDiff is the action that prints the diff of the id given.
func (a *app) showDiff(route api.Route[api.Ref, api.Diff]) action {
	return func(ctx context.Context, c *client.Client, args []string) error {
		diff, err := client.Call(ctx, c, route, api.Ref{ID: args[0]})
		if err == nil {
			terminal.NewScreen(a.out).Diff(diff.Text)
		}
		return err
	}
}
