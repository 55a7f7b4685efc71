package shell

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestExcerptKeepsBothEnds(t *testing.T) {
	e := newExcerpt(100)
	for i := range 1000 {
		fmt.Fprintf(e, "line %d\n", i)
	}
	want := "line 0\nline 1\nline 2\nline 3\n[8836 bytes of output left out]\nline 997\nline 998\nline 999\n[note]"
	if got := e.text("[note]"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExcerptFitsAndIsText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "\n", "é", "🙂", "\xff", "\x00", strings.Repeat("long", 100)}
	for range 2000 {
		size, all := 60+random.IntN(400), ""
		e := newExcerpt(size)
		for range random.IntN(30) {
			piece := pieces[random.IntN(len(pieces))]
			all += piece
			fmt.Fprint(e, piece)
		}
		got := e.text("[note]")
		if len(got) > size || !utf8.ValidString(got) || strings.Contains(got, "\x00") || !strings.HasSuffix(got, "[note]") {
			t.Fatalf("size %d, output %q: got %q", size, all, got)
		}
		if cut := len(all)+len("\n[note]") > size; cut != strings.Contains(got, "left out") || len(e.tail) > 2*size {
			t.Fatalf("size %d, output %q: got %q, and kept %d bytes", size, all, got, len(e.tail))
		}
	}
}
