package orchestrator

import (
	"net/http"
	"slices"
	"time"

	"albert/internal/calendar"
	"albert/internal/registry"
	"albert/internal/server"
	calendartool "albert/internal/tool/calendar"
)

func calendarTools(c *core) (part feature, err error) {
	var clients []*calendar.Client
	for _, a := range c.accounts() {
		if a.CalDAV != "" {
			clients = append(clients, calendar.NewClient(a))
		}
	}
	// The marks of an account that was removed count for nothing.
	private := slices.DeleteFunc(slices.Clone(c.registry.Calendars), func(p registry.PrivateCalendar) bool {
		return !slices.ContainsFunc(clients, func(client *calendar.Client) bool { return client.Name == p.Account })
	})
	part.routes = func(s *server.Server, mux *http.ServeMux) { s.ServeCalendars(mux, clients, private) }
	if len(clients) == 0 {
		return part, nil
	}
	zone, err := c.zone()
	if err != nil {
		zone = time.Local // it has no name, which a calendar can do without
	}
	answers, err := c.reader()
	part.tools = calendartool.Tools(calendartool.Options{Clients: clients, Private: private, Reader: answers, Zone: zone, DB: c.db})
	return part, err
}
