package cron

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/zone"
)

func TestSlots(t *testing.T) {
	for _, tc := range []struct{ name, cron, zone, after, want string }{
		{"own zone", "0 7 * * *", "Asia/Kathmandu", "2027-01-04T12:00:00Z", "2027-01-05T07:00+05:45"},
		{"strictly after", "0 7 * * *", "UTC", "2027-01-04T07:00:00Z", "2027-01-05T07:00Z"},
		{"names, in any case", " 30 7 * JAN Fri-Sun ", "UTC", "2027-01-29T08:00:00Z", "2027-01-30T07:30Z 2027-01-31T07:30Z 2028-01-01T07:30Z"},
		{"seven is Sunday", "0 0 * * 7", "UTC", "2027-01-04T00:00:00Z", "2027-01-10T00:00Z"},
		{"either day", "0 0 13 * fri", "UTC", "2027-01-04T00:00:00Z", "2027-01-08T00:00Z 2027-01-13T00:00Z 2027-01-15T00:00Z"},
		{"both days after a star", "0 0 */2 * fri", "UTC", "2027-01-04T00:00:00Z", "2027-01-15T00:00Z 2027-01-29T00:00Z"},
		{"steps", "5/25,1-3/2 0 * * *", "UTC", "2027-01-04T00:00:00Z", "2027-01-04T00:01Z 2027-01-04T00:03Z 2027-01-04T00:05Z 2027-01-04T00:30Z"},
		{"leap day", "0 0 29 2 *", "Europe/Berlin", "2096-03-01T00:00:00Z", "2104-02-29T00:00+01:00"},
		{"a leap year's last day", "0 12 * * *", "Europe/Berlin", "2040-12-30T12:00:00Z", "2040-12-31T12:00+01:00 2041-01-01T12:00+01:00"},
		{"gap: at its end", "30 2 * * *", "Europe/Berlin", "2027-03-27T02:00:00Z", "2027-03-28T03:00+02:00 2027-03-29T02:30+02:00"},
		{"gap: once for all in it", "0,30 2,3 * * *", "Europe/Berlin", "2027-03-28T00:59:30Z", "2027-03-28T03:00+02:00 2027-03-28T03:30+02:00"},
		{"gap: a star follows the clock", "30 * * * *", "Europe/Berlin", "2027-03-28T00:00:00Z", "2027-03-28T01:30+01:00 2027-03-28T03:30+02:00"},
		{"gap at midnight", "@daily", "America/Santiago", "2027-09-04T12:00:00Z", "2027-09-05T01:00-03:00 2027-09-06T00:00-03:00"},
		{"gap of half an hour", "15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00Z", "2027-10-03T02:30+11:00"},
		{"gap of a day", "0 9 * * *", "Pacific/Apia", "2011-12-29T20:00:00Z", "2011-12-31T00:00+14:00 2011-12-31T09:00+14:00"},
		{"repeat: once", "30 1 * * *", "America/New_York", "2027-11-07T00:00:00Z", "2027-11-07T01:30-04:00 2027-11-08T01:30-05:00"},
		{"repeat: asked inside it", "30 1 * * *", "America/New_York", "2027-11-07T06:10:00Z", "2027-11-08T01:30-05:00"},
		{"repeat: a star follows the clock", "30 * * * *", "America/New_York", "2027-11-07T05:00:00Z", "2027-11-07T01:30-04:00 2027-11-07T01:30-05:00"},
		{"no such date", "0 0 31 2,4 *", "Europe/Berlin", "2027-01-04T00:00:00Z", "0001-01-01T00:00Z"},
		{"always in a gap", "* 2 8-14 3 */7", "America/New_York", "2027-01-04T00:00:00Z", "0001-01-01T00:00Z"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s, at := hometest.Value(Parse(tc.cron, hometest.Value(zone.Load(tc.zone)))), hometest.Value(time.Parse(time.RFC3339, tc.after))
			for want := range strings.FieldsSeq(tc.want) {
				if at = s.Next(at); at.Format("2006-01-02T15:04Z07:00") != want {
					t.Fatalf("got %v, want %s", at, want)
				}
			}
		})
	}
}

// ticks is cron as a daemon runs it: it looks at the clock once a minute.
func ticks(s Schedule, from, to time.Time) (slots []time.Time) {
	fits := func(wall time.Time) bool {
		return s.onDay(wall) && s.hours.has(wall.Hour()) && s.minutes.has(wall.Minute())
	}
	wallOf := func(t time.Time) time.Time { return t.UTC().Add(offsetAt(t.In(s.zone))) }
	highest := wallOf(from)
	for t := from.Add(time.Minute); t.Before(to); t = t.Add(time.Minute) {
		due := (s.minutes.star || s.hours.star) && fits(wallOf(t))
		for ; highest.Before(wallOf(t)); highest = highest.Add(time.Minute) {
			due = due || !s.minutes.star && !s.hours.star && fits(highest.Add(time.Minute))
		}
		if due {
			slots = append(slots, t)
		}
	}
	return slots
}

func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices string) string {
		all := strings.Fields(choices)
		return all[random.IntN(len(all))]
	}
	for range 400 {
		location := hometest.Value(zone.Load(pick("Europe/Berlin Europe/Dublin America/Havana America/Santiago America/St_Johns Australia/Lord_Howe Pacific/Chatham Antarctica/Troll")))
		expression := pick("* */20 0 30 0,45 10-20") + " " + pick("* */2 0 1 2 3 23 0-3") + " " + pick("* * 1-15") + " * " + pick("* * sun sat")
		s := hometest.Value(Parse(expression, location))
		_, change := time.Date(2027+random.IntN(20), time.Month(1+random.IntN(8)), 1, 0, 0, 0, 0, location).ZoneBounds()
		at, end := change.Add(-36*time.Hour), change.Add(36*time.Hour)
		for _, want := range ticks(s, at, end) {
			if at = s.Next(at.Add(time.Duration(random.Int64N(int64(want.Sub(at)))))); !at.Equal(want) {
				t.Fatalf("%q in %v: got %v, want %v", expression, location, at, want.In(location))
			}
		}
		if extra := s.Next(at); extra.Before(end) {
			t.Fatalf("%q in %v also fires at %v", expression, location, extra)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for expression, want := range map[string]string{
		"": "five fields", "0 0 7 * * *": "five fields", "@reboot": "five fields", "60 * * * *": "minute", "*/90 * * * *": "minute",
		"*/0 * * * *": "minute", "1,,2 * * * *": "minute", "0 22-2 * * *": "hour", "0 -1 * * *": "hour", "0 0 0 * *": "day of month",
		"0 0 L * *": "day of month", "0 0 1 13 *": "month", "0 0 * * 8": "day of week", "0 0 * * mon#2": "day of week",
	} {
		if _, err := Parse(expression, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want it to say %q", expression, err, want)
		}
	}
}

func TestWords(t *testing.T) {
	for expression, want := range map[string]string{
		"30 7 * * 1-5":     "at 07:30 on Monday to Friday",
		"* * * * *":        "every minute, every day",
		"*/15 9-17 * * *":  "every 15 minutes in the hours 9 to 17, every day",
		"*/45 * * * *":     "at minute 0 and 45 of every hour, every day",
		"@hourly":          "at minute 0 of every hour, every day",
		"0 8,20 1 1,7 *":   "at 08:00 and 20:00 on day 1 of the month, in January and July",
		"0 0 13 * fri":     "at 00:00 on day 13 of the month, and also on Friday",
		"0 0 1-31 * fri":   "at 00:00, every day",
		"0 0 */15 * 6,7":   "at 00:00 on day 1, 16 and 31 of the month, but only on Sunday and Saturday",
		"5 0-8/1 * * 0-7 ": "at minute 5 of the hours 0 to 8, every day",
	} {
		if got := hometest.Value(Parse(expression, time.UTC)).String(); got != want+" (UTC)" {
			t.Errorf("%q: got %q, want %q", expression, got, want)
		}
	}
}

func FuzzAnyScheduleMovesForward(f *testing.F) {
	f.Add("*/5 1-3 29 feb sun", int64(1_800_000_000))
	berlin := hometest.Value(zone.Load("Europe/Berlin"))
	f.Fuzz(func(t *testing.T, expression string, seconds int64) {
		s, err := Parse(expression, berlin)
		if err != nil {
			return
		}
		after := time.Unix(seconds&(1<<32-1), 0)
		if next := s.Next(after); s.String() == "" || !next.IsZero() && !next.After(after) {
			t.Errorf("after %v comes %v", after, next)
		}
	})
}

func BenchmarkNext(b *testing.B) {
	s, now := hometest.Value(Parse("30 7 * * mon-fri", hometest.Value(zone.Load("Europe/Berlin")))), time.Now()
	for b.Loop() {
		s.Next(now)
	}
}
