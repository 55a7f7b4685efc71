package jail

import (
	"math"
	"strings"
	"testing"
)

func TestTheFilterDropsControlStringsHoweverTheyAreCut(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[31mred\x1b[0m £5 \x1b7\x1b(B": "\x1b[31mred\x1b[0m £5 \x1b7\x1b(B",
		"a\x1b]52;c;eA==\ab":                "ab",
		"a\x1bP$qm\x1b\\b":                  "ab",
		"a\x1b_Gfile\x1b\\\x05b":            "ab",
		"a\x1b\x1b]2;title\ab":              "ab",
		"a\x1b\x00]b":                       "a\x00]b",
		"a\u009db":                          "ab",
		"a\xc2\x1b]x\a\x9db":                "ab",
		"a\x9d52;c;eA==":                    "a52;c;eA==",
		"a\x1b%@Ý😀":                         "aÝ😀",
		"a\x1b[21t\x1b[021;0t\x1b[18tb":     "a\x1b[18tb",
		"a\x1b[1;1;1;1;1;1*y\x1b[5ib":       "ab",
		"a\x1b[21\x00t":                     "a\x00t",
		"a\x1b]unended\nb":                  "ab",
	} {
		for size := 1; size <= len(text); size++ {
			var shown strings.Builder
			f := &filter{to: &shown}
			for at := 0; at < len(text); at += size {
				_, _ = f.Write([]byte(text[at:min(at+size, len(text))]))
			}
			if shown.String() != want {
				t.Errorf("%q in pieces of %d gave %q, want %q", text, size, shown.String(), want)
			}
		}
	}
}

func TestAJailIsStoppedBeforeTheDiskFills(t *testing.T) {
	if err := watchDisk(t.Context(), t.TempDir(), math.MaxUint32); err == nil || !strings.Contains(err.Error(), "free on the disk") {
		t.Errorf("got %v", err)
	}
}
