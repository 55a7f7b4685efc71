package ical

import (
	"errors"
	"slices"
	"strings"
	"time"

	"albert/internal/visible"
)

const (
	// MaxLine is the most characters of a title or place.
	MaxLine = 120
	// MaxListed is the most occurrences in one listing.
	MaxListed = 500
)

// Span is when something happens. An all-day one runs between two midnights.
type Span struct {
	Start, End time.Time
	AllDay     bool
}

// Occurrence is one appearance of an event in the calendar.
type Occurrence struct {
	Span
	Title, Place       string
	Repeats, Described bool
	// Slot names it within its series: the Unix time at which the rule puts it.
	Slot int64
	// Source is the index of its text.
	Source int
}

// Listing is what some texts hold for a range of time.
type Listing struct {
	// Occurrences are in order of their start. More says that later ones were left out.
	Occurrences []Occurrence
	More        bool
	// People is keyed by Source.
	People map[int]People
	// Problems has a reason for each text that could not be read.
	Problems []string
}

// List gives the occurrences that overlap a range.
func List(texts []string, within Span, local Zone) Listing {
	listing, known := Listing{People: map[int]People{}}, zones{}
	for i, text := range texts {
		var found []Occurrence
		e, err := open(text, local, known)
		if err == nil {
			found, err = e.occurrences(within)
		}
		if err != nil {
			listing.Problems = append(listing.Problems, err.Error())
			continue
		}
		for _, one := range found {
			one.Source = i
			listing.Occurrences = append(listing.Occurrences, one)
		}
		if len(found) > 0 {
			listing.People[i] = peopleOf(e.calendar)
		}
		if len(listing.Occurrences) > 4*MaxListed {
			listing.trim()
		}
	}
	listing.trim()
	return listing
}

func (l *Listing) trim() {
	slices.SortStableFunc(l.Occurrences, func(a, b Occurrence) int { return a.Start.Compare(b.Start) })
	if len(l.Occurrences) > MaxListed {
		l.Occurrences, l.More = l.Occurrences[:MaxListed], true
	}
}

func (s Span) overlaps(within Span) bool {
	return s.Start.Before(within.End) && (s.End.After(within.Start) || s.Start.Equal(within.Start))
}

func (e *event) occurrences(within Span) (found []Occurrence, err error) {
	add := func(part *component, slot int64, start stamp, l length) {
		span := Span{start.instant(), l.after(start), start.allDay()}
		if span.overlaps(within) && !strings.EqualFold(part.first("STATUS").value, "CANCELLED") {
			found = append(found, Occurrence{
				Span: span, Slot: slot, Repeats: e.repeats(), Described: part.text("DESCRIPTION") != "",
				Title: visible.Clip(part.text("SUMMARY"), MaxLine), Place: visible.Clip(part.text("LOCATION"), MaxLine),
			})
		}
	}
	taken := map[int64]bool{}
	if e.master != nil {
		excluded, badExclusion := e.stamps("EXDATE")
		starts, l, err := e.starts(within)
		if err := errors.Join(badExclusion, err); err != nil {
			return nil, err
		}
		for _, s := range excluded {
			taken[e.slot(s)] = true
		}
		for _, start := range starts {
			if slot := start.instant().Unix(); !taken[slot] && e.overrides[slot] == nil {
				taken[slot] = true
				add(e.master, slot, start, l)
			}
		}
	}
	for slot, part := range e.overrides {
		start, l, err := e.timing(part)
		if err != nil {
			return nil, err
		}
		if !taken[slot] {
			add(part, slot, start, l)
		}
	}
	return found, nil
}

// starts gives at least those starts of the master that could touch the range.
func (e *event) starts(within Span) (starts []stamp, l length, err error) {
	first, l, err := e.timing(e.master)
	if err != nil {
		return nil, l, err
	}
	if starts, err = e.stamps("RDATE"); err != nil {
		return nil, l, err
	}
	walls, err := repeat(e.master, first, within.End.UTC().Add(day))
	earliest := within.Start.AddDate(0, 0, -l.days-2).Add(-l.exact)
	for _, wall := range walls {
		if wall.After(earliest) {
			starts = append(starts, first.onWall(wall))
		}
	}
	return starts, l, err
}

// Inspect gives the description of one occurrence, and everyone in its event.
func Inspect(text string, slot int64, local Zone) (string, People, error) {
	e, err := open(text, local, zones{})
	if err != nil {
		return "", People{}, err
	}
	description := ""
	for _, part := range []*component{e.master, e.overrides[slot]} {
		if part != nil {
			description = part.text("DESCRIPTION")
		}
	}
	return description, peopleOf(e.calendar), nil
}
