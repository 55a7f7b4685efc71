package calendar

import (
	"testing"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/zone"
)

func FuzzASpanRunsForwardAndReadsBack(f *testing.F) {
	f.Add("2027-03-28", "")
	f.Add("2027-10-31T02:30+01:00", "2027-10-31 12:00 Asia/Tokyo")
	f.Add("2027-03-28 02:30", "2027-03-28")
	o := Options{Zone: hometest.Value(zone.Load("Europe/Berlin"))}
	f.Fuzz(func(t *testing.T, start, end string) {
		span, err := o.parseSpan(start, end, nil)
		if err != nil {
			return
		}
		again, err := o.parseMoment("start", span.Start.Format(time.RFC3339))
		if err != nil || !again.Equal(span.Start) || !span.End.After(span.Start) {
			t.Errorf("got %v, then %v, %v", span, again, err)
		}
	})
}
