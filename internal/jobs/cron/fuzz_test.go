package cron

import (
	"strings"
	"testing"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/zone"
)

func FuzzNextAgreesWithWatchingTheClock(f *testing.F) {
	var zones []*time.Location
	for name := range strings.FieldsSeq("Europe/Berlin America/Havana Australia/Lord_Howe Africa/Casablanca Antarctica/Troll America/Nuuk") {
		zones = append(zones, hometest.Value(zone.Load(name)))
	}
	f.Add("30 2 * * *", uint8(0), uint16(20900))
	f.Add("*/20,7 0-3/2 1-31 jan-dec fri-sun", uint8(1), uint16(40000))
	f.Add("@daily", uint8(5), uint16(21000))
	f.Add("15 1 * * *", uint8(5), uint16(21125)) // some zone files have a transition at 03:14:07, where 32 bits end
	f.Fuzz(func(t *testing.T, expression string, place uint8, day uint16) {
		s, err := Parse(expression, zones[int(place)%len(zones)])
		_, change := time.Unix(0, 0).AddDate(10, 0, int(day)).In(zones[int(place)%len(zones)]).ZoneBounds()
		if err != nil || change.IsZero() {
			return
		}
		change = change.Truncate(time.Minute)
		at, end := change.Add(-25*time.Hour), change.Add(25*time.Hour)
		for _, want := range ticks(s, at, end) {
			if at = s.Next(at); !at.Equal(want) {
				t.Fatalf("%v: got %v, want %v", s, at, want)
			}
		}
		if extra := s.Next(at); !extra.IsZero() && extra.Before(end) {
			t.Fatalf("%v also fires at %v", s, extra)
		}
	})
}
