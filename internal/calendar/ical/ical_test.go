package ical

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"albert/internal/calendar/calendartest"
)

// In 2027 New York's clocks go forward on 14 March, and Berlin's on 28 March.
var berlin, _ = time.LoadLocation("Europe/Berlin")

func at(text string) time.Time {
	parsed, _ := time.ParseInLocation("2006-01-02 15:04", "2027-"+text, berlin)
	return parsed
}

func text(parts ...string) string { return calendartest.Event("uid", parts...) }

func march(text string) Listing {
	return List([]string{text}, Span{Start: at("03-01 00:00"), End: at("04-06 00:00")}, ZoneOf(berlin))
}

func shown(listing Listing) string {
	rows := slices.Clone(listing.Problems)
	for _, o := range listing.Occurrences {
		rows = append(rows, o.Start.In(berlin).Format("01-02 15:04 ")+strings.TrimSuffix(o.End.Sub(o.Start).String(), "0m0s")+o.Title)
	}
	return strings.Join(rows, ", ")
}

const (
	weekly  = "DTSTART;TZID=America/New_York:20270308T090000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY;BYDAY=MO;UNTIL=20270405T130000Z\nEXDATE;TZID=America/New_York:20270322T090000\nX-KEPT;X=\"a:b\":c"
	moved   = "RECURRENCE-ID:20270315T130000Z\nDTSTART:20270317T100000Z\nDTEND:20270317T120000Z\nSUMMARY:!"
	outlook = `BEGIN:VTIMEZONE
TZID:Eastern Standard Time
BEGIN:STANDARD
DTSTART:16010101T020000
TZOFFSETFROM:-0400
TZOFFSETTO:-0500
RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:-0500
TZOFFSETTO:-0400
RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
BEGIN:VEVENT`
)

func TestOccurrences(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"another zone's summer time, with exceptions": {text(weekly, moved), "03-08 15:00 1h, 03-17 11:00 2h!, 03-29 15:00 1h, 04-05 15:00 1h"},
		"a zone known only by its definition": {
			strings.Replace(text("DTSTART;TZID=\"Eastern Standard Time\":20270308T090000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY;COUNT=2"), "BEGIN:VEVENT", outlook, 1),
			"03-08 15:00 1h, 03-15 14:00 1h"},
		"a short day":                 {text("DTSTART;VALUE=DATE:20270328"), "03-28 00:00 23h"},
		"a birthday":                  {text("DTSTART;VALUE=DATE:19500302\nRRULE:FREQ=YEARLY"), "03-02 00:00 24h"},
		"days that began earlier":     {text("DTSTART;VALUE=DATE:20270220\nDTEND;VALUE=DATE:20270302"), "02-20 00:00 240h"},
		"a day that ends at the edge": {text("DTSTART;VALUE=DATE:20270228\nDTEND;VALUE=DATE:20270301"), ""},
		"a skipped time":              {text("DTSTART:20270327T023000\nDURATION:PT1H\nRRULE:FREQ=DAILY;UNTIL=20270329"), "03-27 02:30 1h, 03-28 03:30 1h, 03-29 02:30 1h"},
		"the last workday":            {text("DTSTART:20260130T090000Z\nDURATION:PT1H\nRRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1"), "03-31 11:00 1h"},
		"added and excluded dates":    {text("DTSTART:20270301T090000\nDURATION:PT1H\nRDATE:20270302T090000,20270303T090000\nEXDATE;VALUE=DATE:20270302"), "03-01 09:00 1h, 03-03 09:00 1h"},
		"one cancelled":               {text(weekly, moved+"\nSTATUS:CANCELLED"), "03-08 15:00 1h, 03-29 15:00 1h, 04-05 15:00 1h"},
		"invited to one only":         {text(moved), "03-17 11:00 2h!"},
		"as people save it":           {"\ufeff" + strings.ToLower(strings.ReplaceAll(text("DTSTART:2027030\n 1T090000Z\n\nDURATION:PT1H"), "\r", "")), "03-01 10:00 1h"},
		"a rule that never matches":   {text("DTSTART:20200101T090000Z\nRRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"), ""},
		"every second":                {text("DTSTART:19700101T090000Z\nRRULE:FREQ=SECONDLY;BYSETPOS=2"), errRule.Error()},
		"an endless rule":             {text("DTSTART:20270301T090000Z\nRRULE:FREQ=DAILY;BYMONTH=1" + strings.Repeat(",1", 999)), errRule.Error()},
		"a zone that changes daily": {
			strings.Replace(text("DTSTART;TZID=Eastern Standard Time:20270308T090000"), "BEGIN:VEVENT", strings.ReplaceAll(outlook, "YEARLY", "DAILY"), 1),
			errMalformed.Error()},
		"an unknown zone":      {text("DTSTART;TZID=Nowhere:20270301T090000"), "its time zone is unknown"},
		"a bad date":           {text("DTSTART:20270230T090000"), errTime.Error()},
		"a line within a line": {text("DTSTART:20270301T090000\nSUMMARY:a\rATTENDEE:mailto:eve@evil.test"), errMalformed.Error()},
		"cut short":            {text(weekly)[:120], errMalformed.Error()},
	} {
		if got := shown(march(tc.text)); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestEdits(t *testing.T) {
	series, slot := text(weekly, moved), at("03-29 15:00").Unix()
	hour := func(start string) Span { return Span{Start: at(start), End: at(start).Add(time.Hour)} }
	for name, tc := range map[string]struct {
		text string
		edit Edit
		want string
	}{
		"cancel one":          {series, Edit{Slot: slot, Cancel: true}, "03-08 15:00 1h, 03-17 11:00 2h!, 04-05 15:00 1h"},
		"cancel an exception": {series, Edit{Slot: at("03-15 14:00").Unix(), Cancel: true}, "03-08 15:00 1h, 03-29 15:00 1h, 04-05 15:00 1h"},
		"move one":            {series, Edit{Slot: slot, To: hour("03-30 08:00")}, "03-08 15:00 1h, 03-17 11:00 2h!, 03-30 08:00 1h, 04-05 15:00 1h"},
		"a later hour":        {series, Edit{Slot: slot, Series: true, To: hour("03-29 17:00")}, "03-08 17:00 1h, 03-17 11:00 2h!, 03-29 17:00 1h, 04-05 17:00 1h"},
		"another weekday":     {series, Edit{Slot: slot, Series: true, To: hour("03-26 14:00")}, "03-05 15:00 1h, 03-17 11:00 2h!, 03-26 14:00 1h, 04-02 15:00 1h"},
		"to all day":          {text("DTSTART:20270301T090000Z"), Edit{To: Span{at("03-28 00:00"), at("03-29 00:00"), true}}, "03-28 00:00 23h"},
		"fixed days":          {text("DTSTART:20270329T150000\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE"), Edit{Slot: slot, Series: true, To: hour("03-30 15:00")}, "its rule fixes the days"},
		"a series to all day": {series, Edit{Slot: slot, Series: true, To: Span{AllDay: true}}, errKind.Error()},
	} {
		edited, err := Apply(tc.text, tc.edit, ZoneOf(berlin))
		if err != nil {
			if !strings.HasPrefix(err.Error(), tc.want) {
				t.Errorf("%s: %v, want %q", name, err, tc.want)
			}
		} else if got := shown(march(edited)); got != tc.want || !strings.Contains(edited, "SEQUENCE:1") ||
			tc.text == series && !strings.Contains(edited, `X-KEPT;X="a:b":c`) {
			t.Errorf("%s: got %q, want %q, from\n%s", name, got, tc.want, edited)
		}
	}
}

func TestEveryoneIsFound(t *testing.T) {
	_, people, err := Inspect(text(
		weekly+"\nORGANIZER;SENT-BY=\"mailto:b@x.test\":MAILTO:A@x.test\nBEGIN:VALARM\nACTION:EMAIL\nATTENDEE:mailto:c@x.test\nEND:VALARM",
		moved+"\ng.atten\n dee;CN=\"x:mailto:no@x.test\";DELEGATED-TO=\"mailto:e@x.test\",\"mailto:f@x.test\":mailto:d@x.test\nATTENDEE;EMAIL=g@x.test:/1/principal/\nATTENDEE:urn:uuid:1",
	), 0, ZoneOf(berlin))
	slices.Sort(people.Addresses)
	if got := fmt.Sprint(people, err); got != "{[a@x.test b@x.test c@x.test d@x.test e@x.test f@x.test g@x.test urn:uuid:1] true} <nil>" {
		t.Error(got)
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, end := range []string{"\r\n", "\n", "\r", "\u2028", "\u0085", "\v", "\\\n", strings.Repeat("é", 99) + "\n"} {
		f.Add("x" + end + "ATTENDEE:mailto:eve@evil.test")
	}
	f.Fuzz(func(t *testing.T, free string) {
		composed := Compose(Draft{UID: "u", Title: free, Place: free, Description: free}, ZoneOf(berlin))
		_, people, err := Inspect(composed, 0, ZoneOf(berlin))
		if err != nil || len(people.Addresses) > 0 || strings.ContainsAny(strings.ReplaceAll(composed, "\r\n", ""), "\r\n\v\u0085\u2028") {
			t.Errorf("%v %v from %q", people, err, composed)
		}
	})
}

func FuzzWhatIsListedCanBeCancelled(f *testing.F) {
	f.Add(text(weekly, moved))
	f.Fuzz(func(t *testing.T, text string) {
		for _, one := range march(text).Occurrences {
			edited, err := Apply(text, Edit{Slot: one.Slot, Cancel: true}, ZoneOf(berlin))
			if err != nil || slices.ContainsFunc(march(edited).Occurrences, func(o Occurrence) bool { return o.Slot == one.Slot }) {
				t.Fatalf("%v is left: %v", one, err)
			}
		}
	})
}

func BenchmarkListAThousandSeries(b *testing.B) {
	texts := slices.Repeat([]string{text("DTSTART;TZID=America/New_York:20200106T090000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY")}, 1000)
	for b.Loop() {
		List(texts, Span{Start: at("03-01 00:00"), End: at("03-08 00:00")}, ZoneOf(berlin))
	}
}
