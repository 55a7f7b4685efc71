package audit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func searchAll(t *testing.T, l *Log, q Query) (found []int64, pages int) {
	for {
		page, next, err := l.Search(q)
		must(t, err)
		if q.Limit > 0 && len(page) > q.Limit {
			t.Fatalf("%d entries for %+v", len(page), q)
		}
		for _, e := range page {
			found = append(found, e.Seq)
		}
		if pages++; next == 0 {
			return found, pages
		}
		q.Before = next
	}
}

// varied fills a log with lines shorter and longer than its reads, in several files.
func varied(t *testing.T) (*Log, []Entry) {
	l, random := open(t, tempDir(t)), rand.New(rand.NewPCG(3, 4))
	l.limit = 12 * largeRead
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var entries []Entry
	for range 300 {
		e := Entry{Kind: pick("call", "model"), Conversation: pick("a", "ab", `"a"<`), Tool: pick("", "Shell"),
			Verdict: pick("allow", "deny"), Outcome: pick("done", "failed"), Summary: pick("Übung macht", "time", "")}
		size := []int{0, 10, smallRead, 5 * smallRead}[random.IntN(4)]
		if random.IntN(60) == 0 {
			size = 5 * largeRead
		}
		var err error
		e.Seq, err = l.Append(e, strings.Repeat("x", size))
		must(t, err)
		entries = append(entries, e)
	}
	return l, entries
}

func TestGetAndSinceFindEveryEntry(t *testing.T) {
	l, entries := varied(t)
	for _, e := range entries {
		r, err := l.Get(e.Seq)
		if e.Time = r.Time; err != nil || r.Entry != e {
			t.Fatalf("got %+v, %v; want %+v", r.Entry, err, e)
		}
	}
	for _, after := range []int64{0, 1, 150, 299, 300} {
		last := after
		for r, err := range l.Since(after) {
			if last++; err != nil || r.Seq != last {
				t.Fatalf("Since(%d) gave %d, %v; want %d", after, r.Seq, err, last)
			}
		}
		if last != 300 {
			t.Errorf("Since(%d) ended at %d", after, last)
		}
	}
}

func TestSinceEndsWhileTheReaderAppends(t *testing.T) {
	l := open(t, tempDir(t))
	add(t, l, 3)
	for r := range l.Since(0) {
		if add(t, l, 1); r.Seq > 3 {
			t.Fatalf("went on to entry %d", r.Seq)
		}
	}
}

func TestSearchAgreesWithAPlainFilter(t *testing.T) {
	l, entries := varied(t)
	for q, matches := range map[Query]func(Entry) bool{
		{Limit: 7}:                       func(Entry) bool { return true },
		{Before: 100}:                    func(e Entry) bool { return e.Seq < 100 },
		{Conversation: "a"}:              func(e Entry) bool { return e.Conversation == "a" },
		{Conversation: `"a"<`}:           func(e Entry) bool { return e.Conversation == `"a"<` },
		{Kind: "call", Verdict: "deny"}:  func(e Entry) bool { return e.Kind == "call" && e.Verdict == "deny" },
		{Tool: "Shell", Outcome: "done"}: func(e Entry) bool { return e.Tool == "Shell" && e.Outcome == "done" },
		{Text: "üBUNG"}:                  func(e Entry) bool { return e.Summary == "Übung macht" },
		{Text: " MACHT  übung"}:          func(e Entry) bool { return e.Summary == "Übung macht" },
		{Text: "shell"}:                  func(e Entry) bool { return e.Tool == "Shell" },
		{Text: `"<`}:                     func(e Entry) bool { return e.Conversation == `"a"<` },
		{Text: "time"}:                   func(e Entry) bool { return e.Summary == "time" },
	} {
		var want []int64
		for _, e := range slices.Backward(entries) {
			if matches(e) {
				want = append(want, e.Seq)
			}
		}
		if got, _ := searchAll(t, l, q); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%+v:\n got %v\nwant %v", q, got, want)
		}
	}
	if found, pages := searchAll(t, l, Query{Text: "nowhere"}); len(found) != 0 || pages < 2 {
		t.Errorf("a fruitless search found %v in %d pages; a page's work must be bounded", found, pages)
	}
}

func typical(i int) (Entry, any) {
	return Entry{Kind: "call", Conversation: fmt.Sprintf("%012d", i/100), Turn: "abcdefghijkl", Call: "call_1", Tool: "read_file",
		Verdict: "allow", Rule: "tier-1", Outcome: "done", Summary: "read src/main.go"}, map[string]string{"path": "src/main.go"}
}

func BenchmarkAppend(b *testing.B) {
	l := open(b, tempDir(b))
	e, detail := typical(0)
	for b.Loop() {
		_, err := l.Append(e, detail)
		must(b, err)
	}
}

func BenchmarkMillionEntries(b *testing.B) {
	const million = 1_000_000
	l := open(b, tempDir(b))
	for i := range million {
		_, err := l.Append(typical(i))
		must(b, err)
	}
	must(b, l.Close())
	b.Run("Open", func(b *testing.B) {
		for b.Loop() {
			must(b, open(b, l.dir).Close())
		}
	})
	l = open(b, l.dir)
	b.Run("Get", func(b *testing.B) {
		for b.Loop() {
			_, err := l.Get(1 + rand.Int64N(million))
			must(b, err)
		}
	})
	for name, q := range map[string]Query{
		"newest": {}, "middle": {Before: million / 2}, "absent tool": {Tool: "none"},
		"absent text": {Text: "nowhere"}, "text in every header": {Text: "prev"},
	} {
		b.Run("Search "+name, func(b *testing.B) {
			for b.Loop() {
				_, _, err := l.Search(q)
				must(b, err)
			}
		})
	}
	b.Run("Verify", func(b *testing.B) {
		for b.Loop() {
			_, err := l.Verify()
			must(b, err)
		}
	})
}
