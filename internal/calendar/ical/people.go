package ical

import "strings"

// People is everyone to whom a server might write about an event.
type People struct {
	// Addresses are as written, less "mailto:". Not each need be a mail address.
	Addresses []string
	// Attended says that the event itself has attendees, if only the owner.
	Attended bool
}

// peopleOf looks everywhere: an exception can have guests of its own, and an
// alarm can send mail.
func peopleOf(c *component) (people People) {
	people.gather(c)
	return people
}

func (people *People) gather(c *component) {
	for _, p := range c.properties {
		if p.name != "ATTENDEE" && p.name != "ORGANIZER" {
			continue
		}
		people.Attended = people.Attended || p.name == "ATTENDEE" && c.name != "VALARM"
		// Some servers name their own users by a path, and give the address beside it.
		if value, isMail := bare(p.value); isMail || p.param("EMAIL") == "" {
			people.Addresses = append(people.Addresses, value)
		}
		for _, name := range []string{"EMAIL", "SENT-BY", "DELEGATED-TO", "DELEGATED-FROM", "MEMBER"} {
			for _, value := range strings.FieldsFunc(p.param(name), func(r rune) bool { return r == ',' }) {
				value, _ = bare(value)
				people.Addresses = append(people.Addresses, value)
			}
		}
	}
	for _, child := range c.children {
		people.gather(child)
	}
}

func bare(value string) (address string, isMail bool) {
	address, isMail = strings.CutPrefix(strings.ToLower(strings.TrimSpace(value)), "mailto:")
	return address, isMail || strings.Contains(address, "@")
}
