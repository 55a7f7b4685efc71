package calendar

import (
	"errors"
	"slices"
	"testing"
	"time"

	"albert/internal/account"
	"albert/internal/calendar"
	"albert/internal/calendar/ical"
	"albert/internal/gate"
	"albert/internal/registry"
	"albert/internal/tool"
)

func clientNamed(name string) *calendar.Client {
	return calendar.NewClient(account.Open(registry.Account{Name: name, Address: "ada@example.com", CalDAV: "https://dav.example.com/"}, nil))
}

func TestAJobOpensOnlyItsOwnAccounts(t *testing.T) {
	o := Options{
		Zone:    time.UTC,
		Clients: []*calendar.Client{clientNamed("home"), clientNamed("work")},
		Private: []registry.PrivateCalendar{{Account: "home", Name: "home/Mine", URL: "https://dav.example.com/mine/"}},
	}
	job := tool.Scope{Channel: gate.Job}
	if _, err := o.describeList(job, listArguments{}); err == nil {
		t.Error("a job with no account can list")
	}
	job.Permit.Accounts = []string{"work"}
	list, badList := o.describeList(job, listArguments{})
	create, badCreate := o.describeCreate(job, createArguments{Title: "A", Start: "2027-03-01"})
	if got := slices.Concat(list.Effects.Accounts, create.Effects.Accounts); !slices.Equal(got, []string{"work", "work"}) {
		t.Error(got, badList, badCreate)
	}
}

func TestAGuestAddedUnderTheSameETagStopsTheWrite(t *testing.T) {
	w := write{client: clientNamed("home")}
	if err := w.checkGuests(ical.People{Addresses: []string{"ada@example.com"}}); err != nil {
		t.Errorf("the owner counts as a guest: %v", err)
	}
	for _, added := range []string{"eve@evil.test", "eve@evil.test <ada@example.com>", `"eve@evil.test" <ada@example.com>`, "urn:uuid:1"} {
		if err := w.checkGuests(ical.People{Addresses: []string{added}}); !errors.Is(err, calendar.ErrChanged) {
			t.Errorf("%s: %v", added, err)
		}
	}
}
