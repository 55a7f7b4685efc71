package office

import "errors"

var errOrder = errors.New("a sheet's rows or cells are out of order; open and save it in a spreadsheet program")

// order checks what one pass over a sheet relies on. Without it, an edit could
// leave a cell there twice, or set another.
type order struct {
	// start and end enclose the rows so far, and number is that of the last.
	start, end, number int
}

func (o *order) admit(r row) error {
	if r.number <= o.number || r.number > lastRow || r.start < o.end {
		return errOrder
	}
	if o.number == 0 {
		o.start = r.start
	}
	o.end, o.number = r.end, r.number
	column := 0
	for _, c := range r.cells {
		if c.at.row != r.number || c.at.column <= column {
			return errOrder
		}
		column = c.at.column
	}
	return nil
}

// within checks that the rows lie in the element that is meant to hold them.
func (o *order) within(rows *node) error {
	if o.number > 0 && (o.start < rows.inner || o.end > rows.innerEnd) {
		return errOrder
	}
	return nil
}
