package account

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"albert/internal/egress"
	"albert/internal/visible"
)

const requestTimeout = 30 * time.Second

// Authorize logs a request in to the account's CalDAV server. It refuses a
// request to any other server, wherever its URL came from.
func (a *Account) Authorize(ctx context.Context, request *http.Request) error {
	if !a.Serves(request.URL) {
		return fmt.Errorf("%q is not the calendar server of the account %s, so it gets no credential", visible.Clip(request.URL.Host, 80), a.Name)
	}
	login, err := a.Login(ctx)
	switch {
	case err != nil:
		return err
	case login.Bearer:
		request.Header.Set("Authorization", "Bearer "+login.Secret.Reveal())
	default:
		request.SetBasicAuth(login.Username, login.Secret.Reveal())
	}
	return nil
}

// Serves reports whether a URL is on the account's CalDAV server.
func (a *Account) Serves(u *url.URL) bool {
	own, err := url.Parse(a.CalDAV)
	if err != nil || a.CalDAV == "" || u.Scheme != own.Scheme {
		return false
	}
	to, server := strings.ToLower(egress.Destination(u)), strings.ToLower(egress.Destination(own))
	// iCloud keeps each user's calendars on a numbered host.
	return to == server || server == "caldav.icloud.com:443" && strings.HasSuffix(to, "-"+server)
}

// CheckCalendar logs in to the CalDAV server with one PROPFIND.
func (a *Account) CheckCalendar(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	const question = `<?xml version="1.0" encoding="utf-8"?><propfind xmlns="DAV:"><prop><current-user-principal/></prop></propfind>`
	request, err := http.NewRequestWithContext(ctx, "PROPFIND", a.CalDAV, strings.NewReader(question))
	if err != nil {
		return err
	}
	request.Close = true
	request.Header.Set("Depth", "0")
	request.Header.Set("Content-Type", "application/xml; charset=utf-8")
	if err := a.Authorize(ctx, request); err != nil {
		return err
	}
	response, err := egress.Client(egress.Destination(request.URL)).Do(request)
	if err != nil {
		return fmt.Errorf("the calendar server did not answer: %w", err)
	}
	defer response.Body.Close()
	status := fmt.Sprintf("%d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch moved, err := response.Location(); {
	case response.StatusCode == http.StatusMultiStatus:
		return nil
	case response.StatusCode == http.StatusUnauthorized, response.StatusCode == http.StatusForbidden:
		return fmt.Errorf("the calendar server refused the login of %s (%s); check that the credential may use calendars", a.Username, status)
	case err == nil:
		return fmt.Errorf("the calendar server points to %q; if you trust that URL, give it in place of this one", visible.Clip(moved.Redacted(), 200))
	}
	return fmt.Errorf("%s is not a CalDAV URL: it answered %s", a.CalDAV, status)
}
