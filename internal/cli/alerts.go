package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/wording"
)

func (a *app) alertsCommand() *cobra.Command {
	list := listing[api.Alert]{
		short: "List the alerts that you have not dismissed", example: "albert alerts list",
		fetch: all(api.ListAlerts), empty: "There are no alerts.", header: "ID TIME KIND TEXT",
		row: func(alert api.Alert) []string {
			return []string{alert.ID, when(alert.Time), alert.Kind, headline(alert)}
		},
	}.command(a)
	show := view(a, "show ID", "Print a whole alert, such as the result of a job", "albert alerts show k3f7q2m5x6ab", findAlert, a.showAlert)
	dismiss := a.command("dismiss ID", "Dismiss an alert for good", "albert alerts dismiss k3f7q2m5x6ab",
		a.onRef(api.DismissAlert, "Dismissed"))
	return group("alerts", "See what Albert wants you to know", list, show, dismiss)
}

// headline gives an alert's first line, and the way to any others.
func headline(alert api.Alert) string {
	first, rest, more := strings.Cut(strings.TrimSpace(alert.Text), "\n")
	if !more {
		return first
	}
	return fmt.Sprintf("%s [%s: albert alerts show %s]", first, wording.Plural(strings.Count(rest, "\n")+1, "more line"), alert.ID)
}

func findAlert(ctx context.Context, c *client.Client, args []string) (api.Alert, error) {
	alerts, err := client.Call(ctx, c, api.ListAlerts, api.None{})
	if err != nil {
		return api.Alert{}, err
	}
	for _, alert := range alerts {
		if alert.ID == args[0] {
			return alert, nil
		}
	}
	return api.Alert{}, fmt.Errorf("there is no alert %q; `albert alerts list` shows them", args[0])
}

func (a *app) showAlert(alert api.Alert) {
	a.field("Time", when(alert.Time))
	a.field("Kind", alert.Kind)
	a.field("Conversation", alert.Conversation)
	a.quote(alert.Text)
}
