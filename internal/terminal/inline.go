package terminal

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"albert/internal/visible"
)

// prose is style.of for running text, which keeps the joiners of emoji and scripts.
func prose(text string, look style) span {
	return span{strings.ReplaceAll(visible.Prose(expandTabs(text)), "\n", " "), look}
}

func proseLines(text string, look style) []line {
	var lines []line
	for part := range strings.Lines(text) {
		lines = append(lines, line{prose(strings.TrimRight(part, "\r\n"), look)})
	}
	return lines
}

// inlines gives the lines of a paragraph, a heading or a cell, not yet wrapped.
func (d document) inlines(parent ast.Node, look style) []line {
	w := inlineWriter{source: d, lines: []line{nil}}
	w.children(parent, look)
	return w.lines
}

type inlineWriter struct {
	source document
	lines  []line
}

func (w *inlineWriter) add(part span) {
	last := &w.lines[len(w.lines)-1]
	*last = append(*last, part)
}

func (w *inlineWriter) children(parent ast.Node, look style) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		w.node(node, look)
	}
}

func (w *inlineWriter) node(node ast.Node, look style) {
	switch node := node.(type) {
	case *ast.Text:
		w.text(node, look)
	case *ast.CodeSpan:
		w.children(node, look.and(yellow))
	case *ast.Emphasis:
		if node.Level > 1 {
			w.children(node, look.and(bold))
		} else {
			w.children(node, look.and(italic))
		}
	case *extast.Strikethrough: // the marks stay, since not every terminal strikes
		w.add(dim.of("~"))
		w.children(node, look.and(struck))
		w.add(dim.of("~"))
	case *ast.AutoLink:
		w.add(address(node.Label(w.source)))
	case *ast.Link:
		w.link(node, node.Destination, look)
	case *ast.Image:
		w.add(dim.of("image: "))
		w.link(node, node.Destination, look)
	default:
		w.children(node, look)
	}
}

// text keeps every line break, since models write lists and verse with them.
func (w *inlineWriter) text(node *ast.Text, look style) {
	value := node.Segment.Value(w.source)
	if !node.IsRaw() {
		value = unescape(value)
	}
	w.add(prose(string(value), look))
	if node.SoftLineBreak() || node.HardLineBreak() {
		w.lines = append(w.lines, nil)
	}
}

// link shows the real address, after the label if that says anything else.
func (w *inlineWriter) link(node ast.Node, destination []byte, look style) {
	target := address(unescape(destination))
	label, ok := node.FirstChild().(*ast.Text)
	if ok && node.ChildCount() == 1 && string(label.Segment.Value(w.source)) == target.text {
		w.add(target)
		return
	}
	w.children(node, look)
	w.add(plain.of(" ("))
	w.add(target)
	w.add(plain.of(")"))
}

func address(url []byte) span { return blue.and(underline).of(string(url)) }

func unescape(text []byte) []byte {
	return util.UnescapePunctuations(util.ResolveEntityNames(util.ResolveNumericReferences(text)))
}
