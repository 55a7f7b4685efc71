package cli

import (
	"context"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
)

func (a *app) calendarCommand() *cobra.Command {
	list := listing[api.Calendar]{
		short: "List the calendars", example: "albert calendar list",
		fetch: all(api.ListCalendars), empty: "There are no calendars. Give a CalDAV URL to `albert account add`; if you have, make a calendar in a calendar program.",
		header: "NAME CHANGES URL",
		row:    func(c api.Calendar) []string { return []string{c.Name, calendarChanges(c), c.URL} },
	}.command(a)
	mark := func(private bool, done string) action {
		return func(ctx context.Context, c *client.Client, args []string) error {
			return reseal(ctx, a, c, api.MarkCalendar, api.CalendarMark{Name: args[0], Private: private}, done)
		}
	}
	return group("calendar", "Say which calendars only you can read", list,
		a.command("private NAME", "Let the agent change its guestless events without asking", "albert calendar private home/Personal",
			mark(true, "New events go there by default, and those with no guests need no yes. If you ever share it, run `albert calendar shared`.")),
		a.command("shared NAME", "Have every change to it ask", "albert calendar shared home/Family",
			mark(false, "Every change to it now asks.")))
}

func calendarChanges(c api.Calendar) string {
	switch {
	case c.ReadOnly:
		return "none (read-only)"
	case c.Shared:
		return "ask (shared)"
	case c.Private:
		return "ask only with guests (private)"
	}
	return "ask"
}
