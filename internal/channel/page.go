package channel

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"albert/internal/visible"
)

// The margins that mark each line of a model's text as that model's.
const (
	agentMargin    = "│ "
	reporterMargin = "┆ "
	// foldMark follows the margin where a line too long for one message goes on.
	foldMark = "↪ "
)

// page is text on its way to a phone, as lines that each fit in a message.
type page []string

// say adds one line of Albert's own. Foreign text in it cannot start another
// line, neither by a line break nor by padding.
func (p *page) say(text string) {
	p.add("", visible.Line(visible.Squeeze(text)))
}

// fact says "label: value" for each value that is not empty. It keeps padding, and shows it.
func (p *page) fact(label string, values ...string) {
	for _, value := range values {
		if value != visible.Squeeze(value) {
			value = strings.ReplaceAll(strconv.Quote(value), " ", "␣")
		}
		if value != "" {
			p.add("", label+": "+visible.Line(value))
		}
	}
}

// prose adds a model's running text behind its margin.
func (p *page) prose(margin, text string) {
	text = strings.Trim(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	if strings.TrimSpace(text) != "" {
		p.lines(margin, visible.Prose(text))
	}
}

// exact adds text that the owner is to approve: every character shows.
func (p *page) exact(name, text string) {
	p.say("· " + name + ":")
	p.lines(agentMargin, visible.Text(text))
}

func (p *page) lines(margin, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.add(margin, line)
	}
}

func (p *page) add(margin, line string) {
	for prefix := margin; ; prefix = margin + foldMark {
		head, rest := cut(line, maxMessage-width(prefix))
		*p = append(*p, prefix+head)
		if line = rest; line == "" {
			return
		}
	}
}

// cut takes at most room units off a line, after a space if there is a late one.
func cut(line string, room int) (head, rest string) {
	for at, r := range line {
		if room -= utf16.RuneLen(r); room >= 0 {
			continue
		}
		if space := strings.LastIndexByte(line[:at], ' '); space > at/2 {
			at = space + 1
		}
		return line[:at], line[at:]
	}
	return line, ""
}

func width(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// messages packs the lines, and breaks between paragraphs where that leaves a
// message at least half full.
func (p page) messages() (packed []Outgoing) {
	for len(p) > 0 {
		count, paragraph := 0, 0
		for used := -1; count < len(p); count++ {
			if used += 1 + width(p[count]); used > maxMessage {
				if paragraph > 0 {
					count = paragraph
				}
				break
			}
			if used > maxMessage/2 && (p[count] == agentMargin || p[count] == "") {
				paragraph = count + 1
			}
		}
		packed, p = append(packed, Outgoing{Text: strings.Join(p[:count], "\n")}), p[count:]
	}
	return packed
}

// remark is a message of Albert's own, one line for each argument.
func remark(lines ...string) []Outgoing {
	var p page
	for _, line := range lines {
		p.say(line)
	}
	return p.messages()
}
