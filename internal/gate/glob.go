package gate

import (
	"cmp"
	"errors"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob matches paths, and everything beneath them.
type Glob struct {
	itself, beneath string // doublestar patterns
	// literal is text that every match holds. It spares most paths the real match.
	literal string
}

// ParseGlob reads an absolute doublestar pattern.
func ParseGlob(pattern string) (Glob, error) {
	if !strings.HasPrefix(pattern, "/") || !doublestar.ValidatePattern(pattern) {
		return Glob{}, errors.New("it is not a valid pattern; check its brackets")
	}
	for strings.HasSuffix(pattern, "/**") {
		pattern = strings.TrimSuffix(pattern, "/**")
	}
	pattern = strings.TrimSuffix(pattern, "/")
	return Glob{itself: cmp.Or(pattern, "/"), beneath: pattern + "/**", literal: longestLiteral(pattern)}, nil
}

func (g Glob) matches(name string) bool {
	return strings.Contains(name, g.literal) &&
		(doublestar.MatchUnvalidated(g.itself, name) || doublestar.MatchUnvalidated(g.beneath, name))
}

func longestLiteral(pattern string) string {
	if end := strings.IndexAny(pattern, `[{\`); end >= 0 {
		pattern = pattern[:end]
	}
	longest := ""
	// U+FFFD also matches any byte that is not UTF-8.
	for part := range strings.FieldsFuncSeq(pattern, func(r rune) bool { return r == '*' || r == '?' || r == '\ufffd' }) {
		// A slash beside "**" can match nothing.
		if part = strings.Trim(part, "/"); len(part) >= len(longest) {
			longest = part
		}
	}
	return longest
}

// String gives the pattern, less any "/**" at its end.
func (g Glob) String() string { return g.itself }
