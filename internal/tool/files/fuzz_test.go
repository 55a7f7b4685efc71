package files

import (
	"slices"
	"strings"
	"testing"
)

func FuzzTheSearchShortcutMissesNoLine(f *testing.F) {
	f.Add(`(?i)task|(b+)c`, "TA\u017fK\r\nbbC\nx")
	f.Add(`a(b|)\x{fffd}É?$`, "a\xff\r\n")
	f.Fuzz(func(t *testing.T, source, text string) {
		p, err := compilePattern(source)
		if err != nil {
			return
		}
		var got, want []int
		for number := range (&matcher{pattern: p}).lines(t.Context(), []byte(text)) {
			got = append(got, number)
		}
		for i, line := range slices.Collect(strings.Lines(text)) {
			if p.regexp.MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
				want = append(want, i+1)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got lines %v, want %v", got, want)
		}
	})
}

func FuzzAReplacementChangesOnlyWhatItNames(f *testing.F) {
	f.Add("a\r\nb\nc\r\n", "a\nb", "a\nx\nb")
	f.Add("aaa", "aa", "")
	f.Fuzz(func(t *testing.T, text, old, replacement string) {
		plain := strings.ReplaceAll(text, "\r\n", "\n")
		if old == "" || strings.Contains(plain+old+replacement, "\r") {
			return
		}
		edited, _, err := replaceOnce([]byte(text), []byte(old), []byte(replacement))
		if once := strings.Contains(plain, old) && strings.Index(plain, old) == strings.LastIndex(plain, old); once != (err == nil) {
			t.Fatalf("got %v", err)
		}
		if want := strings.Replace(plain, old, replacement, 1); err == nil && (string(withLF(edited)) != want || old == replacement && string(edited) != text) {
			t.Errorf("got %q, want %q", edited, want)
		}
	})
}
