package office

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// wordWriter turns a docx file's parts into text, a line for each paragraph.
type wordWriter struct {
	styles map[string]*node
	lists  *lists
	// addresses are the hyperlinks of the part being written.
	addresses map[string]string
	// repeated counts the bytes of labels and addresses, which a small file can use without end.
	repeated int
}

func wordText(a *archive, main part) (string, error) {
	links, err := a.links(main.name)
	if err != nil {
		return "", err
	}
	styles, err := a.linked(links, "styles")
	if err != nil {
		return "", err
	}
	numbering, err := a.linked(links, "numbering")
	if err != nil {
		return "", err
	}
	w := &wordWriter{styles: byAttribute(styles.root.all("style"), "styleId"), lists: newLists(numbering.root)}
	body, err := w.part(a, main)
	texts := []string{body}
	for _, kind := range []string{"header", "footer", "footnotes", "endnotes", "comments"} {
		for _, name := range ofKind(links, kind) {
			p, more := part{}, ""
			if err == nil {
				p, err = a.parse(name)
			}
			if err == nil {
				more, err = w.part(a, p)
			}
			texts = append(texts, more)
		}
	}
	text := strings.Join(texts, "")
	if max(len(text), w.repeated) > maxTextBytes {
		return "", errTooLong
	}
	return fold(text), err
}

func byAttribute(nodes []*node, name string) map[string]*node {
	found := map[string]*node{}
	for _, n := range nodes {
		found[n.attribute(name)] = n
	}
	return found
}

func (w *wordWriter) part(a *archive, p part) (string, error) {
	links, err := a.links(p.name)
	w.addresses = map[string]string{}
	for _, l := range links {
		w.addresses[l.id] = l.target
	}
	return w.element(p.root), err
}

func (w *wordWriter) inside(n *node) string {
	var out strings.Builder
	for _, child := range n.children {
		out.WriteString(w.element(child))
	}
	return out.String()
}

// repeat counts a text that another part holds.
func (w *wordWriter) repeat(text string) string {
	w.repeated += len(text)
	return text
}

func (w *wordWriter) element(n *node) string {
	if w.repeated > maxTextBytes {
		return ""
	}
	switch n.name {
	case "t":
		return n.content()
	case "tab", "ptab":
		return "\t"
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	case "p":
		return w.paragraph(n)
	case "tr":
		return w.row(n)
	case "txbxContent":
		return "\n" + w.inside(n)
	case "hyperlink":
		text := w.inside(n)
		if address := w.addresses[n.attribute("id")]; address != "" && address != text {
			text += " (" + w.repeat(address) + ")"
		}
		return text
	case "footnoteReference", "endnoteReference", "commentReference":
		return fmt.Sprintf("[%s %s]", strings.TrimSuffix(n.name, "Reference"), n.attribute("id"))
	case "footnote", "endnote", "comment":
		return labelled(strings.TrimSpace(n.name+" "+n.attribute("id")+" "+n.attribute("author")), w.inside(n))
	case "hdr":
		return labelled("header", w.inside(n))
	case "ftr":
		return labelled("footer", w.inside(n))
	case "docPr":
		return "[" + strings.TrimSpace("picture "+n.attribute("descr")) + "]"
	case "pPr", "rPr", "del", "moveFrom", "Fallback": // settings, tracked deletions, and second copies
		return ""
	}
	return w.inside(n)
}

func (w *wordWriter) paragraph(n *node) string {
	text := w.inside(n)
	if text == "" && n.child("pPr", "rPr", "del") != nil {
		return ""
	}
	text = w.repeat(w.lists.label(w.setting(n, "numPr", "numId"), w.setting(n, "numPr", "ilvl"))) + text
	if level, err := strconv.Atoi(w.setting(n, "outlineLvl")); err == nil && 0 <= level && level < maxLevels && text != "" {
		text = strings.Repeat("#", level+1) + " " + text
	}
	return text + "\n"
}

// setting looks in a paragraph, then in its style and the styles behind that.
func (w *wordWriter) setting(paragraph *node, names ...string) string {
	const longestChain = 16
	value := paragraph.child("pPr").child(names...).attribute("val")
	style := w.styles[paragraph.child("pPr", "pStyle").attribute("val")]
	for i := 0; style != nil && i < longestChain; i++ {
		value = cmp.Or(value, style.child("pPr").child(names...).attribute("val"))
		style = w.styles[style.child("basedOn").attribute("val")]
	}
	return value
}

// row gives a merged cell one bar for each column, so that columns stay in step.
func (w *wordWriter) row(n *node) string {
	const maxColumns = 64
	if n.child("trPr", "del") != nil {
		return ""
	}
	bars := func(count int) string { return strings.Repeat(" |", min(max(count, 0), maxColumns)) }
	var out strings.Builder
	out.WriteString("|" + bars(n.child("trPr", "gridBefore").number("val")))
	for _, cell := range cellsIn(n) {
		out.WriteString(" " + oneLine(strings.TrimSpace(w.inside(cell))) + bars(max(cell.child("tcPr", "gridSpan").number("val"), 1)))
	}
	return out.String() + "\n"
}

// cellsIn also finds the cells of a row that content controls and custom markup wrap.
func cellsIn(n *node) (cells []*node) {
	for _, child := range n.children {
		switch child.name {
		case "tc":
			cells = append(cells, child)
		case "sdt", "sdtContent", "customXml":
			cells = append(cells, cellsIn(child)...)
		}
	}
	return cells
}
