package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
)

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
