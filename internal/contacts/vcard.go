package contacts

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"albert/api"
	"albert/internal/mail/address"
	"albert/internal/visible"
)

// card is a vCard that is being read.
type card struct {
	api.Profile
	// spelled is the name as put together from its parts.
	spelled string
	remarks []string
}

// ReadVCards reads a file of vCards of version 2.1, 3 or 4, in constant memory
// but for the profiles. What cannot go in a profile is cut or left out, with a remark.
func ReadVCards(file io.Reader) (api.VCards, error) {
	read := api.VCards{Profiles: []api.Profile{}}
	var open []*card // version 2.1 nests a card for someone's assistant
	count, lines := 0, newLineScanner(file)
	for p := range properties(lines) {
		edge := strings.EqualFold(strings.TrimSpace(p.value), "VCARD")
		switch last := len(open) - 1; {
		case p.name == "BEGIN" && edge:
			if count++; count > MaxContacts {
				return read, api.Invalid("the file has more than %d cards; export fewer", MaxContacts)
			}
			open = append(open, &card{})
		case last < 0:
		case p.name == "END" && edge:
			open[last].finish(&read)
			open = open[:last]
		default:
			open[last].take(p)
		}
	}
	switch err := lines.Err(); {
	case err != nil:
		return read, api.Invalid("cannot read the vCards: %v", err)
	case count == 0:
		return read, api.Invalid("this holds no vCard; export the contacts as vCard (.vcf), not as CSV")
	case len(open) > 0:
		return read, api.Invalid("a card has no END:VCARD, so the file is cut off or damaged; export it again")
	}
	return read, nil
}

func (c *card) take(p property) {
	switch p.name {
	case "FN":
		c.Name = cmp.Or(c.Name, c.line(p.whole()))
	case "N":
		n := append(p.parts(), "", "", "", "") // family, given, middle, prefix, suffix
		c.spelled = c.line(strings.Join([]string{n[3], n[1], n[2], n[0], n[4]}, " "))
	case "ORG":
		parts := p.parts()
		c.Organization = c.line(strings.Join(distinct(parts[:min(len(parts), maxEntries)]), ", "))
	case "BDAY":
		c.Birthday = birthday(c.line(p.whole()))
	case "TEL":
		c.add(&c.Phones, c.line(strings.TrimPrefix(p.whole(), "tel:")))
	case "EMAIL":
		text := strings.TrimPrefix(p.whole(), "mailto:")
		if normal, err := address.Normal(text); err == nil {
			c.add(&c.Addresses, normal)
		} else if text != "" {
			c.remark(fmt.Sprintf("left out %q, which is not a plain mail address", visible.Clip(text, 80)))
		}
	case "NICKNAME":
		c.note("Nickname: ", p.whole())
	case "TITLE":
		c.note("Title: ", p.whole())
	case "ADR":
		parts := p.parts()
		c.note("Address: ", strings.Join(distinct(parts[:min(len(parts), maxEntries)]), ", "))
	case "NOTE":
		c.note("", p.whole())
	}
}

func (c *card) remark(text string) {
	if len(c.remarks) < maxEntries && !slices.Contains(c.remarks, text) {
		c.remarks = append(c.remarks, text)
	}
}

func (c *card) clip(text string, limit int) string {
	clipped := visible.Clip(text, limit)
	if clipped != text {
		c.remark(fmt.Sprintf("cut a text at %d characters", limit))
	}
	return clipped
}

// line drops the marks that phones put around a pasted number and after an emoji.
func (c *card) line(text string) string {
	return c.clip(visible.Squeeze(strings.Map(func(r rune) rune {
		if r == '\ufe0f' || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)), maxLine)
}

// birthday writes a date as YYYY-MM-DD, or as --MM-DD if it has no year, for which Apple writes 1604.
func birthday(text string) string {
	for _, layout := range []string{time.DateOnly, "20060102", "--0102"} {
		if date, err := time.Parse(layout, text); err == nil {
			if date.Year() == 0 || date.Year() == 1604 {
				return date.Format("--01-02")
			}
			return date.Format(time.DateOnly)
		}
	}
	return text
}

func (c *card) note(label, text string) {
	if text != "" {
		c.Notes = c.clip(strings.TrimSpace(c.Notes+"\n"+label+text), maxNotes)
	}
}

func (c *card) add(list *[]string, entry string) {
	switch {
	case entry == "" || slices.Contains(*list, entry):
	case len(*list) == maxEntries:
		c.remark(fmt.Sprintf("kept only the first %d addresses and numbers", maxEntries))
	default:
		*list = append(*list, entry)
	}
}

func (c *card) finish(read *api.VCards) {
	c.Name = c.line(cmp.Or(slices.Concat([]string{c.Name, c.spelled, c.Organization}, c.Addresses, c.Phones)...))
	if c.Name == "" {
		read.Remarks = append(read.Remarks, "Left out a card with no name, address or number.")
		return
	}
	read.Profiles = append(read.Profiles, c.Profile)
	for _, remark := range c.remarks {
		read.Remarks = append(read.Remarks, fmt.Sprintf("%q: %s.", c.Name, remark))
	}
}
