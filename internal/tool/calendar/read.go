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
			head := fmt.Sprintf("%s\nGuests: %s\n", o.label(listed), guestList(listed.Guests))
			if err != nil || strings.TrimSpace(event.Description) == "" {
				return tool.Result{Text: head + "It has no description."}, err
			}
			answer, err := o.Reader.Answer(ctx, scope, arguments.Question, head+"\n"+event.Description)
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
