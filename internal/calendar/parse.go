package calendar

import (
	"context"
	"fmt"
	"slices"
	"time"

	"albert/internal/calendar/ical"
	"albert/internal/mail/address"
	"albert/internal/sandbox/parser"
	"albert/internal/visible"
)

// MaxGuests is the most people whom a change may reach.
const MaxGuests = 200

// Guests are those to whom a server might write when an event changes.
type Guests struct {
	// Addresses are normal and sorted, and leave out the owner's.
	Addresses []string
	// Attended says that it has attendees, if only the owner.
	Attended bool
	// Unnamed says that Addresses is not all of them.
	Unnamed bool
}

// Any reports whether a change could send mail.
func (g Guests) Any() bool { return g.Attended || g.Unnamed || len(g.Addresses) > 0 }

// GuestsOf gives people the spelling that the gate judges.
func (c *Client) GuestsOf(people ical.People) Guests {
	guests := Guests{Attended: people.Attended}
	for _, text := range people.Addresses {
		// What Normal would drop, such as a display name, a server might read as an address.
		switch normal, err := address.Normal(text); {
		case err != nil || normal != text:
			guests.Unnamed = true
		case normal != c.Address:
			guests.Addresses = append(guests.Addresses, normal)
		}
	}
	slices.Sort(guests.Addresses)
	if guests.Addresses = slices.Compact(guests.Addresses); len(guests.Addresses) > MaxGuests {
		guests.Addresses, guests.Unnamed = guests.Addresses[:MaxGuests], true
	}
	return guests
}

type listRequest struct {
	Texts  []string
	Within ical.Span
	Zone   string
}

var lister = parser.New("calendar-list", func(in listRequest) (ical.Listing, error) {
	zone, err := time.LoadLocation(in.Zone)
	if err != nil {
		return ical.Listing{}, err
	}
	return ical.List(in.Texts, in.Within, ical.ZoneOf(zone)), nil
})

// Expand gives the occurrences in a range. Each Source is an index of objects,
// and each title and place is one bounded line.
func Expand(ctx context.Context, objects []Object, within ical.Span, zone *time.Location) (listing ical.Listing, err error) {
	if len(objects) == 0 {
		return listing, nil
	}
	request := listRequest{Within: within, Zone: zone.String()}
	for _, object := range objects {
		request.Texts = append(request.Texts, object.Text)
	}
	if listing, err = lister.Run(ctx, request); err != nil {
		return listing, fmt.Errorf("could not read the events: %w", err)
	}
	listing.Occurrences = slices.DeleteFunc(listing.Occurrences, func(o ical.Occurrence) bool { return o.Source < 0 || o.Source >= len(objects) })
	for i := range listing.Occurrences {
		one := &listing.Occurrences[i]
		one.Title, one.Place = line(one.Title), line(one.Place)
	}
	for i, problem := range listing.Problems {
		listing.Problems[i] = line(problem)
	}
	return listing, nil
}

func line(text string) string { return visible.Clip(visible.Line(text), ical.MaxLine) }

// Reading is what one event holds.
type Reading struct {
	Description string
	People      ical.People
	// Edited is its text after an edit, and empty if nothing is left.
	Edited string
}

type readRequest struct {
	Text  string
	Edit  ical.Edit
	Apply bool
	Zone  string
}

var eventReader = parser.New("calendar-event", func(in readRequest) (out Reading, err error) {
	zone, err := time.LoadLocation(in.Zone)
	if err != nil {
		return out, err
	}
	local := ical.ZoneOf(zone)
	if out.Description, out.People, err = ical.Inspect(in.Text, in.Edit.Slot, local); err == nil && in.Apply {
		out.Edited, err = ical.Apply(in.Text, in.Edit, local)
	}
	return out, err
})

// Read reads the occurrence in a slot.
func Read(ctx context.Context, text string, slot int64, zone *time.Location) (Reading, error) {
	reading, err := eventReader.Run(ctx, readRequest{Text: text, Edit: ical.Edit{Slot: slot}, Zone: zone.String()})
	if err != nil {
		err = fmt.Errorf("could not read the event: %w", err)
	}
	return reading, err
}

// Edit is Read with an edit. It saves nothing.
func Edit(ctx context.Context, text string, edit ical.Edit, zone *time.Location) (Reading, error) {
	reading, err := eventReader.Run(ctx, readRequest{text, edit, true, zone.String()})
	if err != nil {
		err = fmt.Errorf("could not change the event: %w", err)
	}
	return reading, err
}
