package cli

import (
	"context"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
)

// view is a command that shows one thing: in words, or with --json as it is.
func view[T any](a *app, use, short, example string, fetch fetcher[T], show func(T)) *cobra.Command {
	var asJSON bool
	cmd := a.command(use, short, example, func(ctx context.Context, c *client.Client, args []string) error {
		value, err := fetch(ctx, c, args)
		switch {
		case err != nil:
			return err
		case asJSON:
			return a.printJSON(value)
		}
		show(value)
		return nil
	})
	jsonFlag(cmd, &asJSON)
	return cmd
}

type fetcher[T any] func(ctx context.Context, c *client.Client, args []string) (T, error)

// the fetches what there is only one of.
func the[T any](route api.Route[api.None, T]) fetcher[T] {
	return func(ctx context.Context, c *client.Client, _ []string) (T, error) {
		return client.Call(ctx, c, route, api.None{})
	}
}

// byID fetches what the first argument names.
func byID[T any](route api.Route[api.Ref, T]) fetcher[T] {
	return func(ctx context.Context, c *client.Client, args []string) (T, error) {
		return client.Call(ctx, c, route, api.Ref{ID: args[0]})
	}
}
