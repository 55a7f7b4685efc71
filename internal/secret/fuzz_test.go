package secret

import (
	"encoding/base64"
	"strings"
	"testing"
)

func FuzzNoSpellingSurvivesAScrub(f *testing.F) {
	f.Add("a b/+<é", "x\r\n", uint8(3))
	f.Add("aaaaaa", "aaaa", uint8(0))
	f.Fuzz(func(t *testing.T, tail, around string, width uint8) {
		value := "Key-" + strings.ReplaceAll(tail, "[", "") + "-yek"
		var s scrubber
		s.learn(value)
		for _, spelling := range New(value).Spellings() {
			if got := s.scrub(around + spelling + around); !strings.Contains(got, redacted) || strings.Contains(got, spelling) {
				t.Errorf("%q is left in %q", spelling, got)
			}
		}
		encoded := wrap(base64.StdEncoding.EncodeToString([]byte(around+value+around)), int(width)+1, "\r\n")
		if got := s.scrub(encoded); !strings.Contains(got, redacted) {
			t.Errorf("it is left in %q", got)
		}
	})
}
