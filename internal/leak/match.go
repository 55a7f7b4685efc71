package leak

import "strings"

// alphabet says whether a byte can be part of a credential.
type alphabet func(byte) bool

func digit(b byte) bool        { return '0' <= b && b <= '9' }
func upper(b byte) bool        { return 'A' <= b && b <= 'Z' }
func lower(b byte) bool        { return 'a' <= b && b <= 'z' }
func hex(b byte) bool          { return digit(b) || 'a' <= b|0x20 && b|0x20 <= 'f' }
func base32(b byte) bool       { return upper(b) || '2' <= b && b <= '7' }
func alphanumeric(b byte) bool { return digit(b) || upper(b) || lower(b) }
func urlSafe(b byte) bool      { return alphanumeric(b) || b == '-' || b == '_' }
func dotted(b byte) bool       { return urlSafe(b) || b == '.' }
func path(b byte) bool         { return urlSafe(b) || b == '/' }
func base64(b byte) bool       { return alphanumeric(b) || b == '+' || b == '/' || b == '=' }

func among(bytes string) alphabet {
	return func(b byte) bool { return strings.IndexByte(bytes, b) >= 0 }
}

// run gives the end of the run of the alphabet that starts at from.
func (in alphabet) run(text string, from int) int {
	for from < len(text) && in(text[from]) {
		from++
	}
	return from
}

// body reads a random string of least to most bytes, and gives where it ends.
func body(text string, from int, in alphabet, least, most int) (end int, found bool) {
	end = in.run(text, from)
	value := strings.TrimRight(text[from:end], ".") // a sentence may end here
	if len(value) < least || len(value) > most || (end < len(text) && alphanumeric(text[end])) || !random(value) {
		return end, false
	}
	return from + len(value), true
}

// tokens are credentials that start with a prefix of their issuer's.
func tokens(kind string, in alphabet, least, most int, prefixes ...string) []shape {
	return each(kind, prefixes, func(text string, from, to int) (start, end int) {
		if !startsWord(text, from) {
			return to, to
		}
		end, found := body(text, to, in, least, most)
		if !found {
			return end, end
		}
		return from, end
	})
}

// assigned are credentials that are known only by the name they are given.
func assigned(kind string, in alphabet, least, most int, names ...string) []shape {
	separator := among(" \t:=\"'")
	return each(kind, names, func(text string, _, to int) (start, end int) {
		start = separator.run(text, to)
		end, found := body(text, start, in, least, most)
		if !found || start == to {
			return end, end
		}
		return start, end
	})
}

func each(kind string, anchors []string, match func(string, int, int) (int, int)) (shapes []shape) {
	for _, anchor := range anchors {
		shapes = append(shapes, shape{kind, anchor, match})
	}
	return shapes
}

// startsWord reports whether nothing but an escape, such as \n or %3D, is joined to text[at].
func startsWord(text string, at int) bool {
	return at == 0 || !alphanumeric(text[at-1]) && text[at-1] != '+' ||
		at >= 2 && text[at-2] == '\\' || at >= 3 && text[at-3] == '%' ||
		text[at-1] == '+' && (at == 1 || text[at-2] == '\n') // a line that a diff adds
}

func telegramToken(text string, from, to int) (start, end int) {
	for start = from; start > 0 && digit(text[start-1]); start-- {
	}
	end, found := body(text, to, urlSafe, 33, 33)
	if digits := from - start; !found || digits < 8 || digits > 12 {
		return end, end
	}
	return start, end
}

// urlPassword finds the password of scheme://user:password@host.
func urlPassword(text string, _, to int) (start, end int) {
	at := alphabet(func(b byte) bool { return dotted(b) || strings.IndexByte(":%!~*+=^&$#", b) >= 0 }).run(text, to)
	user, password, _ := strings.Cut(text[to:at], ":")
	if at == len(text) || text[at] != '@' {
		return to, to
	}
	host := text[at+1 : alphabet(dotted).run(text, at+1)]
	if password == user || !realHost(host) || !realPassword(password) {
		return to, to
	}
	return at - len(password), at
}

// privateKey finds a PEM or OpenPGP block with key material in it. Its lines may
// be quoted, numbered or escaped, and its end may be cut off.
func privateKey(text string, from, to int) (start, end int) {
	const (
		longestGap = 200 // of headers and line decoration between two lines of material
		fullLine   = 40
	)
	labelEnd := alphabet(func(b byte) bool { return upper(b) || digit(b) || b == ' ' }).run(text, to)
	if !strings.Contains(text[to:labelEnd], "PRIVATE KEY") || !strings.HasPrefix(text[labelEnd:], "-----") {
		return to, to
	}
	footer := "-----END " + text[to:labelEnd] + "-----"
	end = labelEnd
	for at := labelEnd; at < len(text) && at-end <= longestGap && !strings.HasPrefix(text[at:], "-----BEGIN "); {
		if strings.HasPrefix(text[at:], footer) {
			if end > labelEnd {
				end = at + len(footer)
			}
			break
		}
		next := alphabet(base64).run(text, at)
		if line := text[at:next]; len(line) >= fullLine && !strings.Contains(line, "xxxxxxxx") && classes(line) >= 2 {
			end = next
		}
		at = max(next, at+1)
	}
	if end == labelEnd {
		return to, to
	}
	return from, end
}
