package skill

import (
	"maps"
	"strconv"
	"strings"
	"testing"

	"albert/internal/visible"
)

func FuzzFrontMatterReadsTheSameWithAnyLineEnding(f *testing.F) {
	f.Add("---\nname: 'it''s'\n# note\n\"Description\": >-\n  two\n  lines\n---\nBody\n---\n")
	f.Add("\n---\n  stray\nname: \"a\\nb\"\n--- ")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\r", "")
		fields, body, found := split(text)
		again, sameBody, _ := split(strings.ReplaceAll(text, "\n", "\r\n"))
		if !maps.Equal(fields, again) || found && body != sameBody || !strings.Contains(text, body) {
			t.Errorf("got %q %q, then %q %q", fields, body, again, sameBody)
		}
		for name, value := range fields {
			if strings.ContainsAny(value, "\r\n") {
				t.Errorf("%s is %q, which is not one line", name, value)
			}
		}
		if quoted, _, _ := split("---\nname: n\ndescription: " + strconv.Quote(text) + "\n---\n"); len(quoted) != 2 || quoted["description"] != visible.Squeeze(text) {
			t.Errorf("quoted, it gives %q", quoted)
		}
	})
}
