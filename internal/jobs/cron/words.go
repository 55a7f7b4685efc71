package cron

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"time"
)

// maxTimesListed is how many times of day are spelled out one by one.
const maxTimesListed = 6

// String says the schedule in words: "at 07:30 on Monday to Friday (Europe/Berlin)".
func (s Schedule) String() string {
	return fmt.Sprintf("%s%s (%s)", s.timeWords(), s.dayWords(), s.zone)
}

func (s Schedule) timeWords() string {
	minutes, hours := s.minutes.values(), s.hours.values()
	if len(minutes)*len(hours) <= maxTimesListed {
		var times []string
		for _, hour := range hours {
			for _, minute := range minutes {
				times = append(times, fmt.Sprintf("%02d:%02d", hour, minute))
			}
		}
		return "at " + listed(times)
	}
	step, even := evenStep(minutes)
	words, during := "at minute "+s.minutes.spans(strconv.Itoa), " of the hours "
	switch {
	case len(minutes) == 60:
		words = "every minute"
	case even:
		words, during = fmt.Sprintf("every %d minutes", step), " in the hours "
	case len(hours) == 24:
		words += " of every hour"
	}
	if len(hours) < 24 {
		words += during + s.hours.spans(strconv.Itoa)
	}
	return words
}

// evenStep reports whether minutes divide the hour evenly, from 0.
func evenStep(minutes []int) (step int, even bool) {
	for i, minute := range minutes {
		if minute*len(minutes) != i*60 {
			return 0, false
		}
	}
	return 60 / len(minutes), len(minutes) > 1
}

func (s Schedule) dayWords() string {
	everyDate, everyWeekday := len(s.days.values()) == 31, len(s.weekdays.values()) == 7
	dates := " on day " + s.days.spans(strconv.Itoa) + " of the month"
	weekdays := s.weekdays.spans(func(day int) string { return time.Weekday(day).String() })
	var words string
	switch {
	case everyDate && everyWeekday, s.eitherDay() && (everyDate || everyWeekday):
		words = ", every day"
	case everyDate:
		words = " on " + weekdays
	case everyWeekday:
		words = dates
	case s.eitherDay():
		words = dates + ", and also on " + weekdays
	default:
		words = dates + ", but only on " + weekdays
	}
	if len(s.months.values()) < 12 {
		words += ", in " + s.months.spans(func(month int) string { return time.Month(month).String() })
	}
	return words
}

func (f field) values() (values []int) {
	for rest := f.bits; rest != 0; rest &= rest - 1 {
		values = append(values, bits.TrailingZeros64(rest))
	}
	return values
}

// spans lists the values, with three or more in a row as "a to b".
func (f field) spans(name func(int) string) string {
	var parts []string
	for values := f.values(); len(values) > 0; {
		length := bits.TrailingZeros64(^(f.bits >> values[0]))
		if length < 3 {
			parts, values = append(parts, name(values[0])), values[1:]
		} else {
			parts, values = append(parts, name(values[0])+" to "+name(values[length-1])), values[length:]
		}
	}
	return listed(parts)
}

func listed(parts []string) string {
	last := len(parts) - 1
	if last == 0 {
		return parts[0]
	}
	return strings.Join(parts[:last], ", ") + " and " + parts[last]
}
