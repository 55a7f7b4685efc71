package files

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestEditLeavesEveryOtherByte(t *testing.T) {
	f := newFixture(t)
	for _, tc := range []struct{ name, file, old, new, want string }{
		{"no final newline", "a\nb", "b", "c", "a\nc"},
		{"deletion", "a\nb\nc\n", "b\n", "", "a\nc\n"},
		{"byte order mark", utf8Mark + "a\n", "a", "b", utf8Mark + "b\n"},
		{"not UTF-8", "\xe9\xff a \xc3", "a", "é", "\xe9\xff é \xc3"},
		{"LF for CRLF", "a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"},
		{"new lines in CRLF", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"old starts at a line end", "a\r\nb\r\n", "\nb", "", "a\r\n"},
		{"CRLF for LF", "a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		{"mixed endings in the context", "a\nb\r\nc\nd\r\n", "a\nb\nc\nd\n", "a\nb\nx\nd\n", "a\nb\r\nx\nd\r\n"},
		{"endings changed on purpose", "a\r\nb\r\n", "a\r\n", "a\n", "a\nb\r\n"},
		{"lone CR", "a\rb\n", "b", "c", "a\rc\n"},
		{"UTF-16", wide("a\r\nb🙂", false), "a\nb", "é\nc", wide("é\r\nc🙂", false)},
		{"big-endian UTF-16", wide("a b", true), "b", "c", wide("a c", true)},
	} {
		f.Write("work/file", tc.file)
		if got := f.written(f.run("edit_file", arguments{"path": "file", "old": tc.old, "new": tc.new})); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestEditSaysWhyItCannot(t *testing.T) {
	f := newFixture(t)
	for _, tc := range []struct{ file, old, want string }{
		{"a\n", "b", "old was not found; read"},
		{"if x {\n\ty\n}", "if x {\n    y\n}", "other spaces"},
		{"caf\xe9", "caf?", "not UTF-8"},
		{"a\nb\na\na", "a", "3 times, first at lines 1 and 3"},
		{"aaa", "aa", "2 times"},
		{"a\nb a\r\nb", "a\nb", "2 times"},
		{"a", "", "old is empty"},
		{"new", "new", "the same"},
		{wide("a", false) + "\x00\xd8", "a", "broken UTF-16"},
	} {
		f.Write("work/file", tc.file)
		f.fails("edit_file", arguments{"path": "file", "old": tc.old, "new": "new"}, tc.want)
	}
}

func TestEditOfACRLFFileIsTheEditOfItsLFTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(most int) (out string) {
		for range random.IntN(most) {
			out += []string{"a", "b", "é", "è", "\n"}[random.IntN(5)]
		}
		return out
	}
	windows := func(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) }
	for range 5000 {
		before, old, after, replacement := "\n"+text(9), "a"+text(5), text(9), text(6)
		file := before + old + after
		got, _, err := replaceOnce(windows(file), []byte(old), []byte(replacement))
		if unique := strings.Index(file, old) == strings.LastIndex(file, old); unique != (err == nil) ||
			unique && !bytes.Equal(got, windows(before+replacement+after)) {
			t.Fatalf("%q for %q in %q gave %q, %v", replacement, old, file, got, err)
		}
	}
}
