package page

import (
	"bytes"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// declarationBytes is far more than the standard's 1024, which real pages overrun.
const declarationBytes = 64 << 10

// decode gives data as UTF-8. A byte order mark overrules everything else.
func decode(data []byte, contentType string) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(charsetOf(data, contentType).NewDecoder()), data)
	return text, err
}

func charsetOf(data []byte, contentType string) encoding.Encoding {
	wide, broken := countUTF8(data)
	// Text in another charset is next to never well-formed UTF-8, whatever its label.
	if wide > 10*broken && bytes.IndexByte(data, 0) < 0 {
		return unicode.UTF8
	}
	const name = `\s*=\s*["']?([\w:.-]+)`
	if named := declared(`(?i)charset`+name, []byte(contentType)); named != nil && named != unicode.UTF8 {
		return named
	}
	// Without an escape character, ASCII is no 7-bit charset such as ISO-2022-JP.
	if wide+broken == 0 && bytes.IndexByte(data, 0x1b) < 0 {
		return unicode.UTF8
	}
	named := declared(`(?i)<(?:meta|\?xml)\s[^>]*(?:charset|encoding)`+name, data[:min(len(data), declarationBytes)])
	switch {
	case named != nil && named != unicode.UTF8:
		return named
	case wide >= broken:
		return unicode.UTF8
	}
	return charmap.Windows1252
}

// declared gives the known charset that the pattern captures, or nil.
func declared(pattern string, text []byte) encoding.Encoding {
	match := regexp.MustCompile(pattern).FindSubmatch(text)
	if match == nil {
		return nil
	}
	named, _ := htmlindex.Get(string(match[1]))
	return named
}

// countUTF8 counts the characters beyond ASCII, and the bytes that are part of none.
func countUTF8(data []byte) (wide, broken int) {
	for at := 0; at < len(data); {
		if data[at] < utf8.RuneSelf {
			at++
			continue
		}
		_, size := utf8.DecodeRune(data[at:])
		if at += size; size == 1 {
			broken++
		} else {
			wide++
		}
	}
	return wide, broken
}
