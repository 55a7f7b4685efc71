package seatbelt

import (
	"bytes"
	"slices"
	"strings"

	"albert/internal/layer"
)

// mirror translates paths. macOS cannot mount the copy where the original lies,
// so root is put before a path on the way in, and taken off on the way out.
type mirror struct {
	root   string
	places []string
}

func newMirror(l layout, c call) mirror {
	return mirror{c.root(), append([]string{"/sandbox", "/tmp", "/var/tmp"}, l.copied...)}
}

func (m mirror) path(path string) string {
	if layer.WithinAny(path, m.places) {
		return m.root + path
	}
	return path
}

// inward translates each path that starts a word of an argument or a variable.
func (m mirror) inward(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if text[i] == '/' && m.covers(text[i:]) && startsWord(text[:i]) {
			out.WriteString(m.root)
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func (m mirror) covers(text string) bool {
	return !strings.HasPrefix(text, m.root) && slices.ContainsFunc(m.places, func(place string) bool { return begins(text, place) })
}

func begins(text, place string) bool {
	for _, spelling := range []string{place, strings.ReplaceAll(place, " ", `\ `)} {
		if rest, found := strings.CutPrefix(text, spelling); found && (rest == "" || strings.IndexByte("/ \t\n\"'`:;,)]}&|<>\\", rest[0]) >= 0) {
			return true
		}
	}
	return false
}

// startsWord looks past quotes: "$dir"/tmp is not /tmp.
func startsWord(before string) bool {
	before = strings.TrimSuffix(strings.TrimRight(before, `"'`), `\`)
	return before == "" || strings.IndexByte(" \t\n=:;,([{&<>`", before[len(before)-1]) >= 0
}

func (m mirror) outward(data []byte) []byte { return bytes.ReplaceAll(data, []byte(m.root), nil) }

// outwardSoFar translates a part of a stream, and holds back an end that may be the start of root.
func (m mirror) outwardSoFar(data []byte) (ready, held []byte) {
	cut := max(len(data)-len(m.root)+1, 0)
	if last := bytes.LastIndex(data, []byte(m.root)); last >= 0 {
		cut = max(cut, last+len(m.root))
	}
	for !strings.HasPrefix(m.root, string(data[cut:])) {
		cut++
	}
	return m.outward(data[:cut]), data[cut:]
}
