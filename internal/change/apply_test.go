package change

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"albert/internal/home/hometest"
)

func TestEditSinceTheCallBeganIsAConflict(t *testing.T) {
	f := newFixture(t, "d/a")
	for i := range 200 {
		since := Now()
		f.put("d/a", fmt.Sprint(i))
		f.check(os.Chtimes(f.at("d/a"), time.Unix(1, 0), time.Unix(1, 0)))
		for _, c := range []Change{f.write("d/a", "x"), f.remove("d")} {
			f.fails(ErrConflict, errorOf(f.Plan(f.view, f.origin, Set{Changes: []Change{c}, Since: since})))
		}
	}
}

func TestOwnChangesInATurnAreNoConflict(t *testing.T) {
	f := newFixture(t, "b")
	set := Set{Changes: []Change{f.write("a", "second"), f.write("c", "second")}, Since: Now()}
	f.apply(f.write("a", "first"), f.move("b", "c"))
	f.check(errorOf(f.Plan(f.view, f.origin, set)))
	f.fails(ErrConflict, errorOf(f.Plan(f.view, Origin{"other", "other"}, set)))
	f.put("a", "the owner's")
	f.fails(ErrConflict, errorOf(f.Plan(f.view, f.origin, set)))
}

func TestEditAfterPlanIsAConflict(t *testing.T) {
	for name, meddle := range map[string]func(*fixture){
		"same size and time": func(f *fixture) {
			at := hometest.Value(os.Stat(f.at("d/a"))).ModTime()
			f.put("d/a", "OLD d/a\n")
			f.check(os.Chtimes(f.at("d/a"), at, at))
		},
		"deleted file edited":  func(f *fixture) { f.put("gone", "edited") },
		"new name taken":       func(f *fixture) { f.put("new", "the owner's") },
		"move's target taken":  func(f *fixture) { f.put("m2", "the owner's") },
		"secret joins a move":  func(f *fixture) { f.put("m/.env", "secret") },
		"folder becomes link":  swapInLink,
		"file becomes a link":  func(f *fixture) { _ = os.Remove(f.at("d/a")); f.check(os.Symlink("../../out/a", f.at("d/a"))) },
		"folder is taken away": func(f *fixture) { f.check(os.RemoveAll(f.at("d"))) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "first", "d/a", "gone", "m/x")
			plan := f.plan(f.write("first", "x"), f.write("d/a", "x"), f.remove("gone"), f.write("new", "x"), f.move("m", "m2"))
			meddle(f)
			before := f.snapshot()
			f.fails(ErrConflict, errorOf(f.Apply(plan)))
			f.unchangedFrom(before)
		})
	}
}

func swapInLink(f *fixture) {
	f.check(os.Rename(f.at("d"), f.at("../out/d")))
	f.check(os.Symlink("../out/d", f.at("d")))
}

// meddleAt runs meddle just before the nth write to the disk, and reports whether it has.
func (f *fixture) meddleAt(n int, meddle func() error) (reached *bool) {
	reached = new(bool)
	f.try = func(write func() error) error {
		if n--; n == -1 {
			*reached = true
			if err := meddle(); err != nil {
				return err
			}
		}
		return write()
	}
	return reached
}

func TestOwnerActsWhileASetLands(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*fixture) Change
		file   string
	}{
		"edits a replaced file":  {func(f *fixture) Change { return f.write("d/a", "x") }, "d/a"},
		"edits a deleted file":   {func(f *fixture) Change { return f.remove("d/a") }, "d/a"},
		"fills a deleted folder": {func(f *fixture) Change { return f.remove("d") }, "d/b"},
		"takes a new name":       {func(f *fixture) Change { return f.write("d/b", "x") }, "d/b"},
		"takes a move's target":  {func(f *fixture) Change { return f.move("d/a", "d/b") }, "d/b"},
	} {
		t.Run(name, func(t *testing.T) {
			for n := 0; ; n++ {
				f := newFixture(t, "d/a")
				reached := f.meddleAt(n, func() error { f.put(tc.file, "the owner's edit"); return nil })
				_, _ = f.Apply(f.plan(tc.change(f)))
				if !*reached {
					return
				}
				f.equal(f.get(tc.file), "the owner's edit")
			}
		})
	}
}

func TestLinkSwappedInWhileASetLandsRedirectsNothing(t *testing.T) {
	f := newFixture(t, "d/a")
	f.meddleAt(0, func() error { swapInLink(f); return nil })
	f.fails(ErrConflict, errorOf(f.Apply(f.plan(f.write("d/new", "x")))))
	f.equal(len(hometest.Value(os.ReadDir(f.at("../out/d")))), 1)
}

func TestContentThatChangesAfterPlanDoesNotLand(t *testing.T) {
	f := newFixture(t, "../out/source")
	c := f.write("a", f.get("../out/source"))
	c.Open = fileSource(f.at("../out/source"))
	plan := f.plan(c)
	f.put("../out/source", strings.ToUpper(f.get("../out/source")))
	f.fails(errDamaged, errorOf(f.Apply(plan)))
	f.equal(f.get("a"), gone)
}

func TestMovesCopyNothing(t *testing.T) {
	f := newFixture(t, "film", "a", "b")
	f.reopen(4096)
	f.check(os.Truncate(f.at("film"), 40<<30))
	before := hometest.Value(os.Stat(f.at("film")))
	plan := f.plan(f.move("film", "films/2026/film"), f.move("a", "t"), f.move("b", "a"), f.move("t", "b"))
	f.equal(plan.TooLarge, false)
	f.equal(plan.Deletes, "[]")
	f.check(errorOf(f.Apply(plan)))
	f.equal(f.get("a"), "old b\n")
	f.equal(os.SameFile(before, hometest.Value(os.Stat(f.at("films/2026/film")))), true)
	f.equal(f.undo("").Bytes, 0)
	f.equal(os.SameFile(before, hometest.Value(os.Stat(f.at("film")))), true)
	f.equal(f.get("films"), gone)
}

func TestUndoTakesBackWholeTurnsOneByOne(t *testing.T) {
	f := newFixture(t, "a", "d/b", "caf\xe9")
	f.check(os.Chmod(f.at("a"), fs.ModeSetuid|0o750))
	f.check(os.Chtimes(f.at("d"), time.Unix(1e9, 0), time.Unix(1e9, 0)))
	start := f.snapshot()
	f.apply(f.write("a", "1"), f.write("scratch", "x"), f.remove("caf\xe9"))
	f.equal(hometest.Value(os.Stat(f.at("a"))).Mode(), "-rwxr-x---")
	f.apply(f.write("a", "2"), f.remove("scratch"), f.remove("d"))
	middle := f.snapshot()
	f.origin.Turn = "turn2"
	f.apply(f.write("a", "3"))
	f.reopen(1 << 20)

	f.fails(ErrConflict, errorOf(f.Undo("turn1")))
	f.equal(f.undo("").ID, "turn2")
	f.unchangedFrom(middle)
	f.fails(ErrNotFound, errorOf(f.Undo("turn2")))
	f.reopen(1 << 20)
	history := hometest.Value(f.History())
	f.equal([]any{len(history), history[0].Undone, history[1].Undone}, "[2 true false]")
	f.equal(f.lines(f.undo("").Files), "[changed a deleted caf\xe9 deleted d/b]")
	f.unchangedFrom(start)
	f.equal(hometest.Value(os.Stat(f.at("d"))).ModTime().Unix(), int(1e9))
	f.fails(ErrNotFound, errorOf(f.Undo("")))
	f.fails(ErrNotFound, errorOf(f.Undo("../x")))
}

func TestUndoRefusesToLoseAnEdit(t *testing.T) {
	for _, name := range []string{"changed", "added", "deleted", "from", "to"} {
		f := newFixture(t, "changed", "deleted", "from")
		f.apply(f.write("changed", "x"), f.write("added", "y"))
		f.apply(f.remove("deleted"), f.move("from", "to"), f.write("last", "z"))
		f.put(name, "o")
		before := f.snapshot()
		_, err := f.Undo("")
		f.fails(ErrConflict, err)
		f.contains(err.Error(), f.at(name))
		f.unchangedFrom(before)
	}
}

func TestUndoKeepsWhatTheOwnerAdded(t *testing.T) {
	f := newFixture(t)
	f.apply(f.write("d/a", "x"), f.write("d/b", "x"))
	f.put("d/mine", "mine")
	f.check(os.Remove(f.at("d/b")))
	f.undo("")
	f.equal([]string{f.get("d/a"), f.get("d/mine")}, []string{gone, "mine"})
}

func TestDamagedRecordIsNeverRestored(t *testing.T) {
	for _, offset := range []int{0, 100} {
		f := newFixture(t, "a")
		f.apply(f.write("a", "x"))
		pack := f.path(f.records[0].name())
		data := hometest.Value(os.ReadFile(pack))
		data[offset] ^= 1
		f.check(os.WriteFile(pack, data, 0o600))
		f.fails(errDamaged, errorOf(f.Undo("")))
		f.equal(f.get("a"), "x")
		f.check(errorOf(f.History()))
	}
}

func TestJournalOnAnotherFileSystem(t *testing.T) {
	f := fixtureIn(t, t.TempDir(), memoryDir(t), "a", "d/b")
	before := f.snapshot()
	f.apply(f.write("a", "x"), f.remove("d"))
	f.undo("")
	f.unchangedFrom(before)
}

func memoryDir(t testing.TB) string {
	dir, err := os.MkdirTemp("/dev/shm", "albert-test") //nolint:usetesting // it must be on tmpfs
	if err != nil {
		t.Skipf("no tmpfs to use: %v", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func TestConcurrentTurns(t *testing.T) {
	f := newFixture(t)
	var turns sync.WaitGroup
	for i := range 8 {
		turns.Go(func() {
			id := fmt.Sprint(i)
			plan, err := f.Plan(f.view, Origin{id, id}, Set{Changes: []Change{f.write("shared/"+id, id)}})
			if err == nil {
				_, err = f.Apply(plan)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	turns.Wait()
	f.equal(len(hometest.Value(os.ReadDir(f.at("shared")))), 8)
	f.check(f.Close())
	f.fails(errClosed, errorOf(f.Undo("")))
}
