package ical

import (
	"cmp"
	"slices"
	"strings"
)

// event is one CalDAV resource: a single event, or a series with its exceptions.
type event struct {
	calendar *component
	local    Zone
	known    zones
	// master is nil if the owner was invited to some occurrences only.
	master *component
	// overrides are keyed by the Unix time of the start that each replaces.
	overrides map[int64]*component
}

func open(text string, local Zone, known zones) (*event, error) {
	calendar, err := parse(text)
	if err != nil {
		return nil, err
	}
	e := &event{calendar: calendar, local: local, known: known, overrides: map[int64]*component{}}
	for _, part := range e.parts() {
		if !part.has("RECURRENCE-ID") {
			if e.master != nil {
				return nil, errMalformed
			}
			e.master = part
		}
	}
	for _, part := range e.parts() {
		if part != e.master {
			replaced, err := e.stamp(part.first("RECURRENCE-ID"))
			if err != nil || part.first("RECURRENCE-ID").param("RANGE") != "" {
				return nil, cmp.Or(err, errRule)
			}
			e.overrides[e.slot(replaced)] = part
		}
	}
	return e, nil
}

func (e *event) parts() []*component {
	return slices.DeleteFunc(slices.Clone(e.calendar.children), func(c *component) bool { return c.name != "VEVENT" })
}

func (e *event) repeats() bool {
	return len(e.overrides) > 0 || e.master != nil && (e.master.has("RRULE") || e.master.has("RDATE"))
}

// slot names the occurrence that an exception is about. Some programs give a
// time for an all-day series, or only a date for a timed one.
func (e *event) slot(s stamp) int64 {
	if e.master != nil {
		if start, err := e.stamp(e.master.first("DTSTART")); err == nil && start.allDay() != s.allDay() {
			s = start.onWall(s.wall.Truncate(day).Add(start.wall.Sub(start.wall.Truncate(day))))
		}
	}
	return s.instant().Unix()
}

// stamp reads one value. Dates, and times with no zone, are in the owner's zone.
func (e *event) stamp(p property) (stamp, error) {
	s, err := parseStamp(p.value, e.local)
	if name := p.param("TZID"); err == nil && name != "" && s.layout == wallLayout {
		s.zone, err = e.known.find(name, e.calendar)
		s.params = slices.DeleteFunc(slices.Clone(p.params), func(param string) bool { return !strings.HasPrefix(strings.ToUpper(param), "TZID=") })
	}
	return s, err
}

// stamps reads every value of the master's EXDATE or RDATE properties.
func (e *event) stamps(name string) (all []stamp, err error) {
	for _, p := range e.master.all(name) {
		for value := range strings.SplitSeq(p.value, ",") {
			if strings.Contains(value, "/") {
				return nil, errRule
			}
			s, err := e.stamp(property{name, p.params, value})
			if err != nil {
				return nil, err
			}
			all = append(all, s)
		}
	}
	return all, nil
}

func (e *event) timing(part *component) (start stamp, l length, err error) {
	if start, err = e.stamp(part.first("DTSTART")); err != nil {
		return start, l, err
	}
	switch {
	case part.has("DTEND"):
		end, err := e.stamp(part.first("DTEND"))
		if err != nil {
			return start, l, err
		}
		if start.allDay() {
			l.days = int(end.wall.Sub(start.wall) / day)
		} else {
			l.exact = max(end.instant().Sub(start.instant()), 0)
		}
	case part.has("DURATION"):
		l, err = parseLength(part.first("DURATION").value)
	}
	if start.allDay() {
		l = length{days: max(l.days, 1)}
	}
	return start, l, err
}
