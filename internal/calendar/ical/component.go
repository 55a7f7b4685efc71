// Package ical reads and edits iCalendar text, and does no I/O. List, Inspect
// and Apply take foreign bytes, so they run only in a parser's child. Their
// errors never quote those bytes.
package ical

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxDepth  = 8
	foldBytes = 74
)

var errMalformed = errors.New("it is not well-formed iCalendar")

// property keeps its parameters and value as written, so that an edit leaves
// the rest of an event as it was.
type property struct {
	name   string
	params []string
	value  string
}

type component struct {
	name       string
	properties []property
	children   []*component
}

func parse(text string) (*component, error) {
	unfold := strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "", "\r\n", "\n")
	open := []*component{{}}
	for line := range strings.SplitSeq(unfold.Replace(strings.TrimPrefix(text, "\ufeff")), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		p, ok := parseLine(line)
		current, word := open[len(open)-1], strings.ToUpper(strings.TrimSpace(p.value))
		switch {
		case !ok, len(open) > maxDepth, p.name == "END" && (len(open) == 1 || word != current.name):
			return nil, errMalformed
		case p.name == "BEGIN":
			child := &component{name: word}
			current.children, open = append(current.children, child), append(open, child)
		case p.name == "END":
			open = open[:len(open)-1]
		default:
			current.properties = append(current.properties, p)
		}
	}
	if top := open[0].children; len(open) == 1 && len(top) == 1 && top[0].name == "VCALENDAR" {
		return top[0], nil
	}
	return nil, errMalformed
}

func parseLine(line string) (property, bool) {
	// A server could take a lone carriage return for the start of a line that Albert never saw.
	if strings.Contains(line, "\r") {
		return property{}, false
	}
	var parts []string
	start, quoted := 0, false
	for i, r := range line {
		if r == '"' {
			quoted = !quoted
		}
		if quoted || r != ';' && r != ':' {
			continue
		}
		if parts, start = append(parts, line[start:i]), i+1; r == ':' {
			// Some parsers accept a group, as in "item1.ATTENDEE".
			name := parts[0][strings.LastIndex(parts[0], ".")+1:]
			return property{strings.ToUpper(strings.TrimSpace(name)), parts[1:], line[start:]}, true
		}
	}
	return property{}, false
}

// param gives each value of a parameter, joined by commas.
func (p property) param(name string) string {
	var values []string
	for _, param := range p.params {
		if key, value, _ := strings.Cut(param, "="); strings.EqualFold(key, name) {
			values = append(values, strings.ReplaceAll(value, `"`, ""))
		}
	}
	return strings.Join(values, ",")
}

func (c *component) all(name string) (found []property) {
	for _, p := range c.properties {
		if p.name == name {
			found = append(found, p)
		}
	}
	return found
}

// first gives the zero property if there is none of that name.
func (c *component) first(name string) property {
	if i := slices.IndexFunc(c.properties, func(p property) bool { return p.name == name }); i >= 0 {
		return c.properties[i]
	}
	return property{}
}

func (c *component) has(name string) bool { return c.first(name).name != "" }

func (c *component) text(name string) string {
	value := c.first(name).value
	if !strings.Contains(value, `\`) {
		return value
	}
	return strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\N`, "\n", `\,`, ",", `\;`, ";").Replace(value)
}

func (c *component) add(name, value string, params ...string) {
	c.properties = append(c.properties, property{name, params, value})
}

// addText is the only way by which free text enters an event.
func (c *component) addText(name, text string) {
	escaped := strings.NewReplacer(`\`, `\\`, ",", `\,`, ";", `\;`,
		"\r\n", `\n`, "\n", `\n`, "\r", `\n`, "\u0085", `\n`, "\u2028", `\n`, "\u2029", `\n`).Replace(text)
	escaped = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, escaped)
	if escaped != "" {
		c.add(name, escaped)
	}
}

func (c *component) remove(names ...string) {
	c.properties = slices.DeleteFunc(c.properties, func(p property) bool { return slices.Contains(names, p.name) })
}

func (c *component) set(p property) {
	c.remove(p.name)
	c.properties = append(c.properties, p)
}

func (c *component) String() string {
	var out bytes.Buffer
	c.write(&out)
	return out.String()
}

func (c *component) write(out *bytes.Buffer) {
	out.WriteString("BEGIN:" + c.name + "\r\n")
	for _, p := range c.properties {
		line := strings.Join(append([]string{p.name}, p.params...), ";") + ":" + p.value
		for len(line) > foldBytes {
			cut := foldBytes
			for cut > foldBytes-utf8.UTFMax && !utf8.RuneStart(line[cut]) {
				cut--
			}
			out.WriteString(line[:cut] + "\r\n ")
			line = line[cut:]
		}
		out.WriteString(line + "\r\n")
	}
	for _, child := range c.children {
		child.write(out)
	}
	out.WriteString("END:" + c.name + "\r\n")
}
