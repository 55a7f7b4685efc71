package calendar

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"albert/internal/calendar/ical"
	"albert/internal/visible"
)

const (
	dayLayout           = "Mon 2006-01-02"
	minuteLayout        = "2006-01-02 15:04"
	firstYear, lastYear = 1970, 2099
)

// moment is a time as the agent gave it. A date stands for its local midnight.
type moment struct {
	time.Time
	date bool
}

func (o Options) parseMoment(argument, text string) (moment, error) {
	m, err := o.readMoment(strings.TrimSpace(text))
	if err == nil && (m.Year() < firstYear || m.Year() > lastYear) {
		err = fmt.Errorf("is not in the years %d to %d", firstYear, lastYear)
	}
	if err != nil {
		return m, fmt.Errorf("%s: %q %w", argument, visible.Clip(text, 60), err)
	}
	return m, nil
}

func (o Options) readMoment(text string) (moment, error) {
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return moment{o.midnight(date, 0), true}, nil
	}
	if n := len(time.DateOnly); len(text) > n && text[n] == 'T' {
		text = text[:n] + " " + text[n+1:]
	}
	for _, layout := range []string{time.DateTime, minuteLayout} {
		if wall, err := time.Parse(layout, text[:min(len(text), len(layout))]); err == nil {
			return o.inZone(wall, strings.TrimSpace(text[min(len(text), len(layout)):]))
		}
	}
	return moment{}, errors.New("is not a real date or time in the form YYYY-MM-DD or YYYY-MM-DD HH:MM")
}

func (o Options) inZone(wall time.Time, name string) (moment, error) {
	location, err := o.locationOf(name)
	if err != nil {
		return moment{}, err
	}
	switch readings := ical.ZoneOf(location).Readings(wall); len(readings) {
	case 0:
		return moment{}, errors.New("does not exist, since the clocks go forward then; choose another time")
	case 1:
		return moment{Time: readings[0].In(o.Zone)}, nil
	default:
		return moment{}, fmt.Errorf("happens twice, since the clocks go back then; end it with %s for the first or %s for the second",
			readings[0].In(location).Format("-07:00"), readings[1].In(location).Format("-07:00"))
	}
}

func (o Options) locationOf(name string) (*time.Location, error) {
	if name == "" {
		return o.Zone, nil
	}
	if offset, err := time.Parse("Z07:00", name); err == nil {
		_, seconds := offset.Zone()
		return time.FixedZone(name, seconds), nil
	}
	// An abbreviation such as EST or IST means different things to different people.
	if strings.Contains(name, "/") || name == "UTC" {
		if location, err := time.LoadLocation(name); err == nil {
			return location, nil
		}
	}
	return nil, errors.New("must end after its 24-hour time, or with an offset such as +02:00 or a zone such as Asia/Tokyo")
}

// midnight gives the start of the owner's day, some days after the date of t.
func (o Options) midnight(t time.Time, days int) time.Time {
	return ical.ZoneOf(o.Zone).Instant(time.Date(t.Year(), t.Month(), t.Day()+days, 0, 0, 0, 0, time.UTC)).In(o.Zone)
}

// asEnd includes the whole of a date.
func (o Options) asEnd(m moment) time.Time {
	if m.date {
		return o.midnight(m.Time, 1)
	}
	return m.Time
}

// parseSpan reads an event's times. With no end it is as long as like, if that
// is of the same kind, and otherwise an hour or a day.
func (o Options) parseSpan(start, end string, like *ical.Span) (ical.Span, error) {
	first, err := o.parseMoment("start", start)
	if err != nil {
		return ical.Span{}, err
	}
	span := ical.Span{Start: first.Time, AllDay: first.date}
	if end == "" {
		days, length := 1, time.Hour
		if like != nil && like.AllDay == span.AllDay {
			days, length = like.Days(), like.End.Sub(like.Start)
		}
		if span.End = span.Start.Add(length); span.AllDay {
			span.End = o.midnight(span.Start, days)
		}
		return span, nil
	}
	last, err := o.parseMoment("end", end)
	switch span.End = o.asEnd(last); {
	case err != nil:
		return span, err
	case last.date != first.date:
		return span, errors.New("start and end must both be dates, for an all-day event, or both have a time")
	case !span.End.After(span.Start):
		return span, fmt.Errorf("the end must come after the start, which is %s for the owner", span.Start.Format(minuteLayout))
	}
	return span, nil
}

func (o Options) parseRange(from, to string) (within ical.Span, err error) {
	first := moment{Time: o.midnight(time.Now().In(o.Zone), 0)}
	if from != "" {
		if first, err = o.parseMoment("from", from); err != nil {
			return within, err
		}
	}
	last := moment{Time: o.midnight(first.Time, 7)}
	if to != "" {
		if last, err = o.parseMoment("to", to); err != nil {
			return within, err
		}
	}
	switch within = (ical.Span{Start: first.Time, End: o.asEnd(last)}); {
	case !within.End.After(within.Start):
		err = fmt.Errorf("to must come after from, which is %s", first.Format(minuteLayout))
	case within.End.After(o.midnight(first.Time, 367)):
		err = errors.New("list at most a year at a time")
	}
	return within, err
}

// when words a span in the owner's zone.
func (o Options) when(span ical.Span) string {
	start, end := span.Start.In(o.Zone), span.End.In(o.Zone)
	first := start.Format(dayLayout)
	switch {
	case span.AllDay && span.Days() <= 1:
		return first + " all day"
	case span.AllDay:
		return first + " to " + o.midnight(end, -1).Format(dayLayout) + " all day"
	case first == end.Format(dayLayout) && start.Format("MST") == end.Format("MST"):
		return first + start.Format(" 15:04-") + end.Format("15:04 MST")
	}
	return first + start.Format(" 15:04 MST to ") + end.Format(dayLayout+" 15:04 MST")
}
