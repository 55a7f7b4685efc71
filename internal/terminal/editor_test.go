package terminal

import (
	"os"
	"strings"
	"testing"
)

// edited gives what a console makes of some keys, up to the first Enter.
func edited(t *testing.T, keys string, history ...string) string {
	t.Helper()
	in, keyboard, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	go func() {
		defer keyboard.Close()
		_, _ = keyboard.WriteString(keys + keyEnter)
	}()
	console, e := &Console{in: in, screen: fakeScreen(&strings.Builder{})}, newEditor(history)
	if err := console.edit(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	console.redraw(e)
	return string(e.text)
}

func TestEditing(t *testing.T) {
	const up, down, left = "\x1b[A", "\x1b[B", "\x1b[D"
	long := strings.Repeat("a long line of 漢字\n", 20_000)
	for _, tc := range []struct{ name, keys, want string }{
		{"insert and erase", "aéx\x7fc" + left + "漢", "aé漢c"},
		{"edges hold", left + "\x7f\x1b[3~a\x1b[C\x1b[3~" + down, "a"},
		{"kill a word and put it back", "one two\x17\x01\x19 ", "two one "},
		{"move by words", "one two three\x1bb\x1bb\x0b", "one "},
		{"new lines", "a\x1b\rb\\\rc" + up + up + "1" + down + "2", "a1\nb2\nc"},
		{"history", up + up + up + "!", "first!"},
		{"history keeps the draft", "draft" + up + down, "draft"},
		{"unknown keys add nothing", "a\x1b[15~\x1bOP\x07b", "ab"},
		{"paste is never keys", pasteStart + "a\r\nb\r\x03\x1b[A" + pasteEnd + "!", "a\nb\n\x03\x1b[A!"},
		{"long paste", pasteStart + long + pasteEnd, long},
		{"long line", strings.Repeat("x", 10_000), strings.Repeat("x", 10_000)},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := edited(t, tc.keys, "first", "second"); got != tc.want {
				t.Errorf("got %.80q, want %.80q", got, tc.want)
			}
		})
	}
}
