package calendar

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"albert/internal/calendar"
	"albert/internal/calendar/ical"
	"albert/internal/tool"
	"albert/internal/visible"
)

// maxGuestBytes bounds what an invitation's author can tell the agent in addresses.
const maxGuestBytes = 200

type readArguments struct{ ID, Question string }

func (o Options) describeRead(scope tool.Scope, arguments readArguments) (tool.Action, error) {
	listed, client, err := o.recall(eventID, arguments.ID)
	if err != nil {
		return tool.Action{}, err
	}
	return tool.Action{
		Effects: reading(listed.Account), Summary: o.label(listed), Contained: true,
		Run: func(ctx context.Context) (tool.Result, error) {
			now, err := client.Current(ctx, listed.Version)
			if err != nil {
				return tool.Result{}, err
			}
			if now.ETag != listed.ETag {
				return tool.Result{}, calendar.ErrChanged
			}
			event, err := calendar.Read(ctx, now.Text, listed.Slot, o.Zone)
			brief, whole := briefGuestList(listed.Guests)
			head := fmt.Sprintf("%s\nGuests: %s\n", o.label(listed), brief)
			if err != nil || whole && strings.TrimSpace(event.Description) == "" {
				return tool.Result{Text: head + "It has no description."}, err
			}
			source := fmt.Sprintf("%s\nGuests: %s\n\n%s", o.label(listed), guestList(listed.Guests), event.Description)
			answer, err := o.Reader.Answer(ctx, scope, arguments.Question, source)
			return tool.Result{Text: head + "The reader's answer:\n" + answer}, err
		},
	}, nil
}

func (o Options) label(r record) string {
	return fmt.Sprintf("%q, %s", visible.Clip(r.Title, ical.MaxLine), o.when(r.Span))
}

func guestList(guests calendar.Guests) string {
	list := strings.Join(guests.Addresses, ", ")
	if guests.Unnamed {
		return strings.TrimSpace(list + " (and some who cannot be named)")
	}
	return cmp.Or(list, "none but the owner")
}

// briefGuestList is for the agent, and reports whether it holds every address.
func briefGuestList(guests calendar.Guests) (list string, whole bool) {
	room := maxGuestBytes
	for i, address := range guests.Addresses {
		if room -= len(address); room < 0 {
			rest := fmt.Sprintf("%d that only the reader sees", len(guests.Addresses)-i)
			guests.Addresses = append(guests.Addresses[:i:i], rest)
			return guestList(guests), false
		}
	}
	return guestList(guests), true
}
