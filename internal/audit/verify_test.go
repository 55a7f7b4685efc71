package audit

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// nine returns an open log with the entries 1-3, 4-6 and 7-9 in three files.
func nine(t *testing.T) *Log {
	l := open(t, tempDir(t))
	for i := range int64(3) {
		must(t, l.use(newSegment(l.dir, 3*i+1)))
		add(t, l, 3)
	}
	return l
}

// rewrite changes the lines of one file, by replacing it as an editor does.
func rewrite(first int64, change func(lines []string) []string) func(dir string) error {
	return func(dir string) error {
		path := newSegment(dir, first).path
		data, err := os.ReadFile(path)
		changed := strings.Join(change(slices.Collect(strings.Lines(string(data)))), "")
		return errors.Join(err, os.WriteFile(path+"~", []byte(changed), 0o600), os.Rename(path+"~", path))
	}
}

func allow(first int64, line int) func(string) error {
	return rewrite(first, func(l []string) []string {
		l[line] = strings.Replace(l[line], `"deny"`, `"okay"`, 1)
		return l
	})
}

func remove(first int64) func(string) error {
	return func(dir string) error { return os.Remove(newSegment(dir, first).path) }
}

var cutLastLine = rewrite(7, func(l []string) []string { return l[:2] })

var tamperings = []struct {
	name   string
	tamper func(dir string) error
	want   string
}{
	{"edit", allow(4, 1), "000000000004.jsonl line 2: entry 5 was changed"},
	{"edit of the last line", allow(7, 2), "line 3: entry 9 was changed"},
	{"gap", rewrite(4, func(l []string) []string { return slices.Delete(l, 1, 2) }), "line 2: entry 5 is missing"},
	{"reorder", rewrite(4, func(l []string) []string { return []string{l[0], l[2], l[1]} }), "entry 5 is out of order"},
	{"repeat", rewrite(4, func(l []string) []string { return append(l, l[2]) }), "entry 6 is out of order"},
	{"insertion", rewrite(4, func(l []string) []string { return slices.Insert(l, 1, "{}\n") }), "000000000004.jsonl line 2"},
	{"added last line", rewrite(7, func(l []string) []string { return append(l, "\n") }), "000000000007.jsonl line 4"},
	{"text after a file's last line", rewrite(4, func(l []string) []string { return append(l, "{}") }), "000000000004.jsonl"},
	{"cut tail", cutLastLine, "entry 9 is missing"},
	{"cut inside a line", rewrite(7, func(l []string) []string { return []string{l[0], l[1][:40]} }), "entries 8 to 9 are missing"},
	{"emptied file", rewrite(7, func([]string) []string { return nil }), "entries 7 to 9 are missing"},
	{"first file deleted", remove(1), "entries 1 to 3 are missing"},
	{"middle file deleted", remove(4), "entries 4 to 6 are missing"},
	{"last file deleted", remove(7), "entries 7 to 9 are missing"},
	{"folder deleted", os.RemoveAll, "entries 1 to 9 are missing"},
	{"file renamed", func(dir string) error { return os.Rename(newSegment(dir, 4).path, newSegment(dir, 5).path) }, "renamed"},
	{"file added", func(dir string) error { return os.WriteFile(filepath.Join(dir, "more.jsonl"), nil, 0o600) }, "more.jsonl"},
	{"cut tail and no anchor", func(dir string) error {
		return errors.Join(cutLastLine(dir), os.Remove(anchorPath(dir)))
	}, "audit.head is missing"},
}

func wantDamage(t *testing.T, dir, where string) {
	t.Helper()
	_, err := Verify(dir, key)
	wantError(t, err, ErrDamaged.Error(), where)
}

func wantUsable(t *testing.T, l *Log) {
	t.Helper()
	seq := add(t, l, 1)
	if r, err := l.Get(seq); err != nil || r.Summary != "ran" {
		t.Errorf("Get(%d): %+v, %v", seq, r, err)
	}
	if page, _, err := l.Search(Query{}); err != nil || page[0].Seq != seq {
		t.Errorf("Search: %+v, %v", page, err)
	}
}

func TestTamperingShowsAndNeverHeals(t *testing.T) {
	for _, tc := range tamperings {
		for _, when := range []string{"stopped", "running"} {
			t.Run(tc.name+" while "+when, func(t *testing.T) {
				l := nine(t)
				if when == "stopped" {
					must(t, l.Close())
				}
				must(t, tc.tamper(l.dir))
				wantDamage(t, l.dir, tc.want)
				if when == "running" {
					_, err := l.Verify()
					wantError(t, err, tc.want)
					wantUsable(t, l)
					must(t, l.Close())
				}
				for range 2 {
					l = open(t, l.dir)
					wantUsable(t, l)
					must(t, l.Close())
					wantDamage(t, l.dir, tc.want)
				}
			})
		}
	}
}

func TestAnAnchorCannotBeForged(t *testing.T) {
	l := nine(t)
	must(t, l.Close())
	must(t, cutLastLine(l.dir))
	eighth, err := l.lastLink([]segment{newSegment(l.dir, 7)})
	must(t, err)
	data, err := os.ReadFile(anchorPath(l.dir))
	must(t, err)
	forged := strings.NewReplacer(`"seq":9`, `"seq":8`, l.head.MAC, eighth.MAC).Replace(string(data))
	must(t, os.WriteFile(anchorPath(l.dir), []byte(forged), 0o600))
	wantDamage(t, l.dir, "audit.head was changed")
	wantUsable(t, open(t, l.dir))
	wantDamage(t, l.dir, "audit.head was changed")
}

func TestAnotherLogWithTheSameKeyDoesNotFit(t *testing.T) {
	l, other := nine(t), nine(t)
	must(t, l.Close())
	swap := func(first int64) {
		must(t, os.Rename(newSegment(other.dir, first).path, newSegment(l.dir, first).path))
	}
	swap(4)
	wantDamage(t, l.dir, "entry 4 belongs to another history")
	swap(1)
	swap(7)
	wantDamage(t, l.dir, "entry 9 is not the one that was anchored")
}

func TestEveryByteIsCovered(t *testing.T) {
	l := open(t, tempDir(t))
	for range 2 {
		_, err := l.Append(Entry{Kind: "call", Summary: "ran"}, "detail")
		must(t, err)
	}
	must(t, l.Close())
	for _, path := range []string{l.file.Name(), anchorPath(l.dir)} {
		data, err := os.ReadFile(path)
		must(t, err)
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		must(t, err)
		for i, b := range data {
			_, flip := file.WriteAt([]byte{b ^ 0x20}, int64(i))
			if _, err := Verify(l.dir, key); !errors.Is(err, ErrDamaged) {
				t.Fatalf("byte %d of %s: %v", i, path, err)
			}
			_, restore := file.WriteAt([]byte{b}, int64(i))
			must(t, errors.Join(flip, restore))
		}
		must(t, file.Close())
	}
}

func TestAChangedEntryIsNeverShownAsTrue(t *testing.T) {
	l := nine(t)
	must(t, allow(4, 1)(l.dir))
	if _, err := l.Get(5); !errors.Is(err, ErrDamaged) {
		t.Errorf("Get: %v", err)
	}
	if page, _, err := l.Search(Query{Verdict: "okay"}); err != nil || len(page) != 1 || page[0].Kind != KindDamaged || page[0].Verdict != "" {
		t.Errorf("Search: %+v, %v", page, err)
	}
	var got []int64
	for r := range l.Since(3) {
		got = append(got, r.Seq)
	}
	if !slices.Equal(got, []int64{4, 0, 6, 7, 8, 9}) {
		t.Errorf("Since: %v", got)
	}
}

func FuzzAnyFileLeavesTheLogUsable(f *testing.F) {
	for _, seed := range []string{"\n", "{\"seq\":99,\n{\"seq\":1,\n", "\x00\x00", `{"seq":-1,"summary":"` + lineEnd} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		l := nine(t)
		must(t, l.Close())
		must(t, os.WriteFile(newSegment(l.dir, 7).path, bytes.Clone(data), 0o600))
		wantUsable(t, open(t, l.dir))
		wantDamage(t, l.dir, "entr")
	})
}

func TestTextThatImitatesAMemberIsNoDamage(t *testing.T) {
	l := open(t, tempDir(t))
	for _, text := range []string{damagedMember, prevMember, summaryMember, `\` + damagedMember, KindDamaged} {
		if _, err := l.Append(Entry{Kind: "call", Tool: text, Outcome: text, Summary: text}, text); err != nil {
			t.Fatal(err)
		}
	}
	wantIntact(t, l, 5)
}
