package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"albert/internal/home"
	"albert/internal/home/hometest"
)

var (
	must, wantError = hometest.Must, hometest.WantError
	key             = bytes.Repeat([]byte{1}, 32)
)

func tempDir(t testing.TB) string { return filepath.Join(t.TempDir(), home.Audit) }

func open(t testing.TB, dir string) *Log {
	t.Helper()
	l, err := Open(dir, key)
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func add(t testing.TB, l *Log, count int) (last int64) {
	t.Helper()
	for range count {
		var err error
		last, err = l.Append(Entry{Kind: "call", Tool: "shell", Verdict: "deny", Summary: "ran"}, nil)
		must(t, err)
	}
	return last
}

// crash ends a log as a killed process would.
func crash(t *testing.T, l *Log) {
	l.closed = true
	must(t, l.release())
}

func reboot(t *testing.T) {
	old := bootID
	bootID = func() string { return "the next boot" }
	t.Cleanup(func() { bootID = old })
}

func wantIntact(t *testing.T, l *Log, entries int64) {
	t.Helper()
	if got, err := l.Verify(); err != nil || got != entries {
		t.Errorf("Log.Verify: %d, %v; want %d", got, err, entries)
	}
	if got, err := Verify(l.dir, key); err != nil || got != entries {
		t.Errorf("Verify: %d, %v; want %d", got, err, entries)
	}
}

func TestAnEntryComesBackWhole(t *testing.T) {
	l := open(t, tempDir(t))
	wantIntact(t, l, 0)
	e := Entry{Kind: "call", Conversation: "c", Turn: "t", Call: "1", Tool: "x\n" + summaryMember + macMember + detailMember,
		Verdict: "allow", Rule: "r", Outcome: "done", Summary: "my diary\n\xff"}
	seq, err := l.Append(e, map[string]string{"prompt": "my plans"})
	must(t, err)
	must(t, l.Close())
	if _, err := l.Append(e, nil); !errors.Is(err, os.ErrClosed) {
		t.Errorf("Append after Close: %v", err)
	}

	l = open(t, l.dir)
	r, err := l.Get(seq)
	e.Seq, e.Time = 1, r.Time
	if err != nil || r.Entry != e || r.Time.IsZero() || string(r.Detail) != `{"prompt":"my plans"}` {
		t.Errorf("got %+v, %v", r, err)
	}
	for _, seq := range []int64{-1, 0, 2} {
		if _, err := l.Get(seq); !errors.Is(err, ErrNotFound) {
			t.Errorf("Get(%d): %v", seq, err)
		}
	}
	wantIntact(t, l, 1)
	hometest.WantPrivate(t, filepath.Dir(l.dir), "my diary", "my plans", "bXkgZGlhcnk")
	for _, path := range []string{l.file.Name(), anchorPath(l.dir)} {
		if data, _ := os.ReadFile(path); !json.Valid(data) || bytes.Count(data, []byte("\n")) != 1 {
			t.Errorf("not one line of JSON: %s", data)
		}
	}
}

func TestOneWriter(t *testing.T) {
	l := open(t, tempDir(t))
	if _, err := Open(l.dir, key); !errors.Is(err, home.ErrLocked) {
		t.Errorf("second Open: %v", err)
	}
}

func TestConcurrentUseAcrossRotations(t *testing.T) {
	l := open(t, tempDir(t))
	l.limit = 8000
	var users sync.WaitGroup
	for range 8 {
		users.Go(func() {
			for range 25 {
				seq, appendErr := l.Append(Entry{Kind: "call"}, nil)
				_, getErr := l.Get(seq)
				_, _, searchErr := l.Search(Query{})
				_, verifyErr := l.Verify()
				if err := errors.Join(appendErr, getErr, searchErr, verifyErr); err != nil {
					t.Error(err)
				}
			}
		})
	}
	users.Wait()
	wantIntact(t, l, 200)
	if segments, _, _ := listSegments(l.dir); len(segments) < 3 {
		t.Errorf("no rotation: %v", segments)
	}
}

func TestWrongKeyChangesNothing(t *testing.T) {
	l := open(t, tempDir(t))
	add(t, l, 3)
	must(t, l.Close())
	_, err := Open(l.dir, bytes.Repeat([]byte{2}, 32))
	wantError(t, err, "the key fits neither")
	wantIntact(t, open(t, l.dir), 3)
}

func TestATornLineIsRecoveredAndRecorded(t *testing.T) {
	l := open(t, tempDir(t))
	add(t, l, 2)
	_, err := l.file.WriteString(`{"seq":3,"ti`)
	must(t, err)
	crash(t, l)

	l = open(t, l.dir)
	if r, err := l.Get(3); err != nil || r.Kind != KindRecovered || !strings.Contains(string(r.Detail), `3,\"ti`) {
		t.Errorf("got %+v, %v", r, err)
	}
	wantIntact(t, l, add(t, l, 1))
}

func TestCrashesAreNoDamage(t *testing.T) {
	t.Run("before the anchor was written", func(t *testing.T) {
		l := open(t, tempDir(t))
		add(t, l, 2)
		old, err := os.ReadFile(anchorPath(l.dir))
		must(t, err)
		add(t, l, 1)
		crash(t, l)
		must(t, os.WriteFile(anchorPath(l.dir), old, 0o600))
		l = open(t, l.dir)
		add(t, l, 1)
		wantIntact(t, l, 4)
	})
	t.Run("during a rotation", func(t *testing.T) {
		l := open(t, tempDir(t))
		add(t, l, 2)
		must(t, l.use(newSegment(l.dir, 3)))
		crash(t, l)
		l = open(t, l.dir)
		add(t, l, 1)
		wantIntact(t, l, 3)
	})
}

func TestOnlyAPowerLossExcusesLosingUnsyncedEntries(t *testing.T) {
	if bootID() == "" {
		t.Skip("this system has no boot id")
	}
	l := open(t, tempDir(t))
	add(t, l, 2)
	must(t, l.Sync())
	synced := l.size
	add(t, l, 2)
	crash(t, l)
	must(t, os.Truncate(l.file.Name(), synced))
	_, err := Verify(l.dir, key)
	wantError(t, err, "entries 3 to 4 are missing")

	reboot(t)
	if entries, err := Verify(l.dir, key); err != nil || entries != 2 {
		t.Errorf("after a power loss: %d, %v", entries, err)
	}
	must(t, os.Truncate(l.file.Name(), synced-1))
	_, err = Verify(l.dir, key)
	wantError(t, err, "entry 2 is missing")
}

func TestFullDisk(t *testing.T) {
	dir, fill := hometest.SmallDisk(t)
	l := open(t, filepath.Join(dir, home.Audit))
	add(t, l, 1)
	free := fill()
	_, err := l.Append(Entry{Kind: "model"}, strings.Repeat("x", 20_000))
	wantError(t, err, "audit log", "the disk is full")
	wantIntact(t, l, 1)
	free()
	add(t, l, 1)
	wantIntact(t, l, 2)
}

func TestOversizedAndUnencodableEntriesAreRefused(t *testing.T) {
	l := open(t, tempDir(t))
	_, err := l.Append(Entry{Summary: strings.Repeat("x", maxContent+1)}, nil)
	wantError(t, err, fmt.Sprint(maxContent>>20, " MiB"))
	_, err = l.Append(Entry{}, json.RawMessage("{"))
	wantError(t, err, "encode")
	wantIntact(t, l, 0)
}
