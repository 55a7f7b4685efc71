package calendar

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"albert/internal/calendar/ical"
)

// Version names an event as it was at one time. With no ETag, it is an event
// that does not exist.
type Version struct{ Calendar, URL, ETag string }

// Object is the iCalendar text of one version.
type Object struct {
	Version
	Text string
}

const wanted = `<prop><getetag/><C:calendar-data/></prop>`

// Objects gives at least the events of a calendar that touch a range.
func (c *Client) Objects(ctx context.Context, calendar string, within ical.Span) ([]Object, error) {
	// The server does not know the owner's zone, in which all-day events lie.
	const margin, layout = 48 * time.Hour, "20060102T150405Z"
	return c.report(ctx, calendar, fmt.Sprintf(`<C:calendar-query %s>%s<C:filter><C:comp-filter name="VCALENDAR">`+
		`<C:comp-filter name="VEVENT"><C:time-range start="%s" end="%s"/></C:comp-filter></C:comp-filter></C:filter></C:calendar-query>`,
		namespaces, wanted, within.Start.Add(-margin).UTC().Format(layout), within.End.Add(margin).UTC().Format(layout)))
}

func (c *Client) report(ctx context.Context, calendar, question string) (objects []Object, err error) {
	found, err := c.ask(ctx, "REPORT", calendar, "1", question)
	for _, r := range found {
		if r.Data == "" {
			continue
		}
		// Whether a write needs a question depends on the calendar that it goes to.
		if path.Dir(plainPath(r.Href)) != plainPath(calendar) {
			return nil, c.fault("listed an event outside its calendar")
		}
		objects = append(objects, Object{Version{calendar, r.Href, strings.TrimSpace(r.ETag)}, r.Data})
	}
	return objects, err
}

// Current gives an event as it is now, or ErrChanged if it has gone. It asks as
// a listing does, since a proxy that compresses a GET alters its ETag.
func (c *Client) Current(ctx context.Context, v Version) (Object, error) {
	target, err := url.Parse(v.URL)
	if err != nil {
		return Object{}, c.fault("gave a malformed link")
	}
	objects, err := c.report(ctx, v.Calendar, fmt.Sprintf(`<C:calendar-multiget %s>%s<href>%s</href></C:calendar-multiget>`,
		namespaces, wanted, html.EscapeString(target.EscapedPath())))
	switch {
	case err != nil:
		return Object{}, err
	case len(objects) != 1:
		return Object{}, ErrChanged
	}
	return objects[0], nil
}

// Fetch gives the text of exactly that version.
func (c *Client) Fetch(ctx context.Context, v Version) (string, error) {
	if v.ETag == "" || v.ETag == "*" || strings.HasPrefix(v.ETag, "W/") {
		return "", c.fault("gives no exact version of that event, so Albert cannot change it safely")
	}
	now, err := c.Current(ctx, v)
	if err == nil && now.ETag != v.ETag {
		return "", ErrChanged
	}
	return now.Text, err
}

// Write replaces exactly that version, or deletes it if text is empty. It gives
// the new ETag, if the server does.
func (c *Client) Write(ctx context.Context, v Version, text string) (string, error) {
	method, condition, stale := http.MethodPut, []string{"If-Match", v.ETag}, ErrChanged
	if v.ETag == "" {
		condition, stale = []string{"If-None-Match", "*"}, ErrExists
	}
	if text == "" {
		method = http.MethodDelete
	}
	r, err := c.do(ctx, method, v.URL, text, append(condition, "Content-Type", "text/calendar; charset=utf-8")...)
	switch {
	case r.status == http.StatusOK, r.status == http.StatusCreated, r.status == http.StatusNoContent:
		return r.etag, nil
	case r.status == http.StatusPreconditionFailed, r.status == http.StatusNotFound && v.ETag != "":
		return "", stale
	case r.status/100 == 3, r.status/100 == 4, r.status == http.StatusInsufficientStorage:
		return "", c.refusal(r.status)
	case err == nil:
		err = c.refusal(r.status)
	case !r.sent:
		return "", err
	}
	return "", fmt.Errorf("%w (%w)", ErrUnconfirmed, err)
}
