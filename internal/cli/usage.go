package cli

import (
	"context"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/wording"
)

func (a *app) usageCommand() *cobra.Command {
	var asJSON bool
	cmd := a.command("usage", "Show token use by day, and the room that undo takes", "albert usage\nalbert usage --json",
		func(ctx context.Context, c *client.Client, _ []string) error {
			usage, err := client.Call(ctx, c, api.GetUsage, api.None{})
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(orEmpty(usage.Days))
			}
			count := wording.Count
			a.printf("Today: %s of %s tokens. Cached tokens count a tenth.\n", count(usage.Today), count(usage.Budget))
			a.printf("Undo:  %s of its quota of %s.\n", wording.Size(usage.UndoBytes), wording.Size(usage.UndoQuota))
			if len(usage.Days) > 0 {
				a.printf("\n")
				table(a, "DAY ROLE REQUESTS FRESH CACHED OUTPUT", usage.Days, func(d api.DayUsage) []string {
					return []string{d.Day, d.Role, count(d.Requests), count(d.Tokens.Input), count(d.Tokens.Cached), count(d.Tokens.Output)}
				})
			}
			return nil
		})
	jsonFlag(cmd, &asJSON)
	return cmd
}
