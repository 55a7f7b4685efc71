package office

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Edit asks for new values in one sheet of a file.
type Edit struct {
	File []byte
	// Sheet may be empty if there is only one.
	Sheet string
	// Cells holds what a person would type into each, by address.
	Cells map[string]string
}

// Edited is the file after an Edit.
type Edited struct {
	File  []byte
	Sheet string
	// Stale counts the other formulas that lost their stored values.
	Stale int
}

// editor changes the bytes of the cells concerned, and leaves the rest as it is.
type editor struct {
	*workbook
	target sheet
	typed  map[address]string
	// withFormulas holds the sheets that were read, and parts what replaces each part.
	withFormulas, parts map[string][]byte
	// columns are the target's settings for columns.
	columns     []*node
	addedStyles []string
	lostFormula bool
}

// SetCells makes an edit. No formula keeps a value that may now be wrong, and
// the file asks to be calculated when it is next opened.
func SetCells(edit Edit) (Edited, error) {
	e, err := newEditor(edit)
	if err != nil {
		return Edited{}, err
	}
	formulas, err := e.survey()
	if err != nil {
		return Edited{}, err
	}
	var changed []region
	for at := range e.typed {
		changed = append(changed, region{strings.ToLower(e.target.name), area{at, at}})
	}
	stale := staleAfter(changed, formulas)
	for _, s := range e.sheets {
		if err := e.rewriteSheet(s, stale); err != nil {
			return Edited{}, err
		}
	}
	e.addStyles()
	e.askForCalculation()
	if err := e.dropCalculationOrder(); err != nil {
		return Edited{}, err
	}
	file, err := e.rewrite(e.parts)
	return Edited{file, e.target.name, len(stale)}, err
}

func newEditor(edit Edit) (*editor, error) {
	notWorkbook := errors.New("it is not an xlsx file; edit_file changes CSV and other text")
	if !bytes.HasPrefix(edit.File, []byte("PK")) {
		return nil, notWorkbook
	}
	a, main, err := openArchive(edit.File)
	if errors.Is(err, ErrForeign) || err == nil && main.root.name != "workbook" {
		err = notWorkbook
	}
	if err != nil {
		return nil, err
	}
	e := &editor{typed: map[address]string{}, withFormulas: map[string][]byte{}, parts: map[string][]byte{}}
	if e.workbook, err = openWorkbook(a, main); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(edit.Cells)) {
		at, ok := parseAddress(strings.TrimSpace(name))
		if !ok {
			return nil, fmt.Errorf("%q is not the address of a single cell, such as B2", name)
		}
		if _, twice := e.typed[at]; twice {
			return nil, fmt.Errorf("%q is given twice", name)
		}
		e.typed[at] = edit.Cells[name]
	}
	var names []string
	for _, e.target = range e.sheets {
		if strings.EqualFold(e.target.name, edit.Sheet) || edit.Sheet == "" && len(e.sheets) == 1 {
			return e, nil
		}
		names = append(names, strconv.Quote(e.target.name))
	}
	return nil, fmt.Errorf("sheet must be one of %s", strings.Join(names, ", "))
}

// survey lists the formulas that stay, and refuses what a spreadsheet program would.
func (e *editor) survey() (formulas []formula, err error) {
	for _, s := range e.sheets {
		data, err := e.read(s.part)
		if err != nil {
			return nil, err
		}
		if s != e.target && !bytes.Contains(data, []byte("<f")) && !bytes.Contains(data, []byte(":f")) {
			continue
		}
		e.withFormulas[s.part] = data
		name := strings.ToLower(s.name)
		root, err := eachRow(data, func(r row) error {
			for _, c := range r.cells {
				if c.child("f") == nil {
					continue
				}
				filled := c.fills()
				if at, found := e.typedIn(filled); s == e.target && found && filled.from != filled.to {
					return fmt.Errorf("%s is part of the array formula in %s, so it cannot be set alone", at, filled)
				}
				if _, replaced := e.typed[c.at]; !replaced || s != e.target {
					formulas = append(formulas, formula{region{name, filled}, c.formula})
				}
			}
			return nil
		})
		if err == nil && s == e.target {
			e.columns = root.child("cols").all("col")
			err = e.checkLayout(root)
		}
		if err != nil {
			return nil, err
		}
	}
	return formulas, nil
}

// fills is the area that a cell's formula gives values to.
func (c cell) fills() area {
	if filled, ok := parseArea(c.child("f").attribute("ref")); ok && c.child("f").attribute("t") != "shared" {
		return filled
	}
	return area{c.at, c.at}
}

func (e *editor) typedIn(a area) (address, bool) {
	if a.from == a.to {
		_, found := e.typed[a.from]
		return a.from, found
	}
	for at := range e.typed {
		if a.holds(at) {
			return at, true
		}
	}
	return address{}, false
}

func (e *editor) checkLayout(root *node) error {
	for _, merge := range root.child("mergeCells").all("mergeCell") {
		merged, _ := parseArea(merge.attribute("ref"))
		for at := range e.typed {
			if merged.holds(at) && at != merged.from {
				return fmt.Errorf("%s is hidden by the merged cell %s; set %s", at, merged, merged.from)
			}
		}
	}
	links, err := e.archive.links(e.target.part)
	for _, name := range ofKind(links, "table") {
		table, err := e.parse(name)
		if err != nil {
			return err
		}
		heading, _ := parseArea(table.root.attribute("ref"))
		heading.to.row = heading.from.row
		if at, found := e.typedIn(heading); found && table.root.attribute("headerRowCount") != "0" {
			return fmt.Errorf("%s names a column of the table %q, which formulas refer to; rename it in a spreadsheet program", at, table.root.attribute("displayName"))
		}
	}
	return err
}

func (e *editor) askForCalculation() {
	root := e.main.root
	settings := root.child("calcPr")
	if settings == nil {
		settings = root.kin("calcPr")
		for _, earlier := range []string{"sheets", "functionGroups", "externalReferences", "definedNames"} {
			if n := root.child(earlier); n != nil {
				settings.start, settings.end = n.end, n.end
			}
		}
	}
	e.parts[e.main.name] = applySplices(e.main.data, settings.replace(settings.with("fullCalcOnLoad", "1").around("")))
}

// dropCalculationOrder removes a list of formula cells that Excel rebuilds when
// it is missing, and reports as damage when it is wrong.
func (e *editor) dropCalculationOrder() error {
	chains := ofKind(e.links, "calcChain")
	if len(chains) == 0 || !e.lostFormula {
		return nil
	}
	e.parts[chains[0]] = nil
	for _, name := range []string{"[Content_Types].xml", linksName(e.main.name)} {
		listing, err := e.parse(name)
		if err != nil {
			return err
		}
		for _, entry := range listing.root.children {
			if strings.Contains(entry.attribute("ContentType")+entry.attribute("Type"), "calcChain") {
				e.parts[name] = applySplices(listing.data, entry.replace(""))
			}
		}
	}
	return nil
}
