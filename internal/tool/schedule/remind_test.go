package schedule

import (
	"strings"
	"testing"
	"time"
)

func TestAReminderIsDueOnTheOwnersClock(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2027, 3, 27, 18, 0, 0, 0, berlin) // the eve of summer time
	for given, want := range map[reminder]string{
		{Minutes: 20}:                "2027-03-27T18:20:00+01:00",
		{Minutes: 24 * 60}:           "2027-03-28T19:00:00+02:00",
		{At: "18:30"}:                "2027-03-27T18:30:00+01:00",
		{At: "9:00"}:                 "2027-03-28T09:00:00+02:00",
		{At: "2027-03-28 02:30"}:     "2027-03-28T03:00:00+02:00",
		{At: "2027-10-31T02:30:00"}:  "2027-10-31T02:30:00+02:00",
		{At: "2029-01-01 00:00"}:     "2029-01-01T00:00:00+01:00",
		{At: "2027-04-01T10:00:00Z"}: "2027-04-01T12:00:00+02:00",
		{At: "2027-03-27 17:00"}:     "it is now Sat 2027-03-27 18:00 CET",
		{At: "2027-02-30 10:00"}:     "write at as",
		{At: "tomorrow"}:             "write at as",
		{Minutes: -5}:                "within the next",
		{Minutes: 1e300}:             "within the next",
		{}:                           "either",
		{At: "9:00", Minutes: 1}:     "either",
	} {
		due, err := given.due(now)
		got := due.Format(time.RFC3339)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%+v: got %q, want %q", given, got, want)
		}
	}
}
