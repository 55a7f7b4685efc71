// Package cron reads classic cron expressions, finds their slots in a time
// zone and says them in words. It does no I/O.
package cron

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Schedule is a cron expression in a zone.
type Schedule struct {
	minutes, hours, days, months, weekdays field
	zone                                   *time.Location
}

// field is the set of values that one part of an expression takes.
type field struct {
	bits uint64
	// star says that it starts with "*", which classic cron gives a meaning.
	star bool
}

func (f field) has(value int) bool { return f.bits>>value&1 == 1 }

// unit is what a field may hold. Its names count from low.
type unit struct {
	name      string
	low, high int
	names     []string
}

var units = [...]unit{
	{"minute", 0, 59, nil},
	{"hour", 0, 23, nil},
	{"day of month", 1, 31, nil},
	{"month", 1, 12, []string{"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"}},
	{"day of week", 0, 7, []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}},
}

var shorthands = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
}

// Parse reads five fields, or a shorthand such as @daily.
func Parse(expression string, zone *time.Location) (Schedule, error) {
	text := strings.ToLower(strings.TrimSpace(expression))
	parts := strings.Fields(cmp.Or(shorthands[text], text))
	if len(parts) != len(units) {
		return Schedule{}, fmt.Errorf("the schedule %.60q must have five fields (minute, hour, day of month, month, day of week), "+
			`as in "30 7 * * mon-fri"`, expression)
	}
	s := Schedule{zone: zone}
	for i, into := range []*field{&s.minutes, &s.hours, &s.days, &s.months, &s.weekdays} {
		into.star = parts[i][0] == '*'
		for item := range strings.SplitSeq(parts[i], ",") {
			bits, ok := units[i].read(item)
			if !ok {
				return Schedule{}, units[i].refuse(item)
			}
			into.bits |= bits
		}
	}
	const sunday = 7 // as well as 0
	s.weekdays.bits = s.weekdays.bits&^(1<<sunday) | s.weekdays.bits>>sunday
	return s, nil
}

func (u unit) refuse(item string) error {
	values := fmt.Sprintf("a number from %d to %d", u.low, u.high)
	if u.names != nil {
		values += ", a short name such as " + u.names[1]
	}
	return fmt.Errorf("the schedule's %s cannot be %.20q; write *, %s, a rising range such as 1-5, a step such as */2, or a list of these", u.name, item, values)
}

func (u unit) read(item string) (bits uint64, ok bool) {
	span, stepText, stepped := strings.Cut(item, "/")
	step := 1
	if stepped {
		// A step beyond the field, as in */90, would not mean what it seems to.
		if step, _ = strconv.Atoi(stepText); step < 1 || step > u.high-u.low+1 {
			return 0, false
		}
	}
	from, to := u.low, u.high
	if span != "*" {
		first, last, ranged := strings.Cut(span, "-")
		switch from = u.value(first); {
		case ranged && last == "sun" && u.value(last) == 0 && from > 0:
		case ranged:
			to = u.value(last)
		case !stepped:
			to = from
		}
	}
	if from < u.low || to > u.high || from > to {
		return 0, false
	}
	for value := from; value <= to; value += step {
		bits |= 1 << value
	}
	return bits, true
}

// value gives -1 for what is neither a number nor a name.
func (u unit) value(text string) int {
	if at := slices.Index(u.names, text); at >= 0 {
		return u.low + at
	}
	if number, err := strconv.ParseUint(text, 10, 8); err == nil {
		return int(number)
	}
	return -1
}

// Zone is the zone whose clock the schedule follows.
func (s Schedule) Zone() *time.Location { return s.zone }
