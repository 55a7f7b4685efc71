package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
)

func (a *app) browserCommand() *cobra.Command {
	show := view(a, "show", "Show whether the browser is on", "albert browser show", the(api.GetBrowser), func(browser api.Browser) {
		if browser.Program == "" {
			a.printf("The browser is off. `albert browser enable` turns it on.\n")
		} else {
			a.printf("The browser is on: %s\n", browser.Program)
		}
	})
	enable := a.command("enable [PROGRAM]", "Find Chromium, try it in the sandbox, and offer it to the agent",
		"albert browser enable\nalbert browser enable /opt/google/chrome/chrome", a.enableBrowser)
	disable := a.command("disable", "Take the browser away from the agent", "albert browser disable", func(ctx context.Context, c *client.Client, _ []string) error {
		return reseal(ctx, a, c, api.DisableBrowser, api.None{}, "The browser is off.")
	})
	return group("browser", "Let the agent read scripted pages and fill forms", show, enable, disable)
}

func (a *app) enableBrowser(ctx context.Context, c *client.Client, args []string) (err error) {
	var browser api.Browser
	if len(args) > 0 {
		if browser.Program, err = filepath.Abs(args[0]); err != nil {
			return err
		}
	}
	return reseal(ctx, a, c, api.EnableBrowser, browser, "The browser is on. The agent asks you before it fills in or clicks anything.")
}
