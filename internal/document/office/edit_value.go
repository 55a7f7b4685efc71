package office

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	maxCellCharacters = 32767
	// The built-in formats for a date, and for one with a time.
	dateFormat, dateTimeFormat = "14", "22"
)

// plainNumber leaves out what would lose a digit as a number, such as 00123 or a card's number.
var plainNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]?\d{1,2})?$`)
})

// filled writes a cell with its new value, taken as a spreadsheet takes what is typed.
func (e *editor) filled(c *node, at address) (string, error) {
	c = c.with("r", at.String()).with("t", "")
	typed, format := e.typed[at], e.format(c.number("s"))
	serial, isTime := parseTime(typed, e.from1904)
	switch {
	case typed == "":
		return c.around(""), nil
	case utf8.RuneCountInString(typed) > maxCellCharacters:
		return "", fmt.Errorf("%s: a cell holds at most %d characters", at, maxCellCharacters)
	case typed[0] == '=':
		formula, err := storedFormula(typed[1:])
		if err != nil {
			return "", fmt.Errorf("%s: %w", at, err)
		}
		return c.around(c.kin("f").around(escape(formula))), nil
	case format.isText():
	case plainNumber().MatchString(typed):
		return c.around(c.kin("v").around(typed)), nil
	case typed == "TRUE":
		return c.with("t", "b").around(c.kin("v").around("1")), nil
	case typed == "FALSE":
		return c.with("t", "b").around(c.kin("v").around("0")), nil
	case isTime && format.isTime():
		return c.around(c.kin("v").around(general(serial))), nil
	case isTime && len(e.formats) > 0:
		return c.with("s", e.dateStyle(c.number("s"), serial)).around(c.kin("v").around(general(serial))), nil
	}
	text := c.kin("t").with("xml:space", "preserve").around(escape(storedText(strings.TrimPrefix(typed, "'"))))
	return c.with("t", "inlineStr").around(c.kin("is").around(text)), nil
}

// dateStyle gives the index of a style that is like another, but shows a date.
func (e *editor) dateStyle(like int, serial float64) string {
	styles := e.styles.root.child("cellXfs").all("xf")
	style, format := styles[min(max(like, 0), len(styles)-1)], dateFormat
	if serial != math.Trunc(serial) {
		format = dateTimeFormat
	}
	markup := style.with("numFmtId", format).with("applyNumberFormat", "1").around(string(e.styles.data[style.inner:style.innerEnd]))
	if !slices.Contains(e.addedStyles, markup) {
		e.addedStyles = append(e.addedStyles, markup)
	}
	return strconv.Itoa(len(styles) + slices.Index(e.addedStyles, markup))
}

func (e *editor) addStyles() {
	if len(e.addedStyles) == 0 {
		return
	}
	list := e.styles.root.child("cellXfs")
	styles := string(e.styles.data[list.inner:list.innerEnd]) + strings.Join(e.addedStyles, "")
	counted := list.with("count", strconv.Itoa(len(e.formats)+len(e.addedStyles)))
	e.parts[e.styles.name] = applySplices(e.styles.data, list.replace(counted.around(styles)))
}
