package ical

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

const (
	dateLayout = "20060102"
	wallLayout = "20060102T150405"
	utcLayout  = "20060102T150405Z"
)

var errTime = errors.New("one of its times is malformed")

// stamp is a date or a time, and the way in which it is written.
type stamp struct {
	wall   time.Time
	zone   Zone
	layout string
	params []string
}

func utcStamp(instant time.Time) stamp {
	return stamp{wall: instant.UTC(), zone: ZoneOf(time.UTC), layout: utcLayout}
}

func dateStamp(wall time.Time, local Zone) stamp {
	return stamp{wall, local, dateLayout, []string{"VALUE=DATE"}}
}

func (s stamp) instant() time.Time { return s.zone.Instant(s.wall) }

func (s stamp) allDay() bool { return s.layout == dateLayout }

func (s stamp) onWall(wall time.Time) stamp {
	s.wall = wall
	return s
}

// at writes another instant in the same way, or in UTC if that way cannot name it.
func (s stamp) at(instant time.Time) stamp {
	if s.wall = s.zone.wall(instant); !s.allDay() && !s.instant().Equal(instant) {
		return utcStamp(instant)
	}
	return s
}

func (s stamp) property(name string) property {
	return property{name, s.params, s.wall.Format(s.layout)}
}

// parseStamp reads a value that is in zone unless it says that it is in UTC.
func parseStamp(value string, zone Zone) (stamp, error) {
	value = strings.ToUpper(strings.TrimSpace(value))
	if wall, err := time.Parse(utcLayout, value); err == nil {
		return utcStamp(wall), nil
	}
	if wall, err := time.Parse(wallLayout, value); err == nil {
		return stamp{wall: wall, zone: zone, layout: wallLayout}, nil
	}
	if wall, err := time.Parse(dateLayout, value); err == nil {
		return dateStamp(wall, zone), nil
	}
	return stamp{}, errTime
}

// length keeps days apart, since not all of them have 24 hours.
type length struct {
	days  int
	exact time.Duration
}

func (l length) after(start stamp) time.Time {
	return start.zone.Instant(start.wall.AddDate(0, 0, l.days)).Add(l.exact)
}

func parseLength(text string) (l length, err error) {
	text, ok := strings.CutPrefix(strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(text)), "+"), "P")
	days, clock, _ := strings.Cut(text, "T")
	if weeks, found := strings.CutSuffix(days, "W"); found {
		l.days, err = strconv.Atoi(weeks)
		l.days *= 7
	} else if days != "" {
		l.days, err = strconv.Atoi(strings.TrimSuffix(days, "D"))
	}
	if clock != "" && err == nil {
		l.exact, err = time.ParseDuration(strings.ToLower(clock))
	}
	if !ok || err != nil || l.days < 0 || l.days > maxSteps || l.exact < 0 {
		return l, errTime
	}
	return l, nil
}
