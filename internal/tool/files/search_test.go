package files

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestSearchShowsOnlyWhatTheAgentMayRead(t *testing.T) {
	f := newFixture(t)
	f.Git("work", "init")
	f.Write("work/.gitignore", "build/\n")
	for _, name := range strings.Fields("work/open work/.env work/a/decoy.key work/taxes/2026 work/.git/note work/build/out vault/key outside/file outside/.env") {
		f.Write(name, "one\ndecoy\n")
	}
	f.Write("work/binary", "\x00decoy")
	f.Write("work/decoy.png", "\x00")
	f.Link("work/file-link", "../outside/file")
	f.Link("work/dir-link", "../vault")
	f.Must(os.Link(f.Path("vault/key"), f.Path("work/hard-link")))
	f.Must(syscall.Mkfifo(f.Path("work/pipe"), 0o600))
	f.gives("search_files", arguments{"pattern": "decoy"}, "decoy.png (the name matches)\nopen:2:decoy\n")
	f.gives("search_files", arguments{"pattern": "decoy", "path": "build"}, "build/out:2:decoy\n")
	f.gives("search_files", arguments{"pattern": "decoy", "path": "open"}, "open:2:decoy\n")
	f.gives("search_files", arguments{"pattern": "decoy", "path": "../outside"}, f.Path("outside/file")+":2:decoy\n")
	f.fails("search_files", arguments{"pattern": "decoy", "path": "taxes"}, "a rule guards it")
	f.fails("search_files", arguments{"pattern": "decoy", "path": "hard-link"}, "it is hidden")
	for pattern, want := range map[string]string{"*.txt": `put \ before`, "": "from 1 to", `one\ndecoy`: "within one line"} {
		f.fails("search_files", arguments{"pattern": pattern}, want)
	}
}

func TestSearchIsBoundedAndRepeatable(t *testing.T) {
	f := newFixture(t)
	f.Fill("work", 700)
	first := f.text("search_files", arguments{"pattern": "marker"})
	if !strings.HasPrefix(first, "area0/part0/file0.go:21:// marker 0\n") || strings.Count(first, "\n") != maxSearchLines || !strings.Contains(first, "more matches") {
		t.Errorf("got %q", first)
	}
	for range 10 {
		f.gives("search_files", arguments{"pattern": "marker"}, first)
	}
	f.Write("work/a", strings.Repeat("marker 699\n", 100))
	f.Write("work/z", strings.Repeat("é", 100_000)+"marker 699"+strings.Repeat("é", 100_000))
	got := f.text("search_files", arguments{"pattern": "marker 699"})
	for _, want := range []string{"a:50:marker 699\na (more matches", "file699.go:21:", "z:1:…é", "émarker 699é", "é…\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
	f.scope.MaxResult = 1000
	f.text("search_files", arguments{"pattern": "marker"})

	action, err := f.describe("search_files", arguments{"pattern": "nothing"})
	f.Must(err)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := action.Run(stopped); !errors.Is(err, context.Canceled) {
		t.Errorf("a stopped search: %v", err)
	}
}

func TestTheShortcutLosesNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int, parts ...string) (out string) {
		for range 1 + random.IntN(most) {
			out += parts[random.IntN(len(parts))]
		}
		return out
	}
	for range 10_000 {
		source := some(6, "a", "B", "k", "s", "é", "\ufffd", "(?i)", "|", "?", "*", "+", "{0,2}", "(ab|K)", "(a|)", "[sS]", ".", "^", "$")
		p, err := compilePattern(source)
		if err != nil {
			continue
		}
		text := some(14, "a", "A", "b", "B", "k", "K", "\u212a", "s", "\u017f", "é", "É", "\xff", "\n")
		var got, want []int
		for number := range (&matcher{pattern: p}).lines(t.Context(), []byte(text)) {
			got = append(got, number)
		}
		for i, line := range slices.Collect(strings.Lines(text)) {
			if p.regexp.MatchString(strings.TrimSuffix(line, "\n")) {
				want = append(want, i+1)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q in %q: lines %v, want %v", source, text, got, want)
		}
	}
}

func TestSearchCountsLinesAcrossPieces(t *testing.T) {
	f := newFixture(t)
	random := rand.New(rand.NewPCG(3, 4))
	var text, want strings.Builder
	for number := 1; number <= 40; number++ {
		text.WriteString(strings.Repeat("x", random.IntN(pieceBytes*number/16)) + "\r\n")
		fmt.Fprintf(&text, "marker %d\r\n", number)
		fmt.Fprintf(&want, "long:%d:marker %d\n", 2*number, number)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text.String())
	f.Must(err)
	for _, content := range []string{strings.TrimSpace(text.String()), wide} {
		f.Write("work/long", content)
		f.gives("search_files", arguments{"pattern": `^marker \d+$`}, want.String())
	}
}

func TestALargeFileIsSearchedAloneInLittleMemory(t *testing.T) {
	f := newFixture(t)
	const lines = maxWholeBytes/1024 + 1
	f.Write("work/big.log", strings.Repeat(strings.Repeat("x", 1023)+"\n", lines)+"marker")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f.gives("search_files", arguments{"pattern": "marker", "path": "big.log"}, fmt.Sprintf("big.log:%d:marker\n", lines+1))
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > maxWholeBytes/16 {
		t.Errorf("the search allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
	notSearched := func(path string) {
		if got := f.text("search_files", arguments{"pattern": "marker", "path": path}); !strings.Contains(got, "Not searched: 1 file") {
			t.Errorf("a search of %q gave %q", path, got)
		}
	}
	notSearched(".")
	f.Must(os.Truncate(f.Path("work/big.log"), sniffBytes))
	f.Must(os.Truncate(f.Path("work/big.log"), 2*maxWholeBytes)) // one line of zeros
	notSearched("big.log")
}
