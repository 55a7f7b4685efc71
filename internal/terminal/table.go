package terminal

import (
	"slices"
	"strings"

	extast "github.com/yuin/goldmark/extension/ast"
)

const (
	columnGap       = 2
	narrowestColumn = 6
)

// table wraps cells to fit. With too many columns for that, it lists each row.
func (d document) table(table *extast.Table, limit int) []line {
	var rows [][]line
	widths := make([]int, len(table.Alignments))
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		look := plain
		if row.Kind() == extast.KindTableHeader {
			look = bold
		}
		cells := make([]line, len(widths))
		for i, cell := 0, row.FirstChild(); i < len(cells) && cell != nil; i, cell = i+1, cell.NextSibling() {
			cells[i] = slices.Concat(d.inlines(cell, look)...)
			widths[i] = min(max(widths[i], cells[i].width(), 2), limit)
		}
		rows = append(rows, cells)
	}
	if !shrink(widths, limit) {
		return records(rows, limit)
	}
	rule := make([]line, len(widths))
	for i, width := range widths {
		rule[i] = line{dim.of(strings.Repeat("─", width))}
	}
	var lines []line
	for _, cells := range slices.Insert(rows, 1, rule) {
		lines = append(lines, tableRow(cells, widths, table.Alignments)...)
	}
	return lines
}

// shrink narrows the widest columns until all fit, and reports whether they do.
func shrink(widths []int, limit int) bool {
	for ceiling := slices.Max(widths); ; ceiling-- {
		total := -columnGap
		for i := range widths {
			widths[i] = min(widths[i], ceiling)
			total += widths[i] + columnGap
		}
		if total <= limit || ceiling <= narrowestColumn {
			return total <= limit
		}
	}
}

func tableRow(cells []line, widths []int, alignments []extast.Alignment) []line {
	var lines []line
	var ends []int // the column that each line has reached
	start := 0
	for i, cell := range cells {
		for row, part := range cell.wrap(widths[i]) {
			if row == len(lines) {
				lines, ends = append(lines, nil), append(ends, 0)
			}
			at := start
			switch spare := widths[i] - part.width(); alignments[i] {
			case extast.AlignRight:
				at += spare
			case extast.AlignCenter:
				at += spare / 2
			default:
			}
			lines[row] = append(append(lines[row], blank(at-ends[row])), part...)
			ends[row] = at + part.width()
		}
		start += widths[i] + columnGap
	}
	return lines
}

func records(rows [][]line, limit int) []line {
	if len(rows) == 1 {
		return wrapAll(rows[0], limit)
	}
	var lines []line
	for n, cells := range rows[1:] {
		if n > 0 {
			lines = append(lines, nil)
		}
		for i, cell := range cells {
			lines = append(lines, slices.Concat(rows[0][i], line{plain.of(": ")}, cell).wrap(limit)...)
		}
	}
	return lines
}
