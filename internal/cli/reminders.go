package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/terminal"
)

func (a *app) remindersCommand() *cobra.Command {
	list := listing[api.Reminder]{
		short: "List the reminders that have yet to fire", example: "albert reminders list", fetch: all(api.ListReminders),
		empty: "No reminder is waiting.", header: "ID\tDUE\tCHANNEL\tTEXT",
		row: func(r api.Reminder) []string {
			return []string{r.ID, r.Due.Format("Mon 2006-01-02 15:04 -07:00"), r.Channel, brief(r.Text)}
		},
	}.command(a)
	return group("reminders", "See and cancel reminders", list,
		a.command("cancel ID", "Cancel a reminder", "albert reminders cancel ID", a.onRef(api.CancelReminder, "Cancelled")))
}

// firedReminders gives each reminder that fires after a time, until ctx ends.
func (a *app) firedReminders(ctx context.Context, after time.Time) <-chan terminal.Remark {
	remarks := make(chan terminal.Remark)
	go func() {
		c := client.Admin(a.home) // the chat's own would start an orchestrator
		for ctx.Err() == nil {
			fired, err := client.Call(ctx, c, api.AwaitReminders, api.FiredAfter{After: after})
			if err != nil {
				time.Sleep(time.Second) // it is among the alerts in any case
			}
			for _, reminder := range fired {
				select {
				case remarks <- terminal.Remark{Label: "Reminder", Text: reminder.Text}:
					after = reminder.Fired
				case <-ctx.Done():
				}
			}
		}
	}()
	return remarks
}
