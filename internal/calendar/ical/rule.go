package ical

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/teambition/rrule-go"
)

const (
	// maxSteps bounds the repetitions of one event: a daily one for 270 years.
	maxSteps     = 100_000
	maxRuleBytes = 500
	// The library follows a rule that never matches as far as the year 9999. The
	// calendar repeats every 400 years, so rules are followed this much later,
	// where that end is near.
	yearsAhead = 19 * 400
)

var errRule = errors.New("it repeats in a way that Albert cannot follow")

// rule is the parts of an RRULE, in order.
type rule []string

func parseRule(text string) rule {
	return strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool { return r == ';' || r == ' ' })
}

// cut gives the value of one part, and the rule without it.
func (r rule) cut(name string) (value string, rest rule) {
	for _, part := range r {
		if after, found := strings.CutPrefix(part, name+"="); found {
			value = after
		} else {
			rest = append(rest, part)
		}
	}
	return value, rest
}

func (r rule) String() string { return strings.Join(r, ";") }

// repeat gives the wall times of start and of its repetitions up to limit.
func repeat(c *component, start stamp, limit time.Time) ([]time.Time, error) {
	walls, rules := []time.Time{start.wall}, c.all("RRULE")
	if len(rules) > 1 || c.has("EXRULE") || len(c.first("RRULE").value) > maxRuleBytes {
		return nil, errRule
	}
	if len(rules) == 0 || start.wall.After(limit) {
		return walls, nil
	}
	until, rest := parseRule(rules[0].value).cut("UNTIL")
	if until != "" {
		last, err := lastWall(until, start.zone)
		if err != nil {
			return nil, err
		}
		if last.Before(limit) {
			limit = last
		}
	}
	next, err := rest.iterator(start.wall, limit)
	if err != nil {
		return nil, err
	}
	for wall, ok := next(); ok; wall, ok = next() {
		if wall = wall.AddDate(-yearsAhead, 0, 0); wall.After(start.wall) {
			walls = append(walls, wall)
		}
		if len(walls) > maxSteps {
			return nil, errRule
		}
	}
	return walls, nil
}

func lastWall(until string, zone Zone) (time.Time, error) {
	last, err := parseStamp(until, zone)
	switch last.layout {
	case dateLayout:
		return last.wall.Add(day - time.Second), nil
	case utcLayout:
		return zone.wall(last.wall), nil
	}
	return last.wall, err
}

// iterator refuses the rules with which one invitation could stall every listing.
func (r rule) iterator(start, limit time.Time) (rrule.Next, error) {
	options, err := rrule.StrToROption(r.String())
	if err != nil || options.Freq > rrule.DAILY || len(options.Byminute) > 1 || len(options.Bysecond) > 1 || len(options.Byhour) > 24 {
		return nil, errRule
	}
	options.Dtstart, options.Until = start.AddDate(yearsAhead, 0, 0), limit.AddDate(yearsAhead, 0, 0)
	repetitions, err := rrule.NewRRule(*options)
	if err != nil {
		return nil, errRule
	}
	return repetitions.Iterator(), nil
}

// shifted gives the rule of a series whose first start moves from one wall time to another.
func (r rule) shifted(start stamp, to time.Time) (rule, error) {
	until, r := r.cut("UNTIL")
	weekday, plain := r.cut("BYDAY")
	frequency, _ := r.cut("FREQ")
	sameDay := start.wall.Format(dateLayout) == to.Format(dateLayout)
	switch {
	case strings.Contains(r.String(), "BYHOUR") || strings.Contains(r.String(), "BYMINUTE"):
		return nil, errors.New("its rule fixes the time of day; move one occurrence, or the series in a calendar program")
	case sameDay:
	case frequency == "WEEKLY" && weekday == weekdayOf(start.wall) && !strings.Contains(plain.String(), "BY"):
		r = slices.Concat(plain, rule{"BYDAY=" + weekdayOf(to)})
	case strings.Contains(r.String(), "BY") || frequency != "DAILY" && frequency != "WEEKLY":
		return nil, errors.New("its rule fixes the days, so the series can move only to another time of day; move one occurrence, or the series in a calendar program")
	}
	if until == "" {
		return r, nil
	}
	last, err := lastWall(until, start.zone)
	end := start.onWall(last.Add(to.Sub(start.wall)))
	if len(start.params) > 0 && !start.allDay() {
		end = utcStamp(end.instant())
	}
	return append(r, "UNTIL="+end.wall.Format(end.layout)), err
}

func weekdayOf(wall time.Time) string { return strings.ToUpper(wall.Weekday().String()[:2]) }
