package office

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

const maxDepth = 256

// A node is an element, and where it lies in its part. Names are local ones.
// A nil node reads as an empty one.
type node struct {
	prefix, name string
	attributes   []xml.Attr
	children     []*node
	text         []byte
	// The element is [start, end), and its content is [inner, innerEnd).
	start, inner, innerEnd, end int
}

// parseXML builds a tree. Take, when set, sees each element as it ends, and
// keeps it out of the tree by returning true.
func parseXML(data []byte, take func(*node) (bool, error)) (*node, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	open := []*node{{}}
	for {
		before := int(decoder.InputOffset())
		token, err := decoder.RawToken()
		top := open[len(open)-1]
		if errors.Is(err, io.EOF) && len(open) == 1 && len(top.children) == 1 {
			return top.children[0], nil
		}
		if err != nil {
			return nil, damaged(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				return nil, damaged(errors.New("its elements nest too deeply"))
			}
			open = append(open, &node{prefix: token.Name.Space, name: token.Name.Local, attributes: token.Attr, start: before, inner: int(decoder.InputOffset())})
		case xml.CharData:
			if len(top.children) == 0 && top.name != "sheetData" && top.name != "sst" {
				top.text = append(top.text, token...)
			}
		case xml.EndElement:
			if top.name != token.Name.Local {
				return nil, damaged(errors.New("its tags do not match"))
			}
			top.innerEnd, top.end, open = before, int(decoder.InputOffset()), open[:len(open)-1]
			taken := false
			if take != nil {
				if taken, err = take(top); err != nil {
					return nil, err
				}
			}
			if parent := open[len(open)-1]; !taken {
				parent.children = append(parent.children, top)
			}
		}
	}
}

// isNamed tells an attribute from the declaration of a prefix, such as xmlns:r.
func isNamed(a xml.Attr, name string) bool { return a.Name.Local == name && a.Name.Space != "xmlns" }

func (n *node) attribute(name string) string {
	if n != nil {
		for _, a := range n.attributes {
			if isNamed(a, name) {
				return a.Value
			}
		}
	}
	return ""
}

// number is zero for a missing attribute.
func (n *node) number(name string) int {
	text := n.attribute(name)
	if text == "" {
		return 0
	}
	value, _ := strconv.Atoi(text)
	return value
}

func (n *node) flag(name string) bool { return n.attribute(name) == "1" || n.attribute(name) == "true" }

func (n *node) content() string {
	if n == nil {
		return ""
	}
	return string(n.text)
}

func (n *node) all(name string) (found []*node) {
	if n != nil {
		for _, child := range n.children {
			if child.name == name {
				found = append(found, child)
			}
		}
	}
	return found
}

// child follows names down the tree.
func (n *node) child(names ...string) *node {
	for _, name := range names {
		if n == nil {
			break
		}
		i := slices.IndexFunc(n.children, func(child *node) bool { return child.name == name })
		if i < 0 {
			return nil
		}
		n = n.children[i]
	}
	return n
}

// with is a copy in which an attribute has a new value, or is gone if that is empty.
func (n *node) with(name, value string) *node {
	changed := *n
	changed.attributes = slices.DeleteFunc(slices.Clone(n.attributes), func(a xml.Attr) bool { return isNamed(a, name) })
	if value != "" {
		changed.attributes = append(changed.attributes, xml.Attr{Name: xml.Name{Local: name}, Value: value})
	}
	return &changed
}

// kin is a new element in the same namespace.
func (n *node) kin(name string) *node { return &node{prefix: n.prefix, name: name} }

// around writes the element's tags around markup.
func (n *node) around(markup string) string {
	name := qualified(n.prefix, n.name)
	var tag strings.Builder
	for _, a := range n.attributes {
		tag.WriteString(" " + qualified(a.Name.Space, a.Name.Local) + `="` + escape(a.Value) + `"`)
	}
	return "<" + name + tag.String() + ">" + markup + "</" + name + ">"
}

func qualified(prefix, name string) string { return strings.TrimPrefix(prefix+":"+name, ":") }

func escape(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder never fails
	return out.String()
}

// A splice replaces the bytes [start, end) of a part.
type splice struct {
	start, end int
	markup     string
}

func (n *node) replace(markup string) splice { return splice{n.start, n.end, markup} }

// applySplices keeps the order of insertions at one place. Splices may not overlap.
func applySplices(data []byte, splices ...splice) []byte {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	out, done := make([]byte, 0, len(data)+1024), 0
	for _, s := range splices {
		out, done = append(append(out, data[done:s.start]...), s.markup...), s.end
	}
	return append(out, data[done:]...)
}
