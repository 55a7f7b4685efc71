package importer

import (
	"strings"
	"testing"
	"unicode/utf8"

	"albert/api"
)

func FuzzImportedNotesFitAndHoldNoKey(f *testing.F) {
	f.Add("# T\n## Keys\n- a\n  b decoy<!-- c -->-key\n```\n# x\n```\n1. " + strings.Repeat("語", 2100))
	f.Add("\n## Directives\n- a\n<!-- superseded -->b<!-- x -->c\n## Related\n")
	f.Fuzz(func(t *testing.T, text string) {
		r := reading{settings: settings{keys: []string{"decoy-key"}}}
		r.addNotes("USER.md", "topic", r.directives(text))
		for _, notes := range r.Memory {
			for _, note := range notes.Texts {
				if utf8.RuneCountInString(note) > api.MaxMemoryChars || strings.Contains(note, "decoy-key") || strings.Contains(note, "\n") {
					t.Errorf("got %q", note)
				}
			}
		}
	})
}
