package config

import (
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// document knows where each key of a TOML text stands.
type document struct {
	text string
	// places is keyed by dotted, lower-case names. A table's place is its header.
	places map[string]place
}

type place struct {
	start, value, end int
	header            bool
	// comments are those inside a list.
	comments []string
}

func index(text string) (*document, error) {
	doc := &document{text, map[string]place{}}
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(text))
	table := ""
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table:
			name, end := keyOf(node)
			doc.places[name] = place{start: end, end: end, header: true}
			table = name + "."
		case unstable.KeyValue:
			if err := doc.add(table, node); err != nil {
				return nil, err
			}
		}
	}
	return doc, parser.Error()
}

func (d *document) add(table string, pair *unstable.Node) error {
	name, keyEnd := keyOf(pair)
	name = table + name
	// The decoder ignores case, so that a second spelling would win unseen.
	_, twice := d.places[name]
	d.places[name] = place{
		start:    int(pair.Raw.Offset),
		value:    len(d.text) - len(strings.TrimLeft(d.text[keyEnd:], " \t=")),
		end:      int(pair.Raw.Offset + pair.Raw.Length),
		comments: commentsIn(pair.Value()),
	}
	if twice {
		return &Error{d.line(name), name + " is set twice; remove one"}
	}
	for children := pair.Value().Children(); children.Next(); {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			if err := d.add(name+".", child); err != nil {
				return err
			}
		}
	}
	return nil
}

func commentsIn(node *unstable.Node) (comments []string) {
	if node.Kind == unstable.Comment {
		comments = append(comments, string(node.Data))
	}
	for children := node.Children(); children.Next(); {
		comments = append(comments, commentsIn(children.Node())...)
	}
	return comments
}

func keyOf(node *unstable.Node) (name string, end int) {
	var parts []string
	for keys := node.Key(); keys.Next(); {
		key := keys.Node()
		parts = append(parts, strings.ToLower(string(key.Data)))
		end = int(key.Raw.Offset + key.Raw.Length)
	}
	return strings.Join(parts, "."), end
}

// line gives the line of a key, or zero if it is absent.
func (d *document) line(key string) int {
	at, found := d.places[key]
	if !found {
		return 0
	}
	return 1 + strings.Count(d.text[:at.start], "\n")
}

// with gives the text with key set to value, which is TOML already.
func (d *document) with(key, value string) string {
	if at, found := d.places[key]; found {
		comments := strings.Join(append(at.comments, ""), "\n")
		return d.text[:at.start] + comments + d.text[at.start:at.value] + value + d.text[at.end:]
	}
	table, name, _ := strings.Cut(key, ".")
	at, found := d.places[table]
	switch {
	case !found:
		return d.withLine(d.topLevelEnd(), key+" = "+value)
	case at.header:
		return d.withLine(at.end, name+" = "+value)
	default:
		inline := d.text[at.value+1:]
		separator := when(!strings.HasPrefix(strings.TrimSpace(inline), "}"), ",")
		return d.text[:at.value+1] + " " + name + " = " + value + separator + inline
	}
}

// topLevelEnd gives the end of the last pair above the first table.
func (d *document) topLevelEnd() (end int) {
	firstTable := len(d.text)
	for _, at := range d.places {
		if at.header {
			firstTable = min(firstTable, at.start)
		}
	}
	for _, at := range d.places {
		if at.start < firstTable {
			end = max(end, at.end)
		}
	}
	return end
}

// withLine adds a line below the one that holds offset, or at the top for zero.
func (d *document) withLine(offset int, line string) string {
	if offset == 0 {
		return line + "\n" + d.text
	}
	rest, below, _ := strings.Cut(d.text[offset:], "\n")
	return d.text[:offset] + rest + "\n" + line + "\n" + below
}
