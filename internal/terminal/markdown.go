package terminal

import (
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdownParser knows no HTML and no link definitions, so both show as the
// text they are, and no block depends on another.
var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(),
			parser.NewListItemParser(), parser.NewCodeBlockParser(), parser.NewATXHeadingParser(),
			parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewParagraphParser())...),
		parser.WithInlineParsers(inOrder(
			parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(),
			parser.NewEmphasisParser(), extension.NewStrikethroughParser())...),
		parser.WithParagraphTransformers(inOrder(extension.NewTableParagraphTransformer())...),
		parser.WithASTTransformers(inOrder(extension.NewTableASTTransformer())...),
	)
})

func inOrder(values ...any) []util.PrioritizedValue {
	ranked := make([]util.PrioritizedValue, len(values))
	for rank, value := range values {
		ranked[rank] = util.Prioritized(value, rank)
	}
	return ranked
}

// document is Markdown source, which a syntax tree points into.
type document []byte

func (d document) parse() ast.Node { return markdownParser().Parse(text.NewReader(d)) }

// renderMarkdown gives lines no wider than limit.
func renderMarkdown(source string, limit int) []line {
	if !tractable(source) {
		return foldAll(proseLines(source, plain), limit)
	}
	d := document(source)
	return foldAll(d.blocks(d.parse(), limit), limit)
}

// tractable rules out text so full of markup that parsing it takes quadratic time.
func tractable(source string) bool {
	const maxMarks, maxColumns = 5000, 64
	marks := 0
	for row := range strings.Lines(source) {
		if strings.TrimSpace(row) == "" {
			marks = 0
		}
		for _, mark := range []string{"[", "*", "_", ">", "<", "~", "`", "- ", "+ ", ". ", ") "} {
			marks += strings.Count(row, mark)
		}
		if marks > maxMarks || strings.Count(row, "|") > maxColumns {
			return false
		}
	}
	return true
}

// settled gives the length of the part of a growing text that more text cannot change.
func settled(source string) int {
	whole := source[:strings.LastIndexByte(source, '\n')+1]
	if !tractable(whole) {
		return 0
	}
	last := document(whole).parse().LastChild()
	// A table can be split off the paragraph above it, and then has no position.
	for last != nil && last.Pos() < 0 {
		last = last.PreviousSibling()
	}
	if last == nil || last.PreviousSibling() == nil {
		return 0
	}
	return strings.LastIndexByte(whole[:min(last.Pos(), len(whole))], '\n') + 1
}

func (d document) blocks(parent ast.Node, limit int) []line {
	var lines []line
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if len(lines) > 0 && !tight(parent) {
			lines = append(lines, nil)
		}
		lines = append(lines, d.block(node, limit)...)
	}
	return lines
}

func tight(node ast.Node) bool {
	if node.Kind() == ast.KindListItem {
		node = node.Parent()
	}
	list, ok := node.(*ast.List)
	return ok && list.IsTight
}

func (d document) block(node ast.Node, limit int) []line {
	switch node := node.(type) {
	case *ast.Heading:
		look := bold.and(cyan)
		if node.Level == 1 {
			look = look.and(underline)
		}
		return wrapAll(d.inlines(node, look), limit)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		code := proseLines(string(node.Lines().Value(d)), yellow)
		return behind(blank(2), blank(2), foldAll(code, limit-2))
	case *ast.ThematicBreak:
		return []line{{dim.of(strings.Repeat("─", min(limit, 40)))}}
	case *ast.Blockquote:
		return d.nested(node, dim.of("> "), dim.of("> "), limit)
	case *ast.List:
		return d.blocks(node, limit)
	case *ast.ListItem:
		marker := dim.of(itemMarker(node))
		return d.nested(node, marker, blank(textWidth(marker.text)), limit)
	case *extast.Table:
		return d.table(node, limit)
	}
	return wrapAll(d.inlines(node, plain), limit)
}

// nested indents a container's blocks for as long as that leaves room to read.
func (d document) nested(node ast.Node, first, rest span, limit int) []line {
	const narrowest = 8
	inner := limit - textWidth(first.text)
	if inner < narrowest {
		return d.blocks(node, limit)
	}
	lines := d.blocks(node, inner)
	if len(lines) == 0 {
		lines = []line{nil}
	}
	return behind(first, rest, lines)
}

// itemMarker must be called once for each item, in order: it counts them.
func itemMarker(item *ast.ListItem) string {
	list := item.Parent().(*ast.List)
	if !list.IsOrdered() {
		return "• "
	}
	list.Start++
	return strconv.Itoa(list.Start-1) + ". "
}
