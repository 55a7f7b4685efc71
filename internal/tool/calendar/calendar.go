// Package calendar holds the tools for the owner's calendars. A description
// reaches only the reader, and whoever could learn of a change is a destination
// at the gate.
package calendar

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"albert/internal/calendar"
	"albert/internal/gate"
	"albert/internal/reader"
	"albert/internal/registry"
	"albert/internal/store"
	"albert/internal/tool"
	"albert/internal/visible"
)

// Options is what the tools work with.
type Options struct {
	Clients []*calendar.Client
	// Private lists the calendars that the owner called private. The first is the default.
	Private []registry.PrivateCalendar
	Reader  *reader.Reader
	// Zone is the owner's.
	Zone *time.Location
	DB   *store.DB
}

// Tools gives the calendar tools.
func Tools(o Options) []tool.Tool {
	const text, series = `{"type":"string"}`, `"series":{"type":"boolean"}`
	return []tool.Tool{{
		Name:        "list_events",
		Description: "List the calendars and their events. from, to: YYYY-MM-DD (both included) or YYYY-MM-DD HH:MM. Default: a week from today.",
		Schema:      tool.Object(`"from":`+text+`,"to":`+text, ``),
		Describe:    tool.Typed(o.describeList),
	}, {
		Name:        "read_event",
		Description: "Get an event's guests, and have a reader answer a question about its description.",
		Schema:      tool.Object(`"id":`+text+`,"question":`+text, `"id"`),
		Describe:    tool.Typed(o.describeRead),
	}, {
		Name: "create_event",
		Description: "Add an event; guests are invited. start, end: YYYY-MM-DD HH:MM in the owner's zone unless one follows (+02:00, Asia/Tokyo), " +
			"or the first and last date if all-day. Default length: an hour or a day.",
		Schema: tool.Object(`"title":`+text+`,"start":`+text+`,"end":`+text+`,"place":`+text+`,"description":`+text+
			`,"guests":{"type":"array","items":`+text+`},"calendar":`+text, `"title","start"`),
		Describe: tool.Typed(o.describeCreate),
	}, {
		Name:        "move_event",
		Description: "Move a listed event; with series, every occurrence by as much. Without end it keeps its length.",
		Schema:      tool.Object(`"id":`+text+`,"start":`+text+`,"end":`+text+`,`+series, `"id","start"`),
		Describe:    tool.Typed(o.describeMove),
	}, {
		Name:        "cancel_event",
		Description: "Cancel a listed event; with series, every occurrence.",
		Schema:      tool.Object(`"id":`+text+`,`+series, `"id"`),
		Describe:    tool.Typed(o.describeCancel),
	}, {
		Name:        "undo_event",
		Description: "Undo a calendar change by its undo id.",
		Schema:      tool.Object(`"id":`+text, `"id"`),
		Describe:    tool.Typed(o.describeUndo),
	}}
}

func (o Options) client(account string) (*calendar.Client, error) {
	i := slices.IndexFunc(o.Clients, func(c *calendar.Client) bool { return c.Name == account })
	if i < 0 {
		return nil, fmt.Errorf("there is no calendar account %q; name a calendar as list_events does", visible.Clip(account, 40))
	}
	return o.Clients[i], nil
}

// allowedIn leaves out the accounts that a job may not open.
func (o Options) allowedIn(scope tool.Scope) (Options, error) {
	o.Clients = slices.DeleteFunc(slices.Clone(o.Clients), func(c *calendar.Client) bool { return !scope.MayUse(c.Name) })
	o.Private = slices.DeleteFunc(slices.Clone(o.Private), func(p registry.PrivateCalendar) bool { return !scope.MayUse(p.Account) })
	if len(o.Clients) == 0 {
		return o, errors.New("no account with a calendar may be used here")
	}
	return o, nil
}

func (o Options) isPrivate(account, url string) bool {
	return slices.ContainsFunc(o.Private, func(p registry.PrivateCalendar) bool { return p.Account == account && p.URL == url })
}

func reading(accounts ...string) gate.Effects {
	return gate.Effects{Declared: true, ReadsOwnerData: true, Accounts: accounts, Labels: gate.Private | gate.Untrusted}
}
