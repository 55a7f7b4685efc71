// Package fold takes case and accents out of text, for searching.
package fold

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// spellings covers the characters that Unicode does not take apart.
var spellings = map[rune]string{'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ı': "i", 'ς': "σ", '’': "'"}

// Text gives the form in which two spellings of a word are equal.
func Text(text string) string {
	var folded strings.Builder
	for _, r := range norm.NFKD.String(text) {
		r = unicode.ToLower(r)
		switch {
		case r <= unicode.MaxASCII:
			folded.WriteRune(r)
		case spellings[r] != "":
			folded.WriteString(spellings[r])
		// Marks above this range, as in the scripts of India, are vowels and not accents.
		case r < 0x0900 && unicode.Is(unicode.Mn, r), unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		default:
			folded.WriteRune(r)
		}
	}
	return norm.NFC.String(folded.String())
}
