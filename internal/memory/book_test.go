package memory

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"albert/api"
	"albert/internal/audit/audittest"
	"albert/internal/gate"
	. "albert/internal/home/hometest"
	"albert/internal/store/storetest"
)

// rig is a book whose clock the test moves.
type rig struct {
	*Book
	t     testing.TB
	clock time.Time
}

func newRig(t testing.TB) *rig {
	r := &rig{Book: Open(storetest.Open(t), audittest.Open(t)), t: t, clock: time.Date(2027, 3, 1, 12, 0, 0, 0, time.Local)}
	r.now = func() time.Time { return r.clock }
	return r
}

func (r *rig) pass(d time.Duration) { r.clock = r.clock.Add(d) }

func (r *rig) must(e Entry, err error) Entry {
	r.t.Helper()
	Must(r.t, err)
	return e
}

func (r *rig) fact(text string) Entry { return r.must(r.Add(Draft{Text: text, Trusted: true})) }

func (r *rig) note(text string) Entry {
	return r.must(r.Add(Draft{Text: text, Labels: gate.Untrusted}))
}

func (r *rig) texts(entries []Entry, err error) (texts []string) {
	r.t.Helper()
	Must(r.t, err)
	for _, e := range entries {
		texts = append(texts, e.Text)
	}
	return texts
}

func (r *rig) listed() []string { return r.texts(r.List(api.MemoryFilter{Limit: 1000})) }

func (r *rig) found(query string) []string {
	r.t.Helper()
	return r.texts(r.Search(r.t.Context(), Query{Text: query, Limit: 8}))
}

func want(t testing.TB, got []string, wanted ...string) {
	t.Helper()
	if !slices.Equal(got, wanted) {
		t.Errorf("got %q, want %q", got, wanted)
	}
}

func TestDuplicatesNeitherPileUpNorLowerTrust(t *testing.T) {
	r := newRig(t)
	first := r.note("I like  tea")
	r.pass(day)
	if again := r.note("\ufeffi like tea.\r\n"); again.ID != first.ID || again.Expires <= first.Expires {
		t.Errorf("a repeated note is %+v, after %+v", again, first)
	}
	said := Version{Text: "I like tea.", Trusted: true, Labels: gate.Private}
	r.fact(said.Text)
	r.note("I LIKE TEA")
	if got := r.must(r.Get(first.ID)); got.Version != said {
		t.Errorf("got %+v", got)
	}
	r.note("I like tea?")
	want(t, r.listed(), "I like tea?", "I like tea.")
	want(t, r.found("tea"), "I like tea.", "I like tea?")
}

func TestWritersTogetherLoseNothing(t *testing.T) {
	r := newRig(t)
	var writers sync.WaitGroup
	for writer := range 8 {
		writers.Go(func() {
			for i := range 5 {
				for _, text := range []string{fmt.Sprintf("note %d of %d", i, writer), "a shared note"} {
					if _, err := r.Add(Draft{Text: text}); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	writers.Wait()
	if got := len(r.listed()); got != 41 {
		t.Errorf("%d entries", got)
	}
}

func TestEntriesExpireWithNoChore(t *testing.T) {
	r := newRig(t)
	r.fact("tea, said")
	note := r.note("tea, noted")
	r.must(r.Add(Draft{Text: "buy tea", Trusted: true, Pending: true}))
	want(t, r.texts(r.Pending(100)), "buy tea")
	want(t, r.found("pending"), "buy tea")
	r.pass(pendingLifetime)
	want(t, r.texts(r.Pending(100)))
	want(t, r.listed(), "tea, noted", "tea, said")
	r.pass(noteLifetime)
	_, err := r.Promote(note.ID)
	WantError(t, err, "there is no memory")
	want(t, r.listed(), "tea, said")
	if again := r.must(r.Add(Draft{Text: note.Text})); again.ID == note.ID || again.Labels != gate.Private {
		t.Errorf("an expired note came back: %+v", again)
	}
	r.pass(noteLifetime)
	want(t, r.found("tea"), "tea, said")
	var rows int
	Must(t, r.db.QueryRow(`SELECT (SELECT count(*) FROM memories) + (SELECT count(*) FROM search_notes)`).Scan(&rows))
	if rows != 1 {
		t.Errorf("%d rows are left", rows)
	}
}

func TestEditsAndPromotionsCanBeUndone(t *testing.T) {
	r := newRig(t)
	note, other := r.note("lives in Lisbon"), r.note("another")
	if edited := r.must(r.Edit(note.ID, "lives in Porto")); edited.Trusted || edited.Labels != note.Labels {
		t.Errorf("an edit changed the trust: %+v", edited)
	}
	want(t, r.found("Lisbon"))
	want(t, r.texts(r.Facts(100)))
	if promoted := r.must(r.Promote(note.ID)); promoted.Version != (Version{Text: "lives in Porto", Trusted: true, Labels: gate.Private}) {
		t.Errorf("got %+v", promoted)
	}
	want(t, r.texts(r.Facts(100)), "lives in Porto")
	_, err := r.Edit(other.ID, "Lives in Porto.")
	WantError(t, err, "says that already")
	r.must(r.Undo(note.ID))
	if back := r.must(r.Undo(note.ID)); back.Version != note.Version {
		t.Errorf("got %+v, want %+v", back.Version, note.Version)
	}
	want(t, r.found("Lisbon Porto"), "lives in Lisbon")
	_, err = r.Undo(note.ID)
	WantError(t, err, "no earlier version")
	for i := range maxVersions + 2 {
		note = r.must(r.Edit(note.ID, fmt.Sprint(i)))
	}
	if len(note.Earlier) != maxVersions || note.Earlier[0].Text != "1" {
		t.Errorf("%d versions, from %q", len(note.Earlier), note.Earlier[0].Text)
	}
}

func TestLimits(t *testing.T) {
	r := newRig(t)
	r.limits = limits{entries: 3, trusted: 1, perTurn: 1}
	refused := func(draft Draft, why string) {
		t.Helper()
		_, err := r.Add(draft)
		WantError(t, err, why)
	}
	refused(Draft{Text: " \n"}, "is empty")
	refused(Draft{Text: strings.Repeat("é", 2001)}, "limit is 2,000")
	r.must(r.Add(Draft{Text: "one", Origin: Origin{Turn: "t"}}))
	refused(Draft{Text: "two", Origin: Origin{Turn: "t"}}, "one turn can store")
	_, err := r.Import("a file", []string{"two", "three", "four"})
	WantError(t, err, "at most 3 entries")
	_, err = r.Import("a file", []string{"two", ""})
	WantError(t, err, "text 2")
	want(t, r.listed(), "one")
	if counts, err := r.Import("a file", []string{"One", "two", "three", "two"}); err != nil || counts != (api.MemoriesImported{Added: 2, Known: 2}) {
		t.Errorf("got %+v, %v", counts, err)
	}
	refused(Draft{Text: "four"}, "at most 3 entries")
	r.fact("the owner still has room")
	refused(Draft{Text: "but not without end", Trusted: true}, "high-trust entries")
	r.pass(importLifetime)
	r.note("what has expired takes no room")
}

func TestNoWriteWithoutItsRecord(t *testing.T) {
	r := newRig(t)
	kept := r.fact("kept")
	Must(t, r.audit.Close())
	_, added := r.Add(Draft{Text: "new"})
	_, imported := r.Import("a file", []string{"new"})
	_, edited := r.Edit(kept.ID, "new")
	for _, err := range []error{added, imported, edited, r.Forget(kept.ID)} {
		WantError(t, err, "audit log")
	}
	want(t, r.listed(), "kept")
	want(t, r.found("kept new"), "kept")
}

func TestFactsAreBoundedAndWhole(t *testing.T) {
	r := newRig(t)
	for _, text := range []string{"oldest", "older", "much too long to fit", "new"} {
		r.fact(text)
	}
	want(t, r.texts(r.Facts(10)), "new", "older")
}

func TestTheSnapshotMovesDailyAndOnlyIfItMatters(t *testing.T) {
	r := newRig(t)
	snapshot := func() []string {
		facts, err := r.Snapshot()
		Must(t, err)
		return facts
	}
	var first Entry
	for i := range 20 {
		first = r.fact(fmt.Sprint("fact ", 19-i))
	}
	note := r.note("a note")
	taken := snapshot()
	if len(taken) != 20 || taken[0] != "fact 19" {
		t.Fatalf("got %q", taken)
	}
	r.fact("one more")
	r.pass(day)
	want(t, snapshot(), taken...)

	r.fact("a tenth more")
	Must(t, r.Forget(note.ID))
	r.snapshot.day = "" // as after a restart
	want(t, snapshot(), taken...)
	r.pass(day)
	want(t, snapshot(), append(slices.Clone(taken), "one more", "a tenth more")...)

	Must(t, r.Forget(first.ID))
	want(t, snapshot(), append(taken[:19:19], "one more", "a tenth more")...)
}
