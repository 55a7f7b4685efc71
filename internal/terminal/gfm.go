package terminal

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Tables and strikethrough are parsed here because goldmark's package of
// extensions compiles its patterns at every start of the program, and that
// took an eighth of a short command's time.

// tables turns the end of a paragraph into a table, from the line above the first rule on.
type tables struct{}

func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	d, lines := document(reader.Source()), paragraph.Lines()
	for rule := 1; rule < lines.Len(); rule++ {
		alignments := d.alignments(lines.At(rule))
		if alignments == nil {
			continue
		}
		header := d.row(lines.At(rule - 1))
		if header.ChildCount() > len(alignments) {
			return
		}
		table := extast.NewTable()
		table.Alignments = alignments
		table.SetPos(paragraph.Pos())
		table.AppendChild(table, extast.NewTableHeader(header))
		for _, row := range lines.Sliced(rule+1, lines.Len()) {
			table.AppendChild(table, d.row(row))
		}
		parent := paragraph.Parent()
		parent.InsertAfter(parent, paragraph, table)
		if lines.SetSliced(0, rule-1); rule == 1 {
			parent.RemoveChild(parent, paragraph)
		} else {
			last := lines.At(rule - 2)
			lines.Set(rule-2, last.TrimRightSpace(d))
		}
		return
	}
}

// alignments reads a rule such as "|:--|--:|", and gives nil for any other line.
func (d document) alignments(rule text.Segment) (columns []extast.Alignment) {
	if indent, _ := util.IndentWidth(rule.Value(d), 0); indent > 3 || !bytes.ContainsAny(rule.Value(d), "|:") {
		return nil
	}
	for _, cell := range d.cells(rule) {
		rest, left := strings.CutPrefix(string(cell.Value(d)), ":")
		dashes, right := strings.CutSuffix(rest, ":")
		switch {
		case dashes == "" || strings.Trim(dashes, "-") != "":
			return nil
		case left && right:
			columns = append(columns, extast.AlignCenter)
		case right:
			columns = append(columns, extast.AlignRight)
		default:
			columns = append(columns, extast.AlignLeft)
		}
	}
	return columns
}

func (d document) row(source text.Segment) *extast.TableRow {
	row := extast.NewTableRow(nil)
	for _, content := range d.cells(source) {
		cell := extast.NewTableCell()
		cell.Lines().Append(content)
		row.AppendChild(row, cell)
	}
	return row
}

// cells splits a line at each bar that is not escaped. The outer bars are optional.
func (d document) cells(row text.Segment) (cells []text.Segment) {
	row = d.trim(row)
	start := row.Start
	for i := start; i < row.Stop; i++ {
		switch {
		case d[i] != '|':
		case i == start && (i == row.Start || i == row.Stop-1):
			start++
		case d[i-1] != '\\':
			cells, start = append(cells, d.trim(text.NewSegment(start, i))), i+1
		}
	}
	if start < row.Stop {
		cells = append(cells, d.trim(text.NewSegment(start, row.Stop)))
	}
	return cells
}

func (d document) trim(part text.Segment) text.Segment {
	part = part.TrimLeftSpace(d)
	return part.TrimRightSpace(d)
}

// strikes pairs runs of one or two tildes, as the parser does asterisks.
type strikes struct{}

func (strikes) Trigger() []byte            { return []byte("~") }
func (strikes) IsDelimiter(char byte) bool { return char == '~' }
func (strikes) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}
func (strikes) OnMatch(int) ast.Node { return extast.NewStrikethrough() }

func (s strikes) Parse(_ ast.Node, reader text.Reader, context parser.Context) ast.Node {
	previous := reader.PrecendingCharacter()
	rest, at := reader.PeekLine()
	run := parser.ScanDelimiter(rest, previous, 1, s)
	if run == nil || previous == '~' || run.Length > 2 {
		return nil
	}
	run.Segment = at.WithStop(at.Start + run.Length)
	reader.Advance(run.Length)
	context.PushDelimiter(run)
	return run
}
