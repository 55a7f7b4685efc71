package visible

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzNothingUnseenIsShown(f *testing.F) {
	f.Add("a\x1b[2J\r\n\x9b\u009b\u202e\U000e0041\u2028👩\u200d💻\t", uint8(3))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		for kept, show := range map[string]func(string) string{"": Line, "\n\t": Text, "\n\t\u200c\u200d": Prose} {
			shown := show(text)
			if !utf8.ValidString(shown) || show(shown) != shown || strings.ContainsFunc(shown, func(r rune) bool {
				return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !strings.ContainsRune(kept, r)
			}) {
				t.Errorf("got %q", shown)
			}
			if clipped := Clip(shown, int(limit)+1); utf8.RuneCountInString(clipped) > int(limit)+1 || !utf8.ValidString(Head(shown, int(limit))) {
				t.Errorf("cut at %d, it is %q", limit, clipped)
			}
		}
	})
}

func FuzzJSONShowsNothingUnseenAndKeepsItsValue(f *testing.F) {
	f.Add("a\x7f\u009b\x9b\xff\u202e\U000e0041é")
	f.Fuzz(func(t *testing.T, text string) {
		encoded := []byte(`"` + text + `"`)
		var want, got string
		if json.Unmarshal(encoded, &want) != nil || strings.ContainsAny(text, "\t\r\n") {
			return
		}
		shown := JSON(encoded)
		if err := json.Unmarshal(shown, &got); err != nil || got != want || Line(string(shown)) != string(shown) {
			t.Errorf("%q reads as %q, %v, want %q", shown, got, err, want)
		}
	})
}
