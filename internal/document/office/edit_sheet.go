package office

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// sheetEdit is one pass over the rows of a sheet.
type sheetEdit struct {
	*editor
	data    []byte
	splices []splice
	order   order
	// pending are the cells still to set, in the order of the file.
	pending []address
	// stale holds the cells whose formulas lose their values, and staleArrays
	// the areas that those passed so far fill.
	stale       map[address]bool
	staleArrays []area
	// unshared are the shared formulas whose first cell was replaced.
	unshared map[string]bool
}

func (e *editor) rewriteSheet(s sheet, stale []formula) error {
	pass := &sheetEdit{editor: e, data: e.withFormulas[s.part], stale: map[address]bool{}, unshared: map[string]bool{}}
	name := strings.ToLower(s.name)
	for _, f := range stale {
		if f.sheet == name {
			pass.stale[f.from] = true
		}
	}
	if s == e.target {
		pass.pending = slices.SortedFunc(maps.Keys(e.typed), func(a, b address) int { return cmp.Or(a.row-b.row, a.column-b.column) })
	} else if len(pass.stale) == 0 {
		return nil
	}
	added := slices.Clone(pass.pending)
	root, err := eachRow(pass.data, pass.row)
	if err != nil {
		return err
	}
	rows := root.child("sheetData")
	if rows == nil {
		return ErrForeign
	}
	if err := pass.order.within(rows); err != nil {
		return err
	}
	last, err := pass.newRows(rows, lastRow+1)
	pass.appendTo(rows, last)
	if used, ok := parseArea(root.child("dimension").attribute("ref")); ok && len(added) > 0 {
		for _, at := range added {
			used = used.including(at)
		}
		pass.add(root.child("dimension").replace(root.child("dimension").with("ref", used.String()).around("")))
	}
	e.parts[s.part] = applySplices(pass.data, pass.splices...)
	return err
}

func (p *sheetEdit) add(s splice) {
	if s.markup != "" {
		p.splices = append(p.splices, s)
	}
}

func (p *sheetEdit) appendTo(n *node, markup string) {
	if n.inner == n.end && markup != "" { // written as <row/>
		p.add(n.replace(n.around(markup)))
	} else {
		p.add(splice{n.innerEnd, n.innerEnd, markup})
	}
}

// newRows writes the pending cells that lie above a row.
func (p *sheetEdit) newRows(kin *node, before int) (string, error) {
	var out strings.Builder
	for len(p.pending) > 0 && p.pending[0].row < before {
		r := row{node: kin.kin("row").with("r", strconv.Itoa(p.pending[0].row)), number: p.pending[0].row}
		cells, err := p.newCells(r, lastColumn+1)
		if err != nil {
			return "", err
		}
		out.WriteString(r.around(cells))
	}
	return out.String(), nil
}

func (p *sheetEdit) isPending(r row) bool { return len(p.pending) > 0 && p.pending[0].row == r.number }

// newCells writes the pending cells of a row that lie left of a column.
func (p *sheetEdit) newCells(r row, before int) (string, error) {
	var out strings.Builder
	for ; p.isPending(r) && p.pending[0].column < before; p.pending = p.pending[1:] {
		at := p.pending[0]
		markup, err := p.filled(r.kin("c").with("s", p.inheritedStyle(r, at.column)), at)
		if err != nil {
			return "", err
		}
		out.WriteString(markup)
	}
	return out.String(), nil
}

func (p *sheetEdit) inheritedStyle(r row, column int) string {
	if r.flag("customFormat") {
		return r.attribute("s")
	}
	for _, c := range p.columns {
		if c.number("min") <= column && column <= c.number("max") {
			return c.attribute("style")
		}
	}
	return ""
}

func (p *sheetEdit) row(r row) error {
	if err := p.order.admit(r); err != nil {
		return err
	}
	above, err := p.newRows(r.node, r.number)
	if err != nil {
		return err
	}
	p.add(splice{r.start, r.start, above})
	p.staleArrays = slices.DeleteFunc(p.staleArrays, func(a area) bool { return a.to.row < r.number })
	touched := p.isPending(r)
	var cells strings.Builder
	for _, c := range r.cells {
		left, err := p.newCells(r, c.at.column)
		if err != nil {
			return err
		}
		markup, err := p.cell(r, c)
		if err != nil {
			return err
		}
		if touched {
			cells.WriteString(left + cmp.Or(markup, p.markup(c.node)))
		} else {
			p.add(c.replace(markup))
		}
	}
	if touched {
		right, err := p.newCells(r, lastColumn+1)
		// Spans is a hint of which columns the row uses.
		p.add(r.replace(r.with("spans", "").around(cells.String() + right + p.markup(r.child("extLst")))))
		return err
	}
	return nil
}

func (p *sheetEdit) markup(n *node) string {
	if n == nil {
		return ""
	}
	return string(p.data[n.start:n.end])
}

// cell gives what replaces a cell, or nothing if it stays.
func (p *sheetEdit) cell(r row, c cell) (string, error) {
	f := c.child("f")
	if p.isPending(r) && p.pending[0].column == c.at.column {
		p.pending, p.lostFormula = p.pending[1:], p.lostFormula || f != nil
		if f.attribute("t") == "shared" && f.content() != "" {
			p.unshared[f.attribute("si")] = true
		}
		return p.filled(c.with("cm", "").with("vm", ""), c.at)
	}
	stale := p.stale[c.at] || slices.ContainsFunc(p.staleArrays, func(a area) bool { return a.holds(c.at) })
	unshared := f.attribute("t") == "shared" && p.unshared[f.attribute("si")]
	if !stale && !unshared {
		return "", nil
	}
	formula := p.markup(f)
	if unshared {
		formula = c.kin("f").around(escape(c.formula))
	}
	if !stale {
		return c.around(formula + p.markup(c.child("v"))), nil
	}
	if filled := c.fills(); filled.from != filled.to {
		p.staleArrays = append(p.staleArrays, filled)
	}
	return c.with("t", "").with("vm", "").around(formula), nil
}
