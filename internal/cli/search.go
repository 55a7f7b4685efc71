package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/secret"
)

func (a *app) searchCommand() *cobra.Command {
	show := view(a, "show", "Show the search provider", "albert search show", the(api.GetSearch), func(search api.Search) {
		if search.Provider == "" {
			a.printf("No search provider is set up. See `albert search set --help`.\n")
		} else {
			a.printf("%s at %s\n", search.Provider, search.URL)
		}
	})
	set := plainCommand("set PROVIDER [URL]", "Let the agent send queries to searxng or brave, without asking",
		"albert search set searxng http://localhost:8888\nalbert search set brave < key.txt", a.setSearch)
	remove := a.command("remove", "Remove the search provider and its key", "albert search remove", func(ctx context.Context, c *client.Client, _ []string) error {
		return reseal(ctx, a, c, api.RemoveSearch, api.None{}, "Removed the search provider.")
	})
	return group("search", "Set up web search", show, set, remove)
}

func (a *app) setSearch(ctx context.Context, args []string) (err error) {
	search := api.NewSearch{Provider: api.SearchProvider(strings.ToLower(args[0]))}
	if len(args) > 1 {
		search.URL = args[1]
	}
	if search.Provider == api.Brave {
		// A key given here by mistake would be read as a host name, and saved.
		if len(args) > 1 && !strings.Contains(search.URL, "://") {
			return errors.New("the URL must start with https://; the key goes to the prompt or standard input, never on the command line")
		}
		if search.Key, err = a.secretValue(secret.SearchKey); err != nil {
			return err
		}
	}
	return a.connected(ctx, func(c *client.Client) error {
		return reseal(ctx, a, c, api.SetSearch, search, "Search is set up. The agent can send it queries without asking, and they may hold your data.")
	})
}
