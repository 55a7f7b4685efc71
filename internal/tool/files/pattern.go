package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"albert/internal/visible"
)

const (
	maxPatternBytes = 4096
	excerptBytes    = 240
)

// pattern is a regular expression with a shortcut: every match holds one of the
// needles, so text without any is passed over at the speed of a byte search.
type pattern struct {
	regexp  *regexp.Regexp
	needles [][]byte // none means no shortcut
	folded  bool     // the needles are in lower case, and the text must be too
}

func compilePattern(source string) (*pattern, error) {
	if source == "" || len(source) > maxPatternBytes {
		return nil, fmt.Errorf("pattern must be from 1 to %d bytes long", maxPatternBytes)
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		return nil, fmt.Errorf(`%w; put \ before a special character, as in \.txt$ or main\(`, err)
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &pattern{regexp: compiled}
	literals := requiredLiterals(tree)
	p.folded = slices.ContainsFunc(literals, foldsCase)
	for _, literal := range literals {
		needle := []byte(string(literal.Rune))
		if bytes.Contains(needle, lf) {
			return nil, errors.New("a pattern matches within one line; search for one line's text")
		}
		if p.folded {
			needle = lowerASCII(nil, needle)
		}
		p.needles = append(p.needles, needle)
	}
	return p, nil
}

func foldsCase(literal *syntax.Regexp) bool { return literal.Flags&syntax.FoldCase != 0 }

// requiredLiterals returns literals of which every match holds one, or nil.
func requiredLiterals(re *syntax.Regexp) (literals []*syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		// Only ASCII is folded here, and U+FFFD also matches bytes that are not UTF-8.
		if !slices.ContainsFunc(re.Rune, func(r rune) bool { return r == utf8.RuneError || r >= utf8.RuneSelf && foldsCase(re) }) {
			return []*syntax.Regexp{re}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return requiredLiterals(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if other := requiredLiterals(part); shortest(other) > shortest(literals) {
				literals = other
			}
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			more := requiredLiterals(choice)
			if more == nil {
				return nil
			}
			literals = append(literals, more...)
		}
	}
	return literals
}

func shortest(literals []*syntax.Regexp) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b *syntax.Regexp) int { return len(a.Rune) - len(b.Rune) }).Rune)
}

// lowerASCII keeps every offset as it is, which bytes.ToLower would not.
func lowerASCII(buffer, text []byte) []byte {
	buffer = append(buffer[:0], text...)
	for i, b := range buffer {
		if b-'A' <= 'Z'-'A' {
			buffer[i] = b + 'a' - 'A'
		}
	}
	return buffer
}

// matcher applies a pattern. It is for one goroutine.
type matcher struct {
	*pattern
	lowered []byte
}

// shortcut returns the form of text in which to look for needles, or false if
// their absence proves nothing.
func (m *matcher) shortcut(text []byte) (haystack []byte, usable bool) {
	if !m.folded {
		return text, len(m.needles) > 0
	}
	// The long s and the Kelvin sign are the only other letters that fold to ASCII.
	if bytes.Contains(text, []byte("\u017f")) || bytes.Contains(text, []byte("\u212a")) {
		return text, false
	}
	m.lowered = lowerASCII(m.lowered, text)
	return m.lowered, true
}

func (m *matcher) holdsNeedle(haystack []byte) bool {
	return slices.ContainsFunc(m.needles, func(needle []byte) bool { return bytes.Contains(haystack, needle) })
}

func (m *matcher) matchesName(name string) bool { return m.regexp.MatchString(name) }

// lines yields the number and an excerpt of each matching line.
func (m *matcher) lines(ctx context.Context, text []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		haystack, usable := m.shortcut(text)
		if usable && !m.holdsNeedle(haystack) {
			return
		}
		number, end := 0, 0
		for line := range bytes.Lines(text) {
			number, end = number+1, end+len(line)
			if usable && !m.holdsNeedle(haystack[end-len(line):end]) {
				continue
			}
			line = bytes.TrimSuffix(bytes.TrimSuffix(line, lf), []byte("\r"))
			if ctx.Err() != nil || m.regexp.Match(line) && !yield(number, m.excerpt(line)) {
				return
			}
		}
	}
}

// excerpt is a matching line, cut down to the part around the match if it is long.
func (m *matcher) excerpt(line []byte) string {
	var before, after string
	if len(line) > excerptBytes {
		if skipped := len(visible.Head(line, max(m.regexp.FindIndex(line)[0]-excerptBytes/4, 0))); skipped > 0 {
			line, before = line[skipped:], "…"
		}
	}
	if len(line) > excerptBytes {
		line, after = visible.Head(line, excerptBytes), "…"
	}
	return before + strings.ToValidUTF8(string(line), "?") + after
}
