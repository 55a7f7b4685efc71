package calendar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"albert/internal/calendar"
	"albert/internal/calendar/ical"
	"albert/internal/tool"
)

const (
	atOnce       = 4
	listPatience = time.Minute
	maxListBytes = 64 << 20
)

type listArguments struct{ From, To string }

func (o Options) describeList(scope tool.Scope, arguments listArguments) (tool.Action, error) {
	within, badRange := o.parseRange(arguments.From, arguments.To)
	o, err := o.allowedIn(scope)
	if err := cmp.Or(badRange, err); err != nil {
		return tool.Action{}, err
	}
	var accounts []string
	for _, client := range o.Clients {
		accounts = append(accounts, client.Name)
	}
	return tool.Action{
		Effects: reading(accounts...), Summary: o.when(within), Contained: true,
		Run: func(ctx context.Context) (tool.Result, error) {
			text, err := o.list(ctx, within, scope.MaxResult)
			return tool.Result{Text: text}, err
		},
	}, nil
}

// shelf is one calendar, with what it holds for a range.
type shelf struct {
	calendar.Calendar
	client  *calendar.Client
	objects []calendar.Object
	err     error
}

// gather reads what it can: one broken calendar does not hide the others.
func (o Options) gather(ctx context.Context, within ical.Span) (shelves []*shelf, failures []error) {
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	var group errgroup.Group
	var held budget
	group.SetLimit(atOnce)
	for _, client := range o.Clients {
		calendars, err := client.Calendars(ctx)
		if err != nil {
			failures = append(failures, err)
		}
		for _, one := range calendars {
			s := &shelf{Calendar: one, client: client}
			shelves = append(shelves, s)
			group.Go(func() error {
				s.objects, s.err = held.admit(client.Objects(ctx, s.URL, within))
				return nil
			})
		}
	}
	_ = group.Wait() // each shelf has its own error
	for _, s := range shelves {
		if s.err != nil {
			failures = append(failures, fmt.Errorf("%q: %w", s.Name, s.err))
		}
	}
	return slices.DeleteFunc(shelves, func(s *shelf) bool { return s.err != nil }), failures
}

// budget counts the bytes that one listing holds.
type budget struct{ atomic.Int64 }

func (b *budget) admit(objects []calendar.Object, err error) ([]calendar.Object, error) {
	for _, object := range objects {
		if b.Add(int64(len(object.Text))) > maxListBytes {
			return nil, fmt.Errorf("the events come to more than %d MB; ask for a shorter range", maxListBytes>>20)
		}
	}
	return objects, err
}

func (o Options) list(ctx context.Context, within ical.Span, room int) (string, error) {
	shelves, failures := o.gather(ctx, within)
	if len(shelves) == 0 && len(failures) > 0 {
		return "", errors.Join(failures...)
	}
	var objects []calendar.Object
	var homes []*shelf
	for _, s := range shelves {
		objects, homes = append(objects, s.objects...), append(homes, slices.Repeat([]*shelf{s}, len(s.objects))...)
	}
	listing, err := calendar.Expand(ctx, objects, within, o.Zone)
	if err != nil {
		return "", err
	}
	const noteRoom = 256
	var text strings.Builder
	text.WriteString(o.heading(shelves, failures, listing.Problems))
	records := map[string]record{}
	for i, one := range listing.Occurrences {
		home := homes[one.Source]
		r := record{Account: home.client.Name, Version: objects[one.Source].Version, Occurrence: one, Guests: home.client.GuestsOf(listing.People[one.Source])}
		r.Zone = o.Zone.String()
		r.Source = 0 // an id does not depend on what else was listed
		id := idOf(eventID, r)
		row := o.rowOf(id, r, home.Name)
		if i > 0 && room > 0 && text.Len()+len(row)+noteRoom > room || listing.More && i == len(listing.Occurrences)-1 {
			fmt.Fprintf(&text, "There is more: list again from %s\n", one.Start.In(o.Zone).Format(minuteLayout+" -07:00"))
			break
		}
		records[id] = r
		text.WriteString(row)
	}
	if len(records) == 0 {
		text.WriteString("No events in " + o.when(within) + ".\n")
	}
	return text.String(), o.keep(records)
}

func (o Options) heading(shelves []*shelf, failures []error, problems []string) string {
	var names []string
	for _, s := range shelves {
		name := fmt.Sprintf("%q", s.Name)
		if s.ReadOnly {
			name += " (read-only)"
		} else if o.isPrivate(s.client.Name, s.URL) {
			name += " (private)"
		}
		names = append(names, name)
	}
	text := "Calendars: " + cmp.Or(strings.Join(names, ", "), "none") + "\n"
	for _, failure := range failures {
		text += fmt.Sprintf("INCOMPLETE: %v\n", failure)
	}
	if len(problems) > 0 {
		text += fmt.Sprintf("INCOMPLETE: events that could not be read: %d. Of the first: %s.\n", len(problems), problems[0])
	}
	return text
}

func (o Options) rowOf(id string, r record, calendarName string) string {
	row := fmt.Sprintf("%s %s %q", id, o.when(r.Span), r.Title)
	if r.Place != "" {
		row += fmt.Sprintf(" at %q", r.Place)
	}
	row += fmt.Sprintf(" in %q", calendarName)
	if r.Repeats {
		row += ", repeats"
	}
	if r.Guests.Any() {
		row += ", has guests"
	}
	if r.Described {
		row += ", has a description"
	}
	return row + "\n"
}
