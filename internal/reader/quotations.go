package reader

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// NotFound follows each quotation that is not in the source.
const NotFound = " [not found in the source]"

// quoted matches code, which quotes nothing and is skipped, and then each kind
// of quotation. A mark straight after a letter or digit, as in 27", opens none.
var quoted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?m)```(?s:.*?)```|`[^`\n]+`|" + `^ {0,3}>.+$|\B"[^"]+"|„[^“”]+[“”]|“[^”]+”|«[^»]+»|「[^」]+」`)
})

var markdownLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[([^\]]*)\]\((?:[^\s()]|\([^\s()]*\))+\)`) })

// markQuotations marks the quotations of an answer that the source lacks. One
// may leave out the addresses of the links in it.
func markQuotations(answer, source string) string {
	whole := sync.OnceValue(func() string { return fold(source) })
	unlinked := sync.OnceValue(func() string { return fold(markdownLink().ReplaceAllString(source, "$1")) })
	return quoted().ReplaceAllStringFunc(answer, func(quotation string) string {
		if quotation[0] == '`' || holds(whole(), quotation) || holds(unlinked(), quotation) {
			return quotation
		}
		return quotation + NotFound
	})
}

// holds looks in a folded source. It lets an ellipsis stand for any text, as long as the order is kept.
func holds(source, quotation string) bool {
	for piece := range strings.SplitSeq(strings.ReplaceAll(quotation, "…", "..."), "...") {
		words := strings.TrimSuffix(fold(piece), " ")
		at := strings.Index(source, words+" ")
		if at < 0 {
			return false
		}
		source = source[at+len(words):]
	}
	return true
}

// fold keeps a text's words, in lower case and each between spaces, so that a
// quotation survives other punctuation and line breaks but never matches part
// of a word or number. In scripts without spaces each character is a word.
func fold(text string) string {
	runes := []rune(norm.NFKC.String(text))
	folded := []rune{' '}
	gap := func() {
		if folded[len(folded)-1] != ' ' {
			folded = append(folded, ' ')
		}
	}
	for at, r := range runes {
		switch {
		case r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer),
			r == '%', unicode.Is(unicode.Sc, r):
			gap()
			folded = append(folded, r, ' ')
		case unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsMark(r), inNumber(runes, at):
			folded = append(folded, unicode.ToLower(r))
		case !unicode.Is(unicode.Cf, r):
			gap()
		}
	}
	gap()
	return string(folded)
}

// inNumber reports whether the character is a point or comma between digits.
func inNumber(runes []rune, at int) bool {
	return (runes[at] == '.' || runes[at] == ',') && at > 0 && at+1 < len(runes) &&
		unicode.IsDigit(runes[at-1]) && unicode.IsDigit(runes[at+1])
}
