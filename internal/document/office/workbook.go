package office

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

type workbook struct {
	*archive
	main, styles part
	links        []link
	sheets       []sheet
	// formats are the number formats, by the index of a cell's style.
	formats  []numberFormat
	from1904 bool
}

type sheet struct {
	name, part string
	hidden     bool
}

func openWorkbook(a *archive, main part) (b *workbook, err error) {
	b = &workbook{archive: a, main: main, from1904: main.root.child("workbookPr").flag("date1904")}
	if b.links, err = a.links(main.name); err != nil {
		return nil, err
	}
	if b.styles, err = a.linked(b.links, "styles"); err != nil {
		return nil, err
	}
	custom := byAttribute(b.styles.root.child("numFmts").all("numFmt"), "numFmtId")
	for _, style := range b.styles.root.child("cellXfs").all("xf") {
		code := custom[style.attribute("numFmtId")].attribute("formatCode")
		if code == "" {
			code = builtInFormat(style.number("numFmtId"))
		}
		b.formats = append(b.formats, parseFormat(code))
	}
	byID := map[string]link{}
	for _, l := range b.links {
		byID[l.id] = l
	}
	for _, n := range main.root.child("sheets").all("sheet") {
		if l := byID[n.attribute("id")]; l.kind == "worksheet" {
			b.sheets = append(b.sheets, sheet{n.attribute("name"), l.target, strings.HasSuffix(n.attribute("state"), "idden")})
		}
	}
	if len(b.sheets) == 0 {
		return nil, damaged(errors.New("it has no sheet"))
	}
	return b, nil
}

func (b *workbook) format(style int) numberFormat {
	if style < 0 || style >= len(b.formats) {
		return nil
	}
	return b.formats[style]
}

type row struct {
	*node
	number int
	cells  []cell
}

type cell struct {
	*node
	at address
	// formula is spelt out, even if the file gives only that of an earlier cell.
	formula string
}

// eachRow holds one row in memory at a time, and returns the sheet without its rows.
func eachRow(data []byte, visit func(row) error) (*node, error) {
	shared, number := map[string]cell{}, 0
	return parseXML(data, func(n *node) (bool, error) {
		if n.name != "row" || len(bytes.TrimSpace(n.text)) > 0 && len(n.children) == 0 && len(n.attributes) == 0 { // or a control's anchor
			return false, nil
		}
		if number++; n.attribute("r") != "" {
			number = n.number("r")
		}
		r, at := row{n, number, make([]cell, 0, len(n.children))}, address{row: number}
		for _, child := range n.children {
			if child.name != "c" {
				continue
			}
			at.column++
			if given, ok := parseAddress(child.attribute("r")); ok {
				at = given
			}
			formula := child.child("f")
			c := cell{child, at, formula.content()}
			if formula.attribute("t") == "shared" {
				if first, found := shared[formula.attribute("si")]; found && c.formula == "" {
					c.formula = shift(first.formula, at.row-first.at.row, at.column-first.at.column)
				} else {
					shared[formula.attribute("si")] = c
				}
			}
			r.cells = append(r.cells, c)
		}
		return true, visit(r)
	})
}

// richText joins the runs of a string, less its phonetic hints.
func richText(n *node) string {
	var text strings.Builder
	text.WriteString(n.child("t").content())
	for _, run := range n.all("r") {
		text.WriteString(run.child("t").content())
	}
	return plainText(text.String())
}

func (b *workbook) sharedStrings() (texts []string, err error) {
	for _, name := range ofKind(b.links, "sharedStrings") {
		data, err := b.read(name)
		if err == nil {
			_, err = parseXML(data, func(n *node) (bool, error) {
				if n.name == "si" {
					texts = append(texts, richText(n))
				}
				return n.name == "si", nil
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// workbookText gives a line for each row, after a list of where each sheet starts.
func workbookText(a *archive, main part) (string, error) {
	b, err := openWorkbook(a, main)
	if err != nil {
		return "", err
	}
	texts, err := b.sharedStrings()
	if err != nil {
		return "", err
	}
	var contents []string
	var out strings.Builder
	line := 2
	for _, s := range b.sheets {
		contents = append(contents, fmt.Sprintf("%q at line %d", s.name, line))
		var rows strings.Builder
		if err := b.writeSheet(&rows, s, texts); err != nil {
			return "", err
		}
		text := fold(rows.String())
		if out.WriteString(text); out.Len() > maxTextBytes {
			return "", errTooLong
		}
		line += strings.Count(text, "\n")
	}
	if len(b.sheets) == 1 {
		return out.String(), nil
	}
	return "[Sheets: " + strings.Join(contents, ", ") + "]\n" + out.String(), nil
}

func hiddenMark(hidden bool) string {
	if hidden {
		return " (hidden)"
	}
	return ""
}

func (b *workbook) writeSheet(out *strings.Builder, s sheet, texts []string) error {
	data, err := b.read(s.part)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "[Sheet %q%s]\n", s.name, hiddenMark(s.hidden))
	_, err = eachRow(data, func(r row) error {
		separator := ""
		for _, c := range r.cells {
			if shown := b.show(c, texts); shown != "" {
				out.WriteString(separator + c.at.String() + ": " + oneLine(shown))
				separator = " | "
			}
			if out.Len() > maxTextBytes {
				return errTooLong
			}
		}
		if separator != "" {
			out.WriteString(hiddenMark(r.flag("hidden")) + "\n")
		}
		return nil
	})
	if err != nil {
		return err
	}
	links, err := b.archive.links(s.part)
	if err != nil {
		return err
	}
	comments, err := b.linked(links, "comments")
	for _, comment := range comments.root.child("commentList").all("comment") {
		out.WriteString(labelled("comment on "+comment.attribute("ref"), oneLine(richText(comment.child("text")))))
	}
	return err
}

func (b *workbook) show(c cell, texts []string) string {
	value, kind := c.child("v").content(), c.attribute("t")
	switch {
	case kind == "inlineStr":
		value = richText(c.child("is"))
	case value == "" && c.formula != "" && (kind != "str" || c.child("v") == nil):
		value = "(not calculated)"
	case value == "":
	case kind == "s":
		if i, err := strconv.Atoi(value); err == nil && 0 <= i && i < len(texts) {
			value = texts[i]
		} else {
			value = "(damaged)"
		}
	case kind == "str":
		value = plainText(value)
	case kind == "b" && (value == "1" || value == "true"):
		value = "TRUE"
	case kind == "b":
		value = "FALSE"
	case kind == "" || kind == "n":
		value = b.format(c.number("s")).show(value, b.from1904)
	}
	if c.formula != "" {
		value += " [=" + c.formula + "]"
	}
	return value
}
