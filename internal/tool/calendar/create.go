package calendar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"albert/internal/calendar"
	"albert/internal/calendar/ical"
	"albert/internal/gate"
	"albert/internal/mail/address"
	"albert/internal/tool"
	"albert/internal/visible"
)

const (
	maxLineChars        = 500
	maxDescriptionBytes = 64 << 10
)

type createArguments struct {
	Title, Start, End, Place, Description, Calendar string
	Guests                                          []string
}

func (a createArguments) check() error {
	switch {
	case strings.TrimSpace(a.Title) == "":
		return errors.New("give the event a title")
	case strings.ContainsAny(a.Title+a.Place, "\r\n") || max(utf8.RuneCountInString(a.Title), utf8.RuneCountInString(a.Place)) > maxLineChars:
		return fmt.Errorf("title and place are each one line of at most %d characters; put the rest in description", maxLineChars)
	case len(a.Description) > maxDescriptionBytes:
		return fmt.Errorf("a description can have %d kB", maxDescriptionBytes>>10)
	case len(a.Guests) > calendar.MaxGuests:
		return fmt.Errorf("an event can have %d guests", calendar.MaxGuests)
	}
	return nil
}

func (o Options) describeCreate(scope tool.Scope, arguments createArguments) (tool.Action, error) {
	span, badTime := o.parseSpan(arguments.Start, arguments.End, nil)
	w, badCalendar := o.writeTo(scope, strings.TrimSpace(arguments.Calendar))
	if err := cmp.Or(arguments.check(), badTime, badCalendar); err != nil {
		return tool.Action{}, err
	}
	var invited ical.People
	for _, guest := range arguments.Guests {
		normal, err := address.Normal(guest)
		if err != nil {
			return tool.Action{}, err
		}
		invited.Addresses = append(invited.Addresses, normal)
	}
	w.Span, w.Title, w.Guests = span, visible.Line(arguments.Title), w.client.GuestsOf(invited)
	// A repeated call names the same resource, so no one is invited twice.
	uid := idOf("albert-", scope.Turn, arguments)
	w.deed, w.undo = "create", idOf(undoID, uid)
	w.prepare = func(context.Context) error {
		w.URL = w.Calendar + uid + ".ics"
		w.after = ical.Compose(ical.Draft{
			Span: span, UID: uid, Title: arguments.Title, Place: arguments.Place, Description: arguments.Description,
			Organiser: w.client.Address, Guests: w.Guests.Addresses,
		}, ical.ZoneOf(o.Zone))
		return nil
	}
	action, err := w.action()
	if err == nil && !w.private {
		action.Effects.Destinations = append(action.Effects.Destinations, w.readers())
	}
	return action, err
}

// readers stands for whoever reads the calendar of a new event. A stranger can
// share one on the same server, so a yes for one calendar must fit no other.
func (w *write) readers() gate.Destination {
	_, title, _ := strings.Cut(strings.ToLower(w.named), "/")
	words := strings.FieldsFunc(title, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	switch {
	case title == "":
		name = "the.default"
	case strings.Join(words, " ") != title:
		name += idOf("_", title)
	}
	return gate.Destination{Kind: gate.Recipient, Name: name + "@" + w.Account + ".calendar"}
}

// writeTo finds a private calendar in the sealed set-up, so that no other can
// take its place by taking its name. Any other is looked up by freeze.
func (o Options) writeTo(scope tool.Scope, name string) (w *write, err error) {
	if o, err = o.allowedIn(scope); err != nil {
		return nil, err
	}
	if name != "" && len(o.Clients) == 1 && !strings.HasPrefix(strings.ToLower(name), o.Clients[0].Name+"/") {
		name = o.Clients[0].Name + "/" + name
	}
	w = &write{record: record{Zone: o.Zone.String()}, options: o, named: name}
	account, _, _ := strings.Cut(strings.ToLower(name), "/")
	w.Account = cmp.Or(account, o.Clients[0].Name)
	for _, private := range o.Private {
		if name == "" || strings.EqualFold(name, private.Name) {
			w.Account, w.Calendar = private.Account, private.URL
			break
		}
	}
	w.client, err = o.client(w.Account)
	return w, err
}
