package memory

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"albert/internal/fold"
	"albert/internal/visible"
)

// words splits a text into letters and digits, without case or accents. Scripts
// that put no space between words give each character, and each pair.
func words(text string) []string {
	var found []string
	for word := range strings.FieldsFuncSeq(fold.Text(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	}) {
		start, previous := 0, ""
		for i, r := range word {
			if !unspaced(r) {
				previous = ""
				continue
			}
			if start < i {
				found = append(found, word[start:i])
			}
			character := string(r)
			if previous != "" {
				found = append(found, previous+character)
			}
			found, start, previous = append(found, character), i+len(character), character
		}
		if start < len(word) {
			found = append(found, word[start:])
		}
	}
	return found
}

func unspaced(r rune) bool {
	return r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer)
}

// fillers are English words that say nothing of a subject.
const fillers = " a about am an and any are as at be been but by can could d did do does for from had has have he her him his how i if " +
	"in is it its ll m me my of on or our please re remember s she should so t than that the their them then there these they " +
	"this to us ve was we were what when where which who why with would you your "

// keywords gives each word of a text once, without the fillers unless that leaves nothing.
func keywords(text string) []string {
	var all []string
	for _, word := range words(text) {
		if !slices.Contains(all, word) {
			all = append(all, word)
		}
	}
	telling := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return strings.Contains(fillers, " "+word+" ") })
	if len(telling) == 0 {
		return all
	}
	return telling
}

// plain takes away what does not change a sentence: case, spacing, the shape of
// its apostrophes and a full stop.
func plain(text string) string {
	text = strings.ReplaceAll(strings.ToLower(norm.NFC.String(text)), "’", "'")
	return strings.TrimRight(visible.Squeeze(text), ".。")
}

// Same reports whether two texts are one memory.
func Same(a, b string) bool { return plain(a) == plain(b) }
