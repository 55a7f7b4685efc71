package terminal

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"albert/internal/visible"
)

// style holds the parameters of a "select graphic rendition" sequence.
type style string

const (
	plain     style = ""
	bold      style = "1"
	dim       style = "2"
	italic    style = "3"
	underline style = "4"
	struck    style = "9"
	red       style = "31"
	green     style = "32"
	yellow    style = "33"
	blue      style = "34"
	magenta   style = "35"
	cyan      style = "36"
)

func (s style) and(other style) style {
	if s == plain {
		return other
	}
	if slices.Contains(strings.Split(string(s), ";"), string(other)) {
		return s
	}
	return s + ";" + other
}

// span is text in one style, with nothing in it that moves the cursor.
type span struct {
	text  string
	style style
}

// line is one line of spans.
type line []span

// of makes a span of any text.
func (s style) of(text string) span { return span{visible.Line(text), s} }

// linesOf makes a line of each line of any text.
func (s style) linesOf(text string) []line {
	var lines []line
	for part := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		lines = append(lines, line{s.of(expandTabs(part))})
	}
	return lines
}

func expandTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

func (l line) width() int {
	total := 0
	for _, part := range l {
		total += textWidth(part.text)
	}
	return total
}

func textWidth(text string) int {
	total := 0
	for _, r := range text {
		total += runeWidth(r)
	}
	return total
}

// runeWidth errs on the wide side, because a line that is wider than counted
// would spill past its margin.
func runeWidth(r rune) int {
	switch {
	case r < 0x300, r == '\ufe0f': // the second widens the symbol before it
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case r >= 0x1f000, r >= 0x3248 && r <= 0x324f, r >= 0x4dc0 && r <= 0x4dff, r >= 0x1d300 && r <= 0x1d37f,
		r >= 0x2630 && r <= 0x2637, r >= 0x268a && r <= 0x268f, !unicode.IsGraphic(r):
		return 2
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// wrap breaks a line after words where it can, and drops the spaces at a break.
func (l line) wrap(limit int) []line { return l.split(limit, true) }

// fold breaks a line exactly at the limit, and keeps every character.
func (l line) fold(limit int) []line { return l.split(limit, false) }

func (l line) split(limit int, atSpaces bool) []line {
	var whole strings.Builder
	for _, part := range l {
		whole.WriteString(part.text)
	}
	var lines []line
	rest := slices.Clone(l)
	for text := whole.String(); ; {
		end, next := breakAt(text, limit, atSpaces)
		lines = append(lines, rest.take(end))
		rest.take(next - end)
		if text = text[next:]; text == "" {
			return lines
		}
	}
}

// breakAt gives where the first line of text ends and where the second starts.
func breakAt(text string, limit int, atSpaces bool) (end, next int) {
	used, space, inWord := 0, 0, false
	for at, r := range text {
		if atSpaces && r == ' ' && inWord {
			space = at
		}
		inWord = r != ' '
		if used += runeWidth(r); used <= limit {
			continue
		}
		if space > 0 {
			return space, len(text) - len(strings.TrimLeft(text[space:], " "))
		}
		if at == 0 {
			at = utf8.RuneLen(r)
		}
		return at, at
	}
	return len(text), len(text)
}

// take removes the first size bytes of a line and returns them.
func (l *line) take(size int) line {
	var taken line
	for size > 0 {
		first := &(*l)[0]
		n := min(size, len(first.text))
		taken = append(taken, span{first.text[:n], first.style})
		if size, first.text = size-n, first.text[n:]; first.text == "" {
			*l = (*l)[1:]
		}
	}
	return taken
}

// clip keeps what fits of a line, and marks a cut.
func (l line) clip(limit int) line {
	if l.width() <= limit {
		return l
	}
	return append(l.fold(limit - 1)[0], dim.of("…"))
}

// behind puts one margin before the first line and another before the rest.
func behind(first, rest span, lines []line) []line {
	out := make([]line, len(lines))
	for i, l := range lines {
		margin := rest
		if i == 0 {
			margin = first
		}
		if l.width() == 0 {
			margin.text = strings.TrimRight(margin.text, " ")
		}
		out[i] = append(line{margin}, l...)
	}
	return out
}

// hang wraps a line after a label, and indents what overflows under it.
func hang(label span, l line, limit int) []line {
	indent := textWidth(label.text)
	return behind(label, blank(indent), l.wrap(max(limit-indent, 1)))
}

func blank(columns int) span { return span{text: strings.Repeat(" ", columns)} }

func wrapAll(lines []line, limit int) []line { return splitAll(lines, limit, true) }

func foldAll(lines []line, limit int) []line { return splitAll(lines, limit, false) }

func splitAll(lines []line, limit int, atSpaces bool) []line {
	out := make([]line, 0, len(lines))
	for _, l := range lines {
		if l.width() <= limit {
			out = append(out, l)
		} else {
			out = append(out, l.split(limit, atSpaces)...)
		}
	}
	return out
}
