package files

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

var (
	lf   = []byte("\n")
	crlf = []byte("\r\n")
)

// replaceOnce replaces the only occurrence of old, and returns its line. Every
// other byte stays. A line feed in old matches either line ending, as read_file
// shows both alike, and new lines end the way their neighbours do.
func replaceOnce(text, old, replacement []byte) (edited []byte, line int, err error) {
	if bytes.IndexByte(old, '\r') >= 0 && bytes.Contains(text, old) {
		at, err := findOnce(text, old)
		if err != nil {
			return nil, 0, err
		}
		return slices.Concat(text[:at], replacement, text[at+len(old):]), lineAt(text, at), nil
	}
	plain, old, replacement := withLF(text), withLF(old), withLF(replacement)
	at, err := findOnce(plain, old)
	if err != nil {
		return nil, 0, err
	}
	// What old and new share is only context, and keeps its own line endings.
	before, after := sharedEnds(old, replacement)
	start := advance(text, 0, at+before)
	end := advance(text, start, len(old)-before-after)
	replacement = bytes.ReplaceAll(replacement[before:len(replacement)-after], lf, endingNear(text, start))
	return slices.Concat(text[:start], replacement, text[end:]), lineAt(text, start), nil
}

func findOnce(text, old []byte) (int, error) {
	first := bytes.Index(text, old)
	if first < 0 {
		return 0, notFound(text, old)
	}
	if gap := bytes.Index(text[first+1:], old); gap >= 0 {
		return 0, fmt.Errorf("old occurs %d times, first at lines %d and %d; add the text around it so that it occurs once",
			max(bytes.Count(text, old), 2), lineAt(text, first), lineAt(text, first+1+gap))
	}
	return first, nil
}

func notFound(text, old []byte) error {
	squeezed := withoutSpace(text)
	if wanted := withoutSpace(old); len(wanted) > 0 && bytes.Contains(squeezed, wanted) {
		return errors.New("old was not found, but the same text is there with other spaces, tabs or line breaks; read the file and copy it exactly")
	}
	if !utf8.Valid(text) {
		return errors.New("old was not found; the file is not UTF-8, so leave out of old any ? that stands for other bytes")
	}
	return errors.New("old was not found; read the file and copy the text exactly")
}

func withoutSpace(text []byte) []byte {
	return slices.DeleteFunc(slices.Clone(text), func(b byte) bool { return b == ' ' || b == '\t' || b == '\n' })
}

func withLF(text []byte) []byte { return bytes.ReplaceAll(text, crlf, lf) }

func lineAt(text []byte, at int) int { return bytes.Count(text[:at], lf) + 1 }

// sharedEnds measures the common start and, of the rest, the common end.
func sharedEnds(a, b []byte) (before, after int) {
	shorter := min(len(a), len(b))
	for before < shorter && a[before] == b[before] {
		before++
	}
	for before+after < shorter && a[len(a)-1-after] == b[len(b)-1-after] {
		after++
	}
	return before, after
}

// advance moves n bytes on from at, counting CRLF as one.
func advance(text []byte, at, n int) int {
	for range n {
		if text[at] == '\r' && bytes.HasPrefix(text[at:], crlf) {
			at++
		}
		at++
	}
	return at
}

// endingNear is the ending of the line at an offset, or else of the line before.
func endingNear(text []byte, at int) []byte {
	end := bytes.LastIndexByte(text, '\n')
	if next := bytes.IndexByte(text[at:], '\n'); next >= 0 {
		end = at + next
	}
	if end > 0 && text[end-1] == '\r' {
		return crlf
	}
	return lf
}
