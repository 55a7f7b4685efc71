package office

import (
	"strconv"
	"strings"
)

const (
	lastRow    = 1 << 20
	lastColumn = 1 << 14
)

// An address counts from 1.
type address struct{ row, column int }

func (a address) String() string { return columnName(a.column) + strconv.Itoa(a.row) }

func columnName(column int) (name string) {
	for ; column > 0; column = (column - 1) / 26 {
		name = string(rune('A'+(column-1)%26)) + name
	}
	return name
}

// A corner is one end of a reference: a cell, a column (no row) or a row (no column).
type corner struct {
	address
	fixedRow, fixedColumn bool
}

func parseCorner(text string) (c corner, ok bool) {
	text, c.fixedColumn = strings.CutPrefix(text, "$")
	for ; text != "" && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z' && c.column <= lastColumn; text = text[1:] {
		c.column = c.column*26 + int(text[0]|0x20-'a') + 1
	}
	if text, c.fixedRow = strings.CutPrefix(text, "$"); c.column == 0 {
		c.fixedRow, c.fixedColumn = c.fixedColumn, false
	}
	if text != "" {
		number, err := strconv.ParseUint(text, 10, 31)
		if c.row = int(number); err != nil || number == 0 {
			return corner{}, false
		}
	}
	return c, c.address != address{} && c.row <= lastRow && c.column <= lastColumn
}

func (c corner) moved(rows, columns int) (text string) {
	switch {
	case c.fixedColumn:
		text = "$" + columnName(c.column)
	case c.column > 0:
		text = columnName(c.column + columns)
	}
	switch {
	case c.fixedRow:
		text += "$" + strconv.Itoa(c.row)
	case c.row > 0:
		text += strconv.Itoa(c.row + rows)
	}
	return text
}

func parseAddress(text string) (address, bool) {
	c, ok := parseCorner(text)
	return c.address, ok && c.row > 0 && c.column > 0
}

// parseCorners reads A1, A1:B2, A:B or 1:2.
func parseCorners(text string) (corners []corner, ok bool) {
	for end := range strings.SplitSeq(text, ":") {
		c, ok := parseCorner(end)
		if !ok {
			return nil, false
		}
		corners = append(corners, c)
	}
	return corners, len(corners) > 1 || corners[0].row > 0 && corners[0].column > 0
}

// An area is a rectangle of cells. The zero area holds none.
type area struct{ from, to address }

func parseArea(text string) (a area, ok bool) {
	corners, ok := parseCorners(text)
	if !ok {
		return area{}, false
	}
	a = area{corners[0].address, corners[0].address}
	for _, c := range corners {
		a = a.including(c.address)
	}
	if a.from.row == 0 {
		a.to.row = lastRow
	}
	if a.from.column == 0 {
		a.to.column = lastColumn
	}
	return a, true
}

func (a area) including(at address) area {
	return area{address{min(a.from.row, at.row), min(a.from.column, at.column)}, address{max(a.to.row, at.row), max(a.to.column, at.column)}}
}

func (a area) overlaps(b area) bool {
	return a.from.row <= b.to.row && b.from.row <= a.to.row && a.from.column <= b.to.column && b.from.column <= a.to.column
}

func (a area) holds(at address) bool { return a.overlaps(area{at, at}) }

func (a area) String() string { return a.from.String() + ":" + a.to.String() }
