package calendar

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"albert/internal/visible"
)

const (
	maxCalendars = 100
	maxNameChars = 40
)

// Calendar is a collection of events.
type Calendar struct {
	// Name is "account/title", and no other calendar has it.
	Name, URL string
	ReadOnly  bool
	// Shared means that the server says so. Many servers never do.
	Shared bool
}

// place is where an account's calendars are, and whose they should be.
type place struct{ principal, home string }

func (c *Client) properties(ctx context.Context, target, depth, wanted string) ([]resource, error) {
	found, err := c.ask(ctx, "PROPFIND", target, depth, `<propfind `+namespaces+`><prop>`+wanted+`</prop></propfind>`)
	if err == nil && len(found) == 0 {
		err = c.fault("sent an empty answer")
	}
	return found, err
}

// locate goes from the owner's URL to the principal, and on to its home. The
// URL of one calendar stands for that calendar alone.
func (c *Client) locate(ctx context.Context) (*place, error) {
	if known := c.home.Load(); known != nil {
		return known, nil
	}
	found, err := c.properties(ctx, c.CalDAV, "0", `<current-user-principal/><resourcetype/>`)
	if err != nil {
		return nil, err
	}
	at := &place{principal: found[0].Principal.Href, home: c.CalDAV}
	if !found[0].Types.has("calendar") {
		if found, err = c.properties(ctx, cmp.Or(at.principal, c.CalDAV), "0", `<C:calendar-home-set/>`); err != nil {
			return nil, err
		}
		at.home = cmp.Or(found[0].Home.Href, at.home)
	}
	c.home.Store(at)
	return at, nil
}

// Calendars gives the account's calendars of events, by name.
func (c *Client) Calendars(ctx context.Context) (calendars []Calendar, err error) {
	at, err := c.locate(ctx)
	if err != nil {
		return nil, err
	}
	found, err := c.properties(ctx, at.home, "1",
		`<displayname/><resourcetype/><owner/><current-user-privilege-set/><C:supported-calendar-component-set/>`)
	uses := map[string]int{}
	for _, r := range found {
		if r.Types.has("calendar") && (len(r.Components.Items) == 0 || r.Components.has("VEVENT")) {
			calendars = append(calendars, c.calendarOf(r, at.principal))
			uses[strings.ToLower(calendars[len(calendars)-1].Name)]++
		}
	}
	if len(calendars) > maxCalendars {
		return nil, c.fault("has more than %d calendars; give the URL of one to `albert account add`", maxCalendars)
	}
	for i, one := range calendars {
		if uses[strings.ToLower(one.Name)] > 1 {
			calendars[i].Name += fmt.Sprintf(" %.3x", sha256.Sum256([]byte(one.URL)))
		}
	}
	slices.SortFunc(calendars, func(a, b Calendar) int { return cmp.Compare(a.Name, b.Name) })
	return calendars, err
}

func (c *Client) calendarOf(r resource, principal string) Calendar {
	title := cmp.Or(strings.TrimSpace(r.Name), path.Base(r.Href))
	foreign := r.Owner.Href != "" && principal != "" && plainPath(r.Owner.Href) != plainPath(principal)
	return Calendar{
		Name: c.Name + "/" + visible.Clip(visible.Line(title), maxNameChars), URL: strings.TrimSuffix(r.Href, "/") + "/",
		Shared: foreign || r.Types.has("shared", "shared-owner"),
		ReadOnly: len(r.Privileges) > 0 &&
			!slices.ContainsFunc(r.Privileges, func(n names) bool { return n.has("all", "write", "write-content", "bind") }),
	}
}

// plainPath gives one spelling to the path of a URL.
func plainPath(text string) string {
	if u, err := url.Parse(text); err == nil {
		return path.Clean(u.Path)
	}
	return text
}

func (n names) has(wanted ...string) bool {
	for _, item := range n.Items {
		if slices.Contains(wanted, item.XMLName.Local) || slices.Contains(wanted, item.Name) {
			return true
		}
	}
	return false
}
