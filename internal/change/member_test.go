package change

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"albert/internal/home/hometest"
)

// actsFor counts the renames that a set takes.
func (f *fixture) actsFor(changes ...Change) int {
	return len(hometest.Value(rehearse(f.plan(changes...).steps, tree.expect)).Acts)
}

func TestATreeComesAndGoesInOneRename(t *testing.T) {
	f := newFixture(t, "d/a", "d/e/b", "d/e/f/c", "d/z")
	f.equal(f.actsFor(f.remove("d")), 1)
	f.equal(f.actsFor(f.write("n/a", "x"), f.write("n/e/f/c", "x"), f.link("n/e/l", "f"), f.write("n/z", "x")), 1)
	f.check(os.Chtimes(f.at("d/e/f"), time.Unix(1e9, 0), time.Unix(1e9, 0)))
	before := f.snapshot()
	f.apply(f.remove("d"))
	f.equal(hometest.Value(os.ReadDir(f.at("."))), "[]")
	f.undo("")
	f.unchangedFrom(before)
	f.equal(hometest.Value(os.Stat(f.at("d/e/f"))).ModTime().Unix(), int(1e9))
}

func TestAFolderThatMayRefuseItsEntriesTakesNoMembers(t *testing.T) {
	f := newFixture(t, "d/a")
	for _, mode := range []os.FileMode{0o555, os.ModeSticky | 0o777} {
		f.check(os.Chmod(f.at("d"), mode))
		f.equal(f.actsFor(f.remove("d")), 2)
	}
}

func TestFilesMadeInsideANewFolderAreNoConflictInTheirTurn(t *testing.T) {
	f := newFixture(t)
	set := Set{Changes: []Change{f.write("d/e/a", "second")}, Since: Now()}
	f.apply(f.write("d/e/a", "first"))
	f.check(errorOf(f.Plan(f.view, f.origin, set)))
}

func TestAnEditDeepInADeletedTreeStopsTheSet(t *testing.T) {
	for edit, named := range map[string]string{"d/e/a": "d/e/a", "d/e/new": "d/e"} {
		f := newFixture(t, "d/e/a", "d/z")
		f.meddleAt(2, func() error { f.put(edit, "the owner's edit"); return nil }) // once the copies are made
		_, err := f.Apply(f.plan(f.remove("d")))
		f.fails(ErrConflict, err)
		f.contains(err.Error(), `"`+f.at(named)+`"`)
		f.equal([]string{f.get(edit), f.get("d/z")}, []string{"the owner's edit", "old d/z\n"})
	}
}

// A program that works in a folder follows it when it is put aside.
func TestAnEditInATreeThatWasPutAsideIsKept(t *testing.T) {
	f := newFixture(t, "d/e/a", "d/z")
	working := hometest.Value(os.OpenRoot(f.at("d/e")))
	defer working.Close()
	f.meddleAt(4, func() error { return working.WriteFile("a", []byte("the owner's edit"), 0o644) }) // just before the commit
	f.apply(f.remove("d"))
	aside := hometest.Value(filepath.Glob(f.at(slotPrefix + "*")))[0]
	f.equal([]string{f.get(f.short(aside) + "/e/a"), f.get(f.short(aside) + "/z")}, []string{"the owner's edit", gone})
	f.contains(f.Warnings()[0], aside)
}

func TestRollbackOfATreeKeepsAnEditMadeAfterTheCrash(t *testing.T) {
	for n := 0; ; n++ {
		f := newFixture(t)
		f.equal(f.crashAt(n, f.plan(f.write("d/e/a", "x"), f.write("d/e/b", "x"), f.write("d/z", "x"))), true)
		if f.get("d/z") == gone {
			continue
		}
		f.put("d/e/a", "edited after the crash")
		f.reopen(1 << 20)
		f.equal([]string{f.get("d/e/a"), f.get("d/e/b"), f.get("d/z")}, []string{"edited after the crash", gone, gone})
		f.contains(f.Warnings()[0], f.at("d"))
		return
	}
}

func TestAnEditToAFileThatIsNotCopiedIsAConflictToo(t *testing.T) {
	f := newFixture(t)
	f.reopen(2100) // too little for the record and a copy
	f.apply(f.write("made", string(make([]byte, 2000))))
	plan := f.plan(f.remove("made"))
	at := hometest.Value(os.Stat(f.at("made"))).ModTime()
	f.put("made", "x"+string(make([]byte, 1999)))
	f.check(os.Chtimes(f.at("made"), at, at))
	f.fails(ErrConflict, errorOf(f.Apply(plan)))
	f.equal(plan.steps[0].Unkept, true)
}
