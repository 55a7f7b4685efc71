package calendar

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"albert/internal/account"
	"albert/internal/calendar/calendartest"
	"albert/internal/calendar/ical"
	"albert/internal/registry"
	"albert/internal/secret"
)

func clientOf(settings registry.Account) *Client {
	return NewClient(account.Unsaved(settings, account.Credentials{Secret: secret.New(calendartest.Password)}))
}

func scripted(t *testing.T, serve http.HandlerFunc) *Client {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	return clientOf(registry.Account{Name: "home", CalDAV: server.URL + "/"})
}

func multistatus(responses string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusMultiStatus)
		_, _ = io.WriteString(w, `<multistatus xmlns="DAV:">`+responses+`</multistatus>`)
	}
}

func response(href, properties string) string {
	return `<response><href>` + href + `</href><propstat><prop>` + properties + `</prop></propstat></response>`
}

func TestAWriteReplacesOnlyTheVersionThatWasSeen(t *testing.T) {
	user := calendartest.New(t)
	user.Put(calendartest.Personal, "a", "DTSTART:20270301T090000Z\nSUMMARY:First")
	c := clientOf(user.Account())
	calendars, err := c.Calendars(t.Context())
	if err != nil || len(calendars) != 1 || calendars[0].Name != "home/Personal" || calendars[0].Shared || calendars[0].ReadOnly {
		t.Fatal(calendars, err)
	}
	day := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	objects, err := c.Objects(t.Context(), calendars[0].URL, ical.Span{Start: day, End: day.Add(time.Hour)})
	if err != nil || len(objects) != 1 {
		t.Fatal(objects, err)
	}
	seen := objects[0]
	user.Put(calendartest.Personal, "a", "DTSTART:20270301T090000Z\nSUMMARY:Second")
	_, fetched := c.Fetch(t.Context(), seen.Version)
	_, replaced := c.Write(t.Context(), seen.Version, seen.Text)
	_, deleted := c.Write(t.Context(), seen.Version, "")
	_, made := c.Write(t.Context(), Version{URL: seen.URL}, seen.Text)
	if !errors.Is(fetched, ErrChanged) || !errors.Is(replaced, ErrChanged) || !errors.Is(deleted, ErrChanged) || !errors.Is(made, ErrExists) ||
		!strings.Contains(user.Text(calendartest.Personal), "Second") {
		t.Error(fetched, replaced, deleted, made)
	}
}

func TestBrokenServersFailClearly(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another server was reached") }))
	defer other.Close()
	for want, serve := range map[string]http.HandlerFunc{
		"did not answer within": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.ReadAll(r.Body)
			<-r.Context().Done()
		},
		"more than 32 MB":     multistatus(strings.Repeat(" ", maxReplyBytes)),
		"is not CalDAV":       multistatus("<SERVER-TEXT"),
		"empty answer":        multistatus(""),
		"sign in again":       func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "SERVER-TEXT", http.StatusUnauthorized) },
		"follows no redirect": http.RedirectHandler(other.URL, http.StatusTemporaryRedirect).ServeHTTP,
		"another server":      multistatus(response("/", `<current-user-principal><href>`+other.URL+`</href></current-user-principal>`)),
	} {
		c := scripted(t, serve)
		if want == "did not answer within" {
			c.Patience = 50 * time.Millisecond
		}
		if _, err := c.Calendars(t.Context()); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SERVER-TEXT") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	c := scripted(t, multistatus(response("/mine/../team/a.ics", `<calendar-data>x</calendar-data>`)))
	if _, err := c.Objects(t.Context(), c.CalDAV+"mine/", ical.Span{}); err == nil {
		t.Error("an event of another calendar was taken")
	}
}

func TestWhatAServerSaysOfSharing(t *testing.T) {
	const plain = `<resourcetype><calendar/></resourcetype>`
	c := scripted(t, multistatus(response("/", `<current-user-principal><href>/me/</href></current-user-principal>`)+
		response("/a/", plain+`<owner><href>/me</href></owner>`)+
		response("/b/", plain+`<owner><href>/bob/</href></owner>`)+
		response("/c/", `<resourcetype><calendar/><shared-owner/></resourcetype>`)+
		response("/d/", plain+`<current-user-privilege-set><privilege><read/></privilege></current-user-privilege-set>`)+
		response("/tasks/", plain+`<supported-calendar-component-set><comp name="VTODO"/></supported-calendar-component-set>`)))
	calendars, err := c.Calendars(t.Context())
	got := fmt.Sprint(err)
	for _, one := range calendars {
		got += fmt.Sprint(" ", one.Name, " ", one.Shared, one.ReadOnly)
	}
	if got != "<nil> home/a false false home/b true false home/c true false home/d false true" {
		t.Error(got)
	}
}

func TestOnlyAWriteThatMayHaveLandedIsUnconfirmed(t *testing.T) {
	for status, unknown := range map[int]bool{0: true, 500: true, 504: true, 403: false, 412: false, 507: false} {
		c := scripted(t, func(w http.ResponseWriter, _ *http.Request) {
			if status == 0 {
				panic(http.ErrAbortHandler)
			}
			w.WriteHeader(status)
		})
		if _, err := c.Write(t.Context(), Version{URL: c.CalDAV + "a.ics"}, "text"); err == nil || errors.Is(err, ErrUnconfirmed) != unknown {
			t.Errorf("%d: %v", status, err)
		}
	}
}
