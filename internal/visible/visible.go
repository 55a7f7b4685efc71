// Package visible makes text from models, files and the web safe to show.
package visible

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Text spells out every character that could move a cursor, reorder a line or
// hide from a reader. Line feeds and tabs stay.
func Text(text string) string {
	return spell(text, func(r rune) bool { return r != '\n' && r != '\t' && unseen(r) })
}

// Line is Text for places that hold one line: line feeds are spelled out too.
func Line(text string) string { return spell(text, unseen) }

// Prose is Text for running text, where emoji and many scripts need their joiners.
func Prose(text string) string {
	return spell(text, func(r rune) bool {
		joins := r == '\u200c' || r == '\u200d' || r == '\ufe0f'
		return r != '\n' && r != '\t' && r != brailleBlank && !joins && unseen(r)
	})
}

// JSON escapes in encoded JSON what Line would spell out, so it still decodes to the same value.
func JSON(encoded []byte) []byte {
	if !utf8.Valid(encoded) {
		encoded = bytes.Map(func(r rune) rune { return r }, encoded) // one U+FFFD for each bad byte, as a decoder reads it
	}
	out := make([]byte, 0, len(encoded))
	for {
		at := bytes.IndexFunc(encoded, func(r rune) bool { return r >= 0x7f && unseen(r) })
		if at < 0 {
			return append(out, encoded...)
		}
		r, size := utf8.DecodeRune(encoded[at:])
		out, encoded = append(out, encoded[:at]...), encoded[at+size:]
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
}

// IsToken reports whether text has only printable ASCII and no space, as a key in a header must.
func IsToken(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

// Clip cuts text to at most limit characters, marking the cut.
func Clip(text string, limit int) string {
	count, cut := 0, 0
	for at := range text {
		if count == limit-1 {
			cut = at
		}
		if count++; count > limit {
			return text[:cut] + "…"
		}
	}
	return text
}

// Head gives at most size bytes of text, in whole characters, with no mark.
func Head[T string | []byte](text T, size int) T {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// Squeeze trims text and makes each run of white space in it one space.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// These are drawn as nothing and count as no space, so they could pad a line until it wraps.
const brailleBlank, nullNotehead = '\u2800', '\U0001d159'

func unseen(r rune) bool {
	if r < 0x7f {
		return r < ' '
	}
	return r == brailleBlank || r == nullNotehead || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func spell(text string, hidden func(rune) bool) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case !hidden(r):
			out.WriteRune(r)
		case r == '\n':
			out.WriteRune('↵')
		default:
			fmt.Fprintf(&out, "‹U+%04X›", r)
		}
	}
	return out.String()
}
