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
		case slices.ContainsFunc(names, func(name string) bool { return name == "TEXT" || name == "PROMPT" || name == "CONTACT" }):
			return misuse(cmd, errors.New("too many arguments; put quotes around a text that has spaces"))
		}
		return misuse(cmd, errors.New("too many arguments")) // not shown: one may be a secret
	}
}

func unknownCommand(cmd *cobra.Command, name string) error {
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(name); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean `%s %s`?", name, cmd.CommandPath(), near[0])
	}
	return misuse(cmd, fmt.Errorf("unknown command %q", name))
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

// listing is a list command: a table, or with --json an array.
type listing[T any] struct {
	short, example string
	fetch          func(context.Context, *client.Client) ([]T, error)
	// batches replaces fetch for a list that is too long to hold.
	batches func(ctx context.Context, c *client.Client, show func([]T) error) error
	// empty is said in place of a table without rows.
	empty  string
	header string
	row    func(T) []string
}

func (l listing[T]) command(a *app) *cobra.Command {
	var asJSON bool
	cmd := a.command("list", l.short, l.example, func(ctx context.Context, c *client.Client, _ []string) error {
		p := &listPrinter[T]{listing: l, app: a, asJSON: asJSON}
		if err := l.each(ctx, c, p.print); err != nil {
			return err
		}
		p.end()
		return nil
	})
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (l listing[T]) each(ctx context.Context, c *client.Client, show func([]T) error) error {
	if l.batches != nil {
		return l.batches(ctx, c, show)
	}
	items, err := l.fetch(ctx, c)
	if err != nil {
		return err
	}
	return show(items)
}

// listPrinter prints batches as one table or one array.
type listPrinter[T any] struct {
	listing[T]
	app           *app
	asJSON, begun bool
}

func (p *listPrinter[T]) print(items []T) error {
	if len(items) == 0 {
		return nil
	}
	header, opening := p.header, "["
	if p.begun {
		header, opening = "", ","
	}
	if p.begun = true; !p.asJSON {
		table(p.app, header, items, p.row)
		return nil
	}
	array, err := terminalJSON(items)
	if err == nil {
		_, err = fmt.Fprintf(p.app.out, "%s%s", opening, array[len("["):len(array)-len("\n]\n")])
	}
	return err
}

func (p *listPrinter[T]) end() {
	switch {
	case p.asJSON && p.begun:
		p.app.printf("\n]\n")
	case p.asJSON:
		p.app.printf("[]\n")
	case !p.begun:
		p.app.printf("%s\n", p.empty)
	}
}

// all fetches a listing that takes no query.
func all[T any](route api.Route[api.None, []T]) func(context.Context, *client.Client) ([]T, error) {
	return func(ctx context.Context, c *client.Client) ([]T, error) {
		return client.Call(ctx, c, route, api.None{})
	}
}

func jsonFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON")
}
