package calendar

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/calendar"
	"albert/internal/calendar/ical"
	"albert/internal/egress"
	"albert/internal/gate"
	"albert/internal/registry"
	"albert/internal/tool"
)

// write is one change to one event. freeze completes it, and run saves exactly that.
type write struct {
	// record is the version that is replaced, and whom the gate is told about.
	record
	options Options
	client  *calendar.Client
	// named is the calendar of a new event, if record.Calendar is not known yet.
	named string
	// deed words the change, and undo is the id that will take it back.
	deed, undo string
	// prepare sets after, once the calendar is known.
	prepare func(ctx context.Context) error
	// after is the event's new text. If it is empty, the event is deleted.
	after   string
	private bool
}

func (w *write) action() (tool.Action, error) {
	if w.Guests.Unnamed {
		return tool.Action{}, fmt.Errorf("that event has a guest with no plain mail address, or more than %d, so Albert cannot show who "+
			"would be told; the owner can change it in a calendar program", calendar.MaxGuests)
	}
	w.private = w.options.isPrivate(w.Account, w.Calendar)
	outward := w.Guests.Any() || !w.private
	effects := gate.Effects{
		Declared: true, ReadsOwnerData: true, Accounts: []string{w.Account}, Irreversible: outward, Undoable: !outward, Labels: gate.Private,
	}
	for _, guest := range w.Guests.Addresses {
		effects.Destinations = append(effects.Destinations, gate.Destination{Kind: gate.Recipient, Name: guest})
	}
	// The server stands for whoever else can read the calendar, so that a rule
	// for the guests alone does not cover them.
	if !w.private {
		effects.Destinations = append(effects.Destinations, gate.Destination{Kind: gate.Site, Name: egress.Site(w.client.Server())})
	}
	summary := w.deed + ": " + w.options.label(w.record)
	return tool.Action{Effects: effects, Summary: summary, Outbox: outward, Freeze: w.freeze, Run: w.run}, nil
}

func (w *write) freeze(ctx context.Context) (frozen tool.Frozen, err error) {
	home, err := w.findCalendar(ctx)
	if err != nil {
		return frozen, err
	}
	w.Calendar = home.URL
	if err := w.prepare(ctx); err != nil {
		return frozen, err
	}
	if !w.private {
		home.Name += ", which others may be able to read (if not: albert calendar private NAME)"
	}
	frozen.Details = []api.Detail{
		{Name: "Event", Text: w.Title}, {Name: "When", Text: w.options.when(w.Span)}, {Name: "Change", Text: w.deed}, {Name: "Calendar", Text: home.Name},
	}
	if w.Guests.Any() {
		frozen.Details = append(frozen.Details, api.Detail{Name: "The server may mail", Text: guestList(w.Guests)})
	}
	// The rest follows from the arguments, which a card covers already.
	frozen.Digest, err = registry.Hash([]string{w.Calendar, w.ETag, w.Before})
	return frozen, err
}

func (w *write) findCalendar(ctx context.Context) (home calendar.Calendar, err error) {
	calendars, err := w.client.Calendars(ctx)
	calendars = slices.DeleteFunc(calendars, func(c calendar.Calendar) bool {
		switch {
		case w.Calendar != "":
			return c.URL != w.Calendar
		case w.named != "":
			return !strings.EqualFold(c.Name, w.named)
		}
		return c.ReadOnly
	})
	switch {
	case err != nil:
		return home, err
	case len(calendars) == 0 && w.Calendar+w.named == "":
		return home, errors.New("the account has no calendar to write to; the owner can make one in a calendar program")
	case len(calendars) == 0:
		return home, errors.New("there is no such calendar to write to; list_events names those that there are")
	case len(calendars) > 1:
		return home, errors.New("there are several calendars; give one in calendar, as list_events names it")
	case calendars[0].ReadOnly:
		return home, errors.New("that calendar is read-only")
	case calendars[0].Shared && w.private:
		return home, errors.New("that calendar is marked private, but its server now says that it is shared; the owner can run `albert calendar shared NAME`")
	}
	return calendars[0], nil
}

// checkGuests holds the text that the server has to what the gate was told.
func (w *write) checkGuests(people ical.People) error {
	if now := w.client.GuestsOf(people); now.Unnamed || now.Attended != w.Guests.Attended || !slices.Equal(now.Addresses, w.Guests.Addresses) {
		return calendar.ErrChanged
	}
	return nil
}

func (w *write) run(ctx context.Context) (tool.Result, error) {
	back := w.record
	back.ETag = ""
	// Once the event is deleted, this is its only copy.
	if w.after == "" && !w.Guests.Any() {
		if err := w.options.DB.Durably(func(tx *sql.Tx) error { return w.options.insert(tx, map[string]record{w.undo: back}) }); err != nil {
			return tool.Result{}, err
		}
	}
	etag, err := w.client.Write(ctx, w.Version, w.after)
	switch {
	case errors.Is(err, calendar.ErrUnconfirmed):
		return tool.Result{}, fmt.Errorf("%w; %w", err, tool.ErrUnknown)
	case err != nil:
		return tool.Result{}, err
	case w.Guests.Any():
		return tool.Result{Text: "Done: " + w.deed + ". A server that sends invitations tells the guests. Its old ids are void."}, nil
	}
	if w.after != "" {
		if err := w.keepWayBack(ctx, back, etag); err != nil {
			return tool.Result{Text: fmt.Sprintf("Done: %s. It has no undo id: %v", w.deed, err)}, nil
		}
	}
	return tool.Result{
		Text:  fmt.Sprintf("Done: %s. Its old ids are void. The undo id is %s", w.deed, w.undo),
		Notes: []string{"To take it back, ask Albert to undo " + w.undo + "."},
	}, nil
}

func (w *write) keepWayBack(ctx context.Context, back record, etag string) error {
	// A server that rewrites what it is given returns no ETag.
	if back.ETag = etag; etag == "" {
		now, err := w.client.Current(ctx, w.Version)
		if err != nil || now.ETag == "" {
			return errors.New("the server did not say which version it saved")
		}
		back.ETag = now.ETag
	}
	return w.options.keep(map[string]record{w.undo: back})
}
