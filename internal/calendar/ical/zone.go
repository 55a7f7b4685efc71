package ical

import (
	"errors"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a parser's child can open no file
)

const (
	day = 24 * time.Hour
	// lastZoneYear is as far as the rules of a VTIMEZONE are followed.
	lastZoneYear   = 2100
	maxObservances = 50
)

// Zone gives the offset from UTC at an instant. A "wall" time in this package
// is what a clock in some zone shows, held as if it were UTC.
type Zone func(instant time.Time) time.Duration

// ZoneOf adapts a location.
func ZoneOf(location *time.Location) Zone {
	return func(instant time.Time) time.Duration {
		_, seconds := instant.In(location).Zone()
		return time.Duration(seconds) * time.Second
	}
}

// Readings gives the instants at which the clocks show wall: none if they skip
// it, and two if they go back over it.
func (z Zone) Readings(wall time.Time) (instants []time.Time) {
	for _, offset := range slices.Compact([]time.Duration{z(wall.Add(-day)), z(wall.Add(day))}) {
		if instant := wall.Add(-offset); z(instant) == offset {
			instants = append(instants, instant)
		}
	}
	return instants
}

// Instant follows RFC 5545: the first of two readings, and for a skipped time
// the offset from before the gap.
func (z Zone) Instant(wall time.Time) time.Time {
	if readings := z.Readings(wall); len(readings) > 0 {
		return readings[0]
	}
	return wall.Add(-z(wall.Add(-day)))
}

func (z Zone) wall(instant time.Time) time.Time { return instant.UTC().Add(z(instant)) }

// zones remembers zones by name or definition, which most events of a calendar share.
type zones map[string]Zone

// find prefers the tz database, since calendar programs embed outdated and
// partial definitions. Outlook's names are known only by their definitions.
func (known zones) find(name string, calendar *component) (Zone, error) {
	zone, tried := known[name]
	if !tried {
		if location, err := time.LoadLocation(name); err == nil {
			zone = ZoneOf(location)
		}
		known[name] = zone
	}
	if zone != nil {
		return zone, nil
	}
	for _, child := range calendar.children {
		if child.name == "VTIMEZONE" && child.text("TZID") == name {
			var err error
			definition := child.String()
			if known[definition] == nil {
				known[definition], err = definedZone(child)
			}
			return known[definition], err
		}
	}
	return nil, errors.New("its time zone is unknown")
}

type transition struct {
	at       time.Time
	from, to time.Duration
}

func definedZone(definition *component) (Zone, error) {
	if len(definition.children) > maxObservances {
		return nil, errMalformed
	}
	var all []transition
	for _, observance := range definition.children {
		more, err := transitions(observance)
		if all = append(all, more...); err != nil || len(all) > maxSteps {
			return nil, errMalformed
		}
	}
	if len(all) == 0 {
		return nil, errMalformed
	}
	slices.SortFunc(all, func(a, b transition) int { return a.at.Compare(b.at) })
	return func(instant time.Time) time.Duration {
		next, exact := slices.BinarySearchFunc(all, instant, func(t transition, at time.Time) int { return t.at.Compare(at) })
		switch {
		case exact:
			return all[next].to
		case next == 0:
			return all[0].from
		}
		return all[next-1].to
	}, nil
}

func transitions(observance *component) (all []transition, err error) {
	from, badFrom := parseOffset(observance.first("TZOFFSETFROM").value)
	to, badTo := parseOffset(observance.first("TZOFFSETTO").value)
	start, badStart := time.Parse(wallLayout, observance.first("DTSTART").value)
	if errors.Join(badFrom, badTo, badStart) != nil {
		return nil, errMalformed
	}
	if frequency, _ := parseRule(observance.first("RRULE").value).cut("FREQ"); frequency != "" && frequency != "YEARLY" {
		return nil, errRule
	}
	before := func(time.Time) time.Duration { return from }
	walls, err := repeat(observance, stamp{wall: start, zone: before}, time.Date(lastZoneYear, 1, 1, 0, 0, 0, 0, time.UTC))
	for _, p := range observance.all("RDATE") {
		for value := range strings.SplitSeq(p.value, ",") {
			wall, bad := time.Parse(wallLayout, value)
			walls, err = append(walls, wall), errors.Join(err, bad)
		}
	}
	for _, wall := range walls {
		all = append(all, transition{wall.Add(-from), from, to})
	}
	return all, err
}

func parseOffset(text string) (time.Duration, error) {
	parsed, err := time.Parse("-070000", (text + "0000000")[:7])
	_, seconds := parsed.Zone()
	return time.Duration(seconds) * time.Second, err
}
