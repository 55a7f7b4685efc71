package server

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/calendar"
	"albert/internal/registry"
)

// calendarDesk serves the routes by which the owner says which calendars are private.
type calendarDesk struct {
	*Server
	clients []*calendar.Client
	private []registry.PrivateCalendar
}

// ServeCalendars adds the routes that list calendars and mark them.
func (s *Server) ServeCalendars(mux *http.ServeMux, clients []*calendar.Client, private []registry.PrivateCalendar) {
	d := &calendarDesk{s, clients, private}
	Handle(mux, api.ListCalendars, d.list)
	Handle(mux, api.MarkCalendar, d.mark)
}

func (d *calendarDesk) list(ctx context.Context, _ api.None) ([]api.Calendar, error) {
	shown := []api.Calendar{}
	for _, client := range d.clients {
		calendars, err := client.Calendars(ctx)
		if err != nil {
			return nil, api.Invalid("%v", err)
		}
		for _, one := range calendars {
			private := slices.ContainsFunc(d.private, func(p registry.PrivateCalendar) bool { return p.Account == client.Name && p.URL == one.URL })
			shown = append(shown, api.Calendar{Name: one.Name, URL: one.URL, ReadOnly: one.ReadOnly, Private: private, Shared: one.Shared})
		}
	}
	return shown, nil
}

func (d *calendarDesk) mark(ctx context.Context, mark api.CalendarMark) (api.None, error) {
	// Taking a mark back needs no server, since the calendar may have gone.
	kept := slices.DeleteFunc(slices.Clone(d.private), func(p registry.PrivateCalendar) bool { return namesCalendar(mark.Name, p.Name) })
	if !mark.Private && len(kept) < len(d.private) {
		return api.None{}, d.save("marked a calendar as shared", kept)
	}
	calendars, err := d.list(ctx, api.None{})
	if err != nil {
		return api.None{}, err
	}
	found, err := pickCalendar(calendars, mark.Name)
	if err != nil {
		return api.None{}, err
	}
	kept = slices.DeleteFunc(kept, func(p registry.PrivateCalendar) bool { return p.URL == found.URL })
	switch {
	case !mark.Private:
		return api.None{}, d.save("marked a calendar as shared", kept)
	case found.Shared || found.ReadOnly:
		return api.None{}, api.Conflict("the server says that %s is shared or read-only, so it cannot be marked private", found.Name)
	}
	account, _, _ := strings.Cut(found.Name, "/")
	return api.None{}, d.save("marked a calendar as private", slices.Insert(kept, 0, registry.PrivateCalendar{Account: account, Name: found.Name, URL: found.URL}))
}

// namesCalendar reports whether typed is a calendar's name, with or without its account.
func namesCalendar(typed, name string) bool {
	_, title, _ := strings.Cut(name, "/")
	return strings.EqualFold(typed, name) || !strings.Contains(typed, "/") && strings.EqualFold(typed, title)
}

func pickCalendar(calendars []api.Calendar, typed string) (api.Calendar, error) {
	calendars = slices.DeleteFunc(calendars, func(c api.Calendar) bool { return !namesCalendar(typed, c.Name) })
	switch {
	case len(calendars) == 0:
		return api.Calendar{}, api.NotFound("there is no calendar %q; see `albert calendar list`", typed)
	case len(calendars) > 1 && !strings.Contains(typed, "/"):
		return api.Calendar{}, api.Invalid("several calendars are called %q; give a whole name from `albert calendar list`", typed)
	}
	return calendars[0], nil
}

func (d *calendarDesk) save(summary string, private []registry.PrivateCalendar) error {
	return d.editRegistry(summary, func(file *registry.File) error {
		file.Calendars = private
		return nil
	})
}
