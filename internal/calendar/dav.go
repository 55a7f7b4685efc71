// Package calendar speaks CalDAV to an account's own server, and to no other.
// Its errors hold no text from an event or from the body of a reply.
package calendar

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"albert/internal/account"
	"albert/internal/egress"
)

const maxReplyBytes = 32 << 20

var (
	// ErrUnconfirmed is wrapped when a write may have been carried out.
	ErrUnconfirmed = errors.New("the calendar server did not confirm the change")
	// ErrChanged means that an event is no longer in the version that was seen.
	ErrChanged = errors.New("the event has changed or gone since it was seen, so nothing was done; list it again")
	// ErrExists means that an event to be made is there already.
	ErrExists = errors.New("that event is in the calendar already, so nothing was done")
)

// Client is one account's calendar server. It is safe for concurrent use.
type Client struct {
	*account.Account
	// Patience bounds each request.
	Patience time.Duration

	web  *http.Client
	home atomic.Pointer[place]
}

// NewClient does no I/O.
func NewClient(a *account.Account) *Client {
	c := &Client{Account: a, Patience: 30 * time.Second}
	c.web = egress.Client(egress.Destination(c.Server()))
	return c
}

// Server is the URL that the owner gave.
func (c *Client) Server() *url.URL {
	server, _ := url.Parse(c.CalDAV) // the registry has checked it
	return server
}

type reply struct {
	status int
	etag   string
	body   []byte
	// sent says that the server may have got the request.
	sent bool
}

// do follows no redirect. header holds names and values in turn.
func (c *Client) do(ctx context.Context, method, target, body string, header ...string) (r reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.Patience)
	defer cancel()
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(traced, method, target, strings.NewReader(body))
	if err != nil || !c.Serves(request.URL) {
		return r, c.fault("points to another server, which Albert does not follow")
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	if err := c.Authorize(ctx, request); err != nil {
		return r, err
	}
	response, err := c.web.Do(request)
	if r.sent = connected.Load(); err == nil {
		defer response.Body.Close()
		r.status, r.etag = response.StatusCode, response.Header.Get("ETag")
		r.body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return r, c.fault("did not answer within %v; try again later", c.Patience)
	case err != nil && r.sent:
		return r, c.fault("broke off its answer; try again later")
	case err != nil:
		return r, c.fault("cannot be reached: %w", errors.Unwrap(err))
	case len(r.body) > maxReplyBytes:
		return r, c.fault("sent more than %d MB; ask for a shorter range", maxReplyBytes>>20)
	}
	return r, nil
}

func (c *Client) fault(format string, arguments ...any) error {
	return fmt.Errorf("the calendar server of %s "+format, append([]any{c.Name}, arguments...)...)
}

func (c *Client) refusal(status int) error {
	advice := ""
	switch {
	case status == http.StatusUnauthorized:
		advice = fmt.Sprintf("; sign in again with `albert account add %s`", c.Address)
	case status == http.StatusForbidden:
		advice = "; the calendar may be read-only, or the event only its organiser's to change"
	case status/100 == 3:
		advice = "; Albert follows no redirect, so give the new URL to `albert account add`"
	}
	return c.fault("answered %d %s%s", status, http.StatusText(status), advice)
}

type link struct {
	Href string `xml:"href"`
}

type names struct {
	Items []struct {
		XMLName xml.Name
		Name    string `xml:"name,attr"`
	} `xml:",any"`
}

// resource is a response of a multistatus. A property that the server lacks is
// empty, so those of every status are read into the one set of fields.
type resource struct {
	Href       string  `xml:"href"`
	Principal  link    `xml:"propstat>prop>current-user-principal"`
	Home       link    `xml:"propstat>prop>calendar-home-set"`
	Owner      link    `xml:"propstat>prop>owner"`
	Name       string  `xml:"propstat>prop>displayname"`
	Types      names   `xml:"propstat>prop>resourcetype"`
	Components names   `xml:"propstat>prop>supported-calendar-component-set"`
	Privileges []names `xml:"propstat>prop>current-user-privilege-set>privilege"`
	ETag       string  `xml:"propstat>prop>getetag"`
	Data       string  `xml:"propstat>prop>calendar-data"`
}

const namespaces = `xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"`

// ask sends a PROPFIND or REPORT. Each link in its answer is made absolute.
func (c *Client) ask(ctx context.Context, method, target, depth, question string) ([]resource, error) {
	r, err := c.do(ctx, method, target, xml.Header+question, "Depth", depth, "Content-Type", "application/xml; charset=utf-8")
	if err != nil {
		return nil, err
	}
	if r.status != http.StatusMultiStatus {
		return nil, c.refusal(r.status)
	}
	var answer struct {
		XMLName   xml.Name   `xml:"DAV: multistatus"`
		Resources []resource `xml:"response"`
	}
	base, err := url.Parse(target)
	if err != nil || xml.Unmarshal(r.body, &answer) != nil {
		return nil, c.fault("sent an answer that is not CalDAV")
	}
	for i := range answer.Resources {
		one := &answer.Resources[i]
		for _, href := range []*string{&one.Href, &one.Principal.Href, &one.Home.Href, &one.Owner.Href} {
			if resolved, err := base.Parse(strings.TrimSpace(*href)); err == nil && *href != "" {
				*href = resolved.String()
			}
		}
	}
	return answer.Resources, nil
}
