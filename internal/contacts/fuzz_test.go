package contacts

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"albert/api"
	"albert/internal/visible"
)

// However a note is encoded and folded, it reads back, and adds nothing else to the card.
func FuzzANoteReadsBack(f *testing.F) {
	f.Add("Zoë; a,b\\n\nEMAIL:eve@example.com\nEND:VCARD", uint8(3), uint8(0))
	f.Add("語", uint8(74), uint8(255))
	f.Add("é ", uint8(73), uint8(254))
	f.Fuzz(func(t *testing.T, note string, width, copies uint8) {
		if !utf8.ValidString(note) || strings.Contains(note, "\r") || note != strings.TrimLeftFunc(note, unicode.IsSpace) {
			return
		}
		if copies >= 254 { // longer than what is kept of a property
			note = strings.Repeat(note, maxProperty/(len(note)+1)*2)
		}
		escaped := strings.NewReplacer(`\`, `\\`, ";", `\;`, ",", `\,`, "\n", `\n`).Replace(note)
		var folded, printable strings.Builder
		for piece := range slices.Chunk([]byte(escaped), int(width)+1) {
			fmt.Fprintf(&folded, "\n %s", piece)
			fmt.Fprintf(&printable, "=\n=%s", strings.ReplaceAll(fmt.Sprintf("% X", piece), " ", "="))
		}
		want := api.Profile{Name: "Al", Notes: visible.Clip(strings.TrimSpace(note), maxNotes)}
		for _, line := range []string{"NOTE:" + folded.String(), "NOTE;ENCODING=QUOTED-PRINTABLE:" + printable.String()} {
			read, err := ReadVCards(strings.NewReader(cardOf("FN:Al", line)))
			if err != nil || fmt.Sprintf("%q", read.Profiles) != fmt.Sprintf("%q", []api.Profile{want}) {
				t.Errorf("%.60q gave %.60q, %v", line, read.Profiles, err)
			}
		}
	})
}
