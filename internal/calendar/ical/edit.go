package ical

import (
	"errors"
	"slices"
	"strconv"
	"time"
)

// Draft is a new event. Its addresses must be in their normal form.
type Draft struct {
	Span
	UID, Title, Place, Description string
	Organiser                      string
	Guests                         []string
}

// Compose writes a new event.
func Compose(d Draft, local Zone) string {
	part := &component{name: "VEVENT"}
	part.addText("UID", d.UID)
	part.set(utcStamp(time.Now()).property("DTSTAMP"))
	setSpan(part, d.Span, utcStamp(d.Start), local)
	part.addText("SUMMARY", d.Title)
	part.addText("LOCATION", d.Place)
	part.addText("DESCRIPTION", d.Description)
	if len(d.Guests) > 0 {
		part.add("ORGANIZER", "mailto:"+d.Organiser)
		part.add("ATTENDEE", "mailto:"+d.Organiser, "ROLE=CHAIR", "PARTSTAT=ACCEPTED")
	}
	for _, guest := range d.Guests {
		part.add("ATTENDEE", "mailto:"+guest, "PARTSTAT=NEEDS-ACTION", "RSVP=TRUE")
	}
	calendar := &component{name: "VCALENDAR", children: []*component{part}}
	calendar.add("VERSION", "2.0")
	calendar.add("PRODID", "-//Albert//EN")
	return calendar.String()
}

// setSpan writes times in the zone of like, where it can.
func setSpan(part *component, span Span, like stamp, local Zone) {
	if span.AllDay {
		like = dateStamp(span.Start, local)
	} else if like.allDay() {
		like = utcStamp(span.Start)
	}
	part.remove("DURATION", "DTEND")
	part.set(like.at(span.Start).property("DTSTART"))
	if span.End.After(span.Start) {
		part.set(like.at(span.End).property("DTEND"))
	}
}

// Edit moves or cancels the occurrence in a slot, or its whole series.
type Edit struct {
	Slot           int64
	Series, Cancel bool
	// To is where that occurrence goes. The rest of a series keeps in step, and
	// takes its length only if Resize is set.
	To     Span
	Resize bool
	// Owner is the owner's address.
	Owner string
}

// Apply gives the edited text, which is empty if nothing is left of the event.
func Apply(text string, edit Edit, local Zone) (string, error) {
	e, err := open(text, local, zones{})
	switch {
	case err != nil:
		return "", err
	case e.master == nil && e.overrides[edit.Slot] == nil:
		return "", errors.New("it has no such occurrence")
	case edit.Cancel && (edit.Series || !e.repeats()):
		return "", nil
	case edit.Cancel:
		err = e.cancelOne(edit)
	case edit.Series && e.repeats():
		err = e.moveSeries(edit)
	default:
		err = e.moveOne(edit)
	}
	if err != nil || len(e.parts()) == 0 {
		return "", err
	}
	return e.calendar.String(), nil
}

// revise marks a part as newer. Only its organiser may count its versions.
func revise(part *component, owner string) {
	now := utcStamp(time.Now())
	part.set(now.property("DTSTAMP"))
	part.set(now.property("LAST-MODIFIED"))
	organiser := part.first("ORGANIZER")
	if address, _ := bare(organiser.value); address == "" || address == owner || organiser.param("EMAIL") == owner {
		sequence, _ := strconv.Atoi(part.first("SEQUENCE").value)
		part.set(property{name: "SEQUENCE", value: strconv.Itoa(sequence + 1)})
	}
}

func (e *event) cancelOne(edit Edit) error {
	e.calendar.children = slices.DeleteFunc(e.calendar.children, func(c *component) bool { return c == e.overrides[edit.Slot] })
	if e.master == nil {
		return nil
	}
	first, _, err := e.timing(e.master)
	if err != nil {
		return err
	}
	e.master.properties = append(e.master.properties, first.at(time.Unix(edit.Slot, 0)).property("EXDATE"))
	revise(e.master, edit.Owner)
	return nil
}

var errKind = errors.New("a repeating event cannot change between all-day and timed")

func (e *event) moveOne(edit Edit) error {
	part := e.overrides[edit.Slot]
	if part == nil {
		part = e.master
	}
	start, _, err := e.timing(part)
	switch {
	case err != nil:
		return err
	case e.repeats() && start.allDay() != edit.To.AllDay:
		return errKind
	case e.repeats() && part == e.master:
		part = &component{part.name, slices.Clone(part.properties), part.children}
		part.remove("RRULE", "RDATE", "EXDATE")
		part.set(start.at(time.Unix(edit.Slot, 0)).property("RECURRENCE-ID"))
		e.calendar.children = append(e.calendar.children, part)
	}
	setSpan(part, edit.To, start, e.local)
	revise(part, edit.Owner)
	return nil
}

// moveSeries shifts by wall time in the series' own zone, so that it keeps its
// hour across changes of the clocks, and its exceptions keep their places.
func (e *event) moveSeries(edit Edit) error {
	if e.master == nil {
		return errors.New("the calendar holds only some occurrences of that series; move them one by one")
	}
	first, l, err := e.timing(e.master)
	if err != nil {
		return err
	}
	if first.allDay() != edit.To.AllDay {
		return errKind
	}
	by := first.zone.wall(edit.To.Start).Sub(first.zone.wall(time.Unix(edit.Slot, 0)))
	shift := func(slot int64) stamp { return first.onWall(first.zone.wall(time.Unix(slot, 0)).Add(by)) }
	place := func(part *component, start stamp, l length) {
		if edit.Resize {
			l = edit.To.length()
		}
		setSpan(part, Span{start.instant(), l.after(start), start.allDay()}, start, e.local)
	}
	if err := e.shiftRules(first, by, shift); err != nil {
		return err
	}
	for slot, part := range e.overrides {
		start, own, err := e.timing(part)
		if err != nil {
			return err
		}
		// An occurrence that was moved by itself stays where it was put.
		if slot == edit.Slot || start.instant().Unix() == slot {
			place(part, shift(slot), own)
		}
		part.set(shift(slot).property("RECURRENCE-ID"))
		revise(part, edit.Owner)
	}
	place(e.master, first.onWall(first.wall.Add(by)), l)
	revise(e.master, edit.Owner)
	return nil
}

func (e *event) shiftRules(first stamp, by time.Duration, shift func(slot int64) stamp) error {
	for _, name := range []string{"EXDATE", "RDATE"} {
		stamps, err := e.stamps(name)
		if err != nil {
			return err
		}
		e.master.remove(name)
		for _, s := range stamps {
			e.master.properties = append(e.master.properties, shift(e.slot(s)).property(name))
		}
	}
	if !e.master.has("RRULE") {
		return nil
	}
	shifted, err := parseRule(e.master.first("RRULE").value).shifted(first, first.wall.Add(by))
	e.master.set(property{name: "RRULE", value: shifted.String()})
	return err
}

func (s Span) length() length {
	if s.AllDay {
		return length{days: s.Days()}
	}
	return length{exact: s.End.Sub(s.Start)}
}

// Days is the length of an all-day span.
func (s Span) Days() int { return int(s.End.Sub(s.Start).Round(day) / day) }
