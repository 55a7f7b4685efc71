package contacts

import (
	"bufio"
	"io"
	"iter"
	"mime/quotedprintable"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"albert/internal/visible"
)

const (
	// maxPhysicalLine leaves room for a photo that is not folded.
	maxPhysicalLine = 32 << 20
	// maxProperty is how much of a property is kept, which no wanted one needs.
	maxProperty = 64 << 10
)

// property is one unfolded line of a vCard.
type property struct {
	name string
	// parameters are in upper case.
	parameters []string
	value      string
	// cut says that the value may end within a character or an escape.
	cut bool
}

func parseProperty(line string) property {
	line, quoted := line[:min(len(line), maxProperty)], false
	colon := strings.IndexFunc(line, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ':' && !quoted
	})
	if colon < 0 {
		return property{}
	}
	head := strings.Split(strings.ToUpper(line[:colon]), ";")
	name := head[0][strings.LastIndex(head[0], ".")+1:] // "item1.EMAIL" is an EMAIL
	return property{strings.TrimSpace(name), head[1:], line[colon+1:], len(line) == maxProperty}
}

func (p property) quotedPrintable() bool {
	return slices.Contains(p.parameters, "ENCODING=QUOTED-PRINTABLE") || slices.Contains(p.parameters, "QUOTED-PRINTABLE")
}

// text gives the value in UTF-8, with its backslashes still in place.
func (p property) text() string {
	text := p.value
	if p.quotedPrintable() {
		// The value is one line now, and the decoder gives up on a line that is longer than its buffer.
		line := bufio.NewReaderSize(strings.NewReader(text), len(text)+1)
		if decoded, err := io.ReadAll(quotedprintable.NewReader(line)); err == nil || p.cut {
			text = string(decoded)
		}
	}
	if utf8.ValidString(text) {
		return text
	}
	if whole := visible.Head(text, max(len(text)-utf8.UTFMax, 0)); p.cut && utf8.ValidString(whole) {
		return whole
	}
	decoder := charmap.Windows1252.NewDecoder()
	for _, parameter := range p.parameters {
		if label, found := strings.CutPrefix(parameter, "CHARSET="); found {
			if named, _ := charset.Lookup(label); named != nil {
				decoder = named.NewDecoder()
			}
		}
	}
	text, _ = decoder.String(text) // what it cannot read becomes U+FFFD
	return text
}

// parts splits a value at its semicolons, and undoes its escapes.
func (p property) parts() (parts []string) {
	var part strings.Builder
	escaped := false
	for _, r := range p.text() {
		switch {
		case escaped && (r == 'n' || r == 'N'):
			part.WriteByte('\n')
		case escaped && !strings.ContainsRune(`\,;:"`, r):
			part.WriteString(`\` + string(r))
		case !escaped && r == ';':
			parts = append(parts, part.String())
			part.Reset()
		case escaped || r != '\\' && r != '\r':
			part.WriteRune(r)
		}
		escaped = !escaped && r == '\\'
	}
	return append(parts, part.String())
}

func (p property) whole() string { return strings.TrimSpace(strings.Join(p.parts(), ";")) }

func newLineScanner(file io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxPhysicalLine)
	return lines
}

// properties unfolds lines. A line goes on after leading white space, or after
// the "=" with which quoted-printable ends a line.
func properties(lines *bufio.Scanner) iter.Seq[property] {
	return func(yield func(property) bool) {
		var whole []byte
		var encoded, soft bool
		for lines.Scan() {
			line := strings.TrimRight(lines.Text(), "\r")
			switch {
			case soft && !strings.EqualFold(line, "END:VCARD"):
			case line == "":
				continue
			case line[0] == ' ' || line[0] == '\t':
				line = line[1:]
			default:
				if !yield(parseProperty(string(whole))) {
					return
				}
				// Files that were joined have a byte order mark at each seam.
				line = strings.TrimPrefix(line, "\ufeff")
				whole, encoded = whole[:0], parseProperty(line).quotedPrintable()
			}
			if soft = encoded && strings.HasSuffix(line, "="); soft {
				line = line[:len(line)-1]
			}
			whole = append(whole, line[:min(len(line), maxProperty-len(whole))]...)
		}
		yield(parseProperty(string(whole)))
	}
}
