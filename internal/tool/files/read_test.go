package files

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

// wide saves text as UTF-16 with a byte order mark.
func wide(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(utf8Mark + text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestFilesReadTheSameHoweverTheyWereSaved(t *testing.T) {
	f := newFixture(t)
	const text, windows = "héllo 🙂\n\nworld", "héllo 🙂\r\n\r\nworld"
	for _, saved := range []string{text, windows, utf8Mark + windows, wide(windows, false), wide(text, true)} {
		f.Write("work/file", saved)
		f.gives("read_file", arguments{"path": "file"}, text)
		f.gives("read_file", arguments{"path": "file", "offset": 3}, "world")
		f.gives("search_files", arguments{"pattern": "^héllo .$"}, "file:1:héllo 🙂\n")
		f.fails("read_file", arguments{"path": "file", "offset": 1e30}, "only 3 lines")
	}
	f.Write("work/file", "caf\xe9\n")
	f.gives("read_file", arguments{"path": "file"}, "caf?\n\n[This is not UTF-8: ? stands for bytes that cannot be shown.]")
	f.Write("work/file", "")
	f.gives("read_file", arguments{"path": "file"}, "[The file is empty.]")
}

func TestPagesAddUpToTheFile(t *testing.T) {
	f := newFixture(t)
	var whole, joined strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&whole, "line %d %s\n", i+1, strings.Repeat("é", i%40))
	}
	f.Write("work/file", whole.String())
	f.gives("read_file", arguments{"path": "file", "offset": 41, "limit": 1}, "line 41 \n\n[Lines 41-41 of a 145.4 kB file. To go on, use offset=42.]")
	for offset, more := 0, true; more; {
		var text, note string
		text, note, more = strings.Cut(f.text("read_file", arguments{"path": "file", "offset": offset}), "\n[Lines")
		joined.WriteString(text)
		if _, next, _ := strings.Cut(note, "offset="); more {
			_, err := fmt.Sscanf(next, "%d", &offset)
			f.Must(err)
		}
	}
	if joined.String() != whole.String() {
		t.Error("the pages differ from the file")
	}
}

func TestHugeLinesAndFiles(t *testing.T) {
	f := newFixture(t)
	f.Write("work/file", "x"+strings.Repeat("é", 200_000)+"\nsecond\n")
	if got := f.text("read_file", arguments{"path": "file"}); !utf8.ValidString(got) || !strings.HasSuffix(got, "use offset=2.]") || strings.Contains(got, "?") {
		t.Errorf("a long line ends %q", got[len(got)-200:])
	}
	f.gives("read_file", arguments{"path": "file", "offset": 2}, "second\n")
	f.Must(os.Truncate(f.Path("work/file"), 50e9))
	f.gives("read_file", arguments{"path": "file", "offset": 2, "limit": 1}, "second\n\n[Lines 2-2 of a 46.6 GB file. To go on, use offset=3.]")
	f.fails("edit_file", arguments{"path": "file", "old": "a", "new": "b"}, "too large")
	if got := f.text("search_files", arguments{"pattern": "second"}); !strings.Contains(got, "Not searched: 1 file") {
		t.Errorf("search does not say what it left out: %q", got)
	}
}
