package cli

import (
	"github.com/spf13/cobra"

	"albert/api"
)

func (a *app) alertsCommand() *cobra.Command {
	list := listing[api.Alert]{
		short: "List the alerts that you have not dismissed", example: "albert alerts list",
		fetch: all(api.ListAlerts), empty: "There are no alerts.", header: "ID TIME KIND TEXT",
		row: func(alert api.Alert) []string { return []string{alert.ID, when(alert.Time), alert.Kind, alert.Text} },
	}.command(a)
	dismiss := a.command("dismiss ID", "Dismiss an alert for good", "albert alerts dismiss k3f7q2m5x6ab",
		a.onRef(api.DismissAlert, "Dismissed"))
	return group("alerts", "See what Albert wants you to know", list, dismiss)
}
