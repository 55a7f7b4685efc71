package terminal

import (
	"os"
	"strings"
	"testing"

	"albert/internal/home/hometest"
)

// keysOf reads the keys in what was typed, with the end of input after it.
func keysOf(t *testing.T, typed string) (keys []key) {
	nothing := hometest.Value(os.Open(os.DevNull))
	defer nothing.Close()
	for console := (&Console{in: nothing, unread: []byte(typed)}); ; {
		k, err := console.readKey(t.Context())
		if err != nil {
			return keys
		}
		keys = append(keys, k)
	}
}

// A paste that was taken for keys could send a message, or answer a card.
func FuzzAPasteIsNeverTakenForKeys(f *testing.F) {
	for _, before := range []string{"a\x1b[A", "\x1b", "\x1b[", "\x1bO", "\x1b[1;", "\xe9", "\xf0\x9f"} {
		f.Add(before, "y\r\x1b[200~\x03")
	}
	f.Fuzz(func(t *testing.T, before, pasted string) {
		if strings.Contains(before, pasteStart) || strings.Contains(pasted, pasteEnd) {
			return
		}
		keys := keysOf(t, before+pasteStart+pasted+pasteEnd)
		want := key{text: strings.ReplaceAll(strings.ReplaceAll(pasted, "\r\n", "\n"), "\r", "\n"), pasted: true}
		if len(keys) == 0 || keys[len(keys)-1] != want {
			t.Errorf("got %+v", keys)
		}
	})
}

func FuzzKeysKeepTheCursorInTheText(f *testing.F) {
	f.Add("one two\x1b\rthree\x1b[A\x17\x19\x1b[B\x1b[B\x01\x0b\x1bb\x1bd\x1b[3~\x10\x10\x10\x7f語")
	f.Add("caf\xe9\r")
	f.Fuzz(func(t *testing.T, typed string) {
		e := newEditor([]string{"earlier\nlines"})
		for _, k := range keysOf(t, typed) {
			e.press(k)
			if e.cursor < 0 || e.cursor > len(e.text) || (k.name == "") == (k.text == "") && !k.pasted || !k.pasted && strings.ContainsAny(k.text, "\r\n\x1b\x03") {
				t.Fatalf("after %+v the cursor is at %d in %q", k, e.cursor, string(e.text))
			}
		}
	})
}
