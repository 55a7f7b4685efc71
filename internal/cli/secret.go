package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
)

func (a *app) secretCommand() *cobra.Command {
	list := listing[api.Secret]{
		short: "List the names of the secrets", example: "albert secret list",
		fetch: all(api.ListSecrets), empty: "No secrets are stored.", header: "NAME HOSTS",
		row: func(s api.Secret) []string { return []string{s.ID, strings.Join(s.Hosts, ", ")} },
	}.command(a)

	var hosts []string
	set := plainCommand("set NAME", "Store a secret, from a hidden prompt or standard input",
		"albert secret set model-api-key\nalbert secret set API_TOKEN --host api.example.com < token.txt",
		func(ctx context.Context, args []string) error {
			value, err := a.secretValue(args[0])
			if err != nil {
				return err
			}
			return a.connected(ctx, func(c *client.Client) error {
				_, err := client.Call(ctx, c, api.SetSecret, api.NewSecret{Name: args[0], Value: value, Hosts: hosts})
				if err == nil {
					a.printf("Stored %s.\n", args[0])
				}
				return err
			})
		})
	set.Flags().StringArrayVar(&hosts, "host", nil, "a `HOST` that may receive it; repeat for more")
	remove := a.command("remove NAME", "Remove a secret", "albert secret remove API_TOKEN", a.onRef(api.RemoveSecret, "Removed"))
	return group("secret", "Keep keys where no model can read them", list, set, remove)
}

func (a *app) secretValue(name string) (string, error) {
	var value string
	if a.interactive() {
		typed, err := a.askSecret("Value of " + name)
		if err != nil {
			return "", err
		}
		value = typed.Reveal()
	} else {
		var err error
		if value, err = readText(a.in); err != nil {
			return "", fmt.Errorf("standard input was not stored: %w", err)
		}
	}
	if value = strings.TrimSpace(value); value == "" {
		return "", errors.New("the value is empty, so nothing was stored; type it at the prompt, or pipe it in")
	}
	return value, nil
}
