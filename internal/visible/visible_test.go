package visible

import "testing"

func TestUnseenCharactersAreSpelledOut(t *testing.T) {
	for _, tc := range []struct{ name, got, want string }{
		{"plain text", Text("naïve\t你好\n"), "naïve\t你好\n"},
		{"escapes", Text("\x1b[2J\r\u009b"), "‹U+001B›[2J‹U+000D›‹U+009B›"},
		{"reordering and tags", Text("a\u202eb\U000e0041"), "a‹U+202E›b‹U+E0041›"},
		{"broken bytes", Text("a\x9b"), "a\ufffd"},
		{"a second line", Line("ok\ndone"), "ok↵done"},
		{"joiners in a path", Line("a\u200db"), "a‹U+200D›b"},
		{"joiners in prose", Prose("👩\u200d💻\x07"), "👩\u200d💻‹U+0007›"},
		{"blanks that are no spaces", Line("a\u2800\U0001d159b"), "a‹U+2800›‹U+1D159›b"},
		{"braille in prose", Prose("⠁\u2800⠃"), "⠁\u2800⠃"},
		{"a text that fits", Clip("héé", 3), "héé"},
		{"one that does not", Clip("héllo", 3), "hé…"},
	} {
		if tc.got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, tc.got, tc.want)
		}
	}
}
