package calendar

import (
	"strings"
	"testing"
	"time"
)

func TestTimesAreReadInTheOwnersZoneOrRefusedWithTheReason(t *testing.T) {
	var o Options
	o.Zone, _ = time.LoadLocation("Europe/Berlin")
	for _, tc := range [][3]string{
		{"2027-03-01 09:00", "", "Mon 2027-03-01 09:00-10:00 CET"},
		{" 2027-03-01T09:00:00Z ", "2027-03-01T12:30+02:00", "Mon 2027-03-01 10:00-11:30 CET"},
		{"2027-03-15 09:00 America/New_York", "", "Mon 2027-03-15 14:00-15:00 CET"},
		{"2027-03-28", "", "Sun 2027-03-28 all day"},
		{"2027-03-27", "2027-03-29", "Sat 2027-03-27 to Mon 2027-03-29 all day"},
		{"2027-10-31 02:30 +02:00", "", "Sun 2027-10-31 02:30 CEST to Sun 2027-10-31 02:30 CET"},
		{"2027-10-31 02:30", "", "+02:00 for the first or +01:00 for the second"},
		{"2027-03-28 02:30", "", "the clocks go forward"},
		{"2027-02-30", "", "not a real date"},
		{"03/04/2027", "", "YYYY-MM-DD"},
		{"2027-03-01 09:00 EST", "", "a zone such as"},
		{"2027-03-01 09:00 pm", "", "24-hour time"},
		{"0027-03-01", "", "years 1970 to 2099"},
		{"2027-03-01 09:00", "2027-03-01 09:00", "must come after"},
		{"2027-03-01 09:00", "2027-03-02", "both be dates"},
	} {
		span, err := o.parseSpan(tc[0], tc[1], nil)
		got := o.when(span)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, tc[2]) {
			t.Errorf("%q to %q: got %q, want %q", tc[0], tc[1], got, tc[2])
		}
	}
}
