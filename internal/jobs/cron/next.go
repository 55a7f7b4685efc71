package cron

import "time"

// horizonYears is the longest wait for a 29 February on a given weekday.
const horizonYears = 41

// Next gives the first slot after a time, in the schedule's zone, or the zero
// time if there will never be one.
//
// Daylight saving is handled as classic cron does. A schedule whose minute or
// hour starts with "*" follows the clock. Any other runs once for a time that
// repeats, and at the end of the gap for one that is skipped.
func (s Schedule) Next(after time.Time) time.Time {
	fixed := !s.minutes.star && !s.hours.star
	limit := after.AddDate(horizonYears, 0, 0)
	// Each round searches one period in which the zone's offset stays the same.
	for from := after.Truncate(time.Minute).Add(time.Minute).In(s.zone); from.Before(limit); {
		offset := offsetAt(from)
		start, end := from.ZoneBounds()
		wall := from.UTC().Add(offset)
		if fixed && !start.IsZero() {
			// What the clock would have shown at the start, had it not been changed.
			unchanged := start.UTC().Add(offsetAt(start.Add(-time.Second)))
			if skipped := s.match(unchanged, wall); from.Equal(start) && !skipped.IsZero() {
				return from
			}
			if unchanged.After(wall) {
				wall = unchanged
			}
		}
		if end.IsZero() {
			end = limit
		} else if !end.After(from) {
			end = from.Add(24 * time.Hour) // ZoneBounds ends a leap year a day early
		}
		if found := s.match(wall, end.UTC().Add(offset)); !found.IsZero() {
			return found.Add(-offset).In(s.zone)
		}
		from = end.In(s.zone)
	}
	return time.Time{}
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// match finds the first reading of a clock, from wall up to end, that fits. The
// readings are held as UTC, where every day has 24 hours.
func (s Schedule) match(wall, end time.Time) time.Time {
	for wall.Before(end) {
		switch {
		case !s.onDay(wall):
			wall = wall.Truncate(24 * time.Hour).Add(24 * time.Hour)
		case !s.hours.has(wall.Hour()):
			wall = wall.Truncate(time.Hour).Add(time.Hour)
		case !s.minutes.has(wall.Minute()):
			wall = wall.Truncate(time.Minute).Add(time.Minute)
		default:
			return wall
		}
	}
	return time.Time{}
}

func (s Schedule) onDay(wall time.Time) bool {
	_, month, day := wall.Date()
	byDate, byWeekday := s.days.has(day), s.weekdays.has(int(wall.Weekday()))
	return s.months.has(int(month)) && (byDate && byWeekday || s.eitherDay() && (byDate || byWeekday))
}

// eitherDay reports whether one of the two day fields is enough.
func (s Schedule) eitherDay() bool { return !s.days.star && !s.weekdays.star }
