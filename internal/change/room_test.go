package change

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/home/hometest"
)

func filler(size int) string { return strings.Repeat("\x00", size) }

// turn lands sets as a new turn, none of which may ask.
func (f *fixture) turn(id string, sets ...[]Change) {
	f.Helper()
	f.origin.Turn = id
	for _, changes := range sets {
		plan := f.plan(changes...)
		f.equal(fmt.Sprint(plan.Loss, plan.Deletes), "[]")
		f.check(errorOf(f.Apply(plan)))
	}
}

func set(changes ...Change) []Change { return changes }

func (f *fixture) withinQuota() {
	f.Helper()
	var size int64
	for _, entry := range hometest.Value(os.ReadDir(f.home)) {
		size += hometest.Value(entry.Info()).Size()
	}
	used, quota := f.Usage()
	f.equal(used, size)
	f.equal(used <= quota, true)
}

func TestChurnNeitherAsksNorPushesOutTheOwnersContent(t *testing.T) {
	f := newRepository(t, "build/\n")
	f.reopen(250_000)
	f.put("thesis", filler(100_000))
	f.turn("harm", set(f.write("thesis", "")))
	for i, size := range []int{140_000, 240_000, 400_000, 140_000} {
		f.put("build/out", filler(size))
		var many []Change
		for n := range 150 {
			many = append(many, f.write(fmt.Sprint("modules/", n), "\x00"))
		}
		f.turn(fmt.Sprint(i), set(f.write("junk", filler(size))), set(f.remove("junk")), set(f.remove("build")))
		f.turn(fmt.Sprint("many", i), many, set(f.remove("modules")))
		f.reopen(250_000)
		f.withinQuota()
	}
	f.undo("harm")
	f.equal(f.get("thesis") == filler(100_000), true)
}

func TestAFullStoreAsksAndNamesTheTurnsThatGo(t *testing.T) {
	f := newFixture(t)
	f.reopen(250_000)
	for _, name := range []string{"1", "2", "3"} {
		f.put(name, filler(100_000))
	}
	f.turn("first", set(f.write("1", "")))
	f.origin.Turn = "third"
	early := f.plan(f.write("3", ""))
	f.turn("second", set(f.write("2", "")))
	f.fails(ErrConflict, errorOf(f.Apply(early)))

	f.origin.Turn = "third"
	plan := f.plan(f.write("3", ""))
	f.equal(plan.TooLarge, true)
	f.contains(plan.Loss, `the turns ["first"]`)
	f.equal(plan.Digest() == early.Digest(), false)
	f.equal(len(hometest.Value(f.History())), 2)
	f.check(errorOf(f.Apply(plan)))
	f.withinQuota()
	f.fails(ErrNotFound, errorOf(f.Undo("first")))
	f.undo("second")
	f.undo("third")
	f.equal(len(f.get("2")+f.get("3")), 200_000)
}

func TestAYesGivesUpOnlyTheFilesThatItNames(t *testing.T) {
	f := newFixture(t, "thesis", "notes")
	f.reopen(250_000)
	f.put("film", filler(300_000))
	f.apply(f.write("thesis", ""))
	plan := f.plan(f.remove("notes"), f.remove("film"))
	f.equal(plan.TooLarge, true)
	f.contains(f.short(plan.Loss), `content of ["film"].`)
	f.check(errorOf(f.Apply(plan)))
	f.equal(f.lines(f.undo("").Files), "[not restored film changed thesis deleted notes]")
	f.equal(f.get("thesis")+f.get("notes")+f.get("film"), "old thesis\nold notes\n"+gone)
}

func TestUndoStepsOverContentThatTheTurnMadeAndLost(t *testing.T) {
	f := newFixture(t, "thesis")
	f.reopen(50_000)
	before := f.snapshot()
	f.turn("turn", set(f.write("thesis", ""), f.write("d/a", filler(60_000)), f.write("d/b", filler(60_001))),
		set(f.move("d", "e")), set(f.move("e/a", "a"), f.move("e/b", "b")), set(f.write("a", "small"), f.remove("b")))
	f.equal(strings.Contains(fmt.Sprint(f.undo("").Files), NotRestored), false)
	f.unchangedFrom(before)
}

func TestLostSpareContentCannotBlockAnEarlierUndo(t *testing.T) {
	f := newFixture(t, "thesis")
	f.reopen(50_000)
	f.turn("make", set(f.write("a", "a"), f.write("b", filler(60_000))))
	f.turn("harm", set(f.write("thesis", ""), f.write("a", filler(60_001)), f.move("b", "c")))
	f.turn("bury", set(f.remove("a"), f.remove("c")))
	f.equal(f.lines(f.undo("harm").Files), "[not restored b changed thesis changed a]")
	f.equal(f.get("thesis")+f.get("a"), "old thesis\na")
}

func TestEverythingExpires(t *testing.T) {
	f := newFixture(t, "a")
	f.turn("turn", set(f.write("a", "x"), f.write("b", "x")), set(f.remove("b"), f.write(".envrc", "x")))
	f.now = func() time.Time { return time.Now().Add(keepFor - time.Hour) }
	f.equal(len(hometest.Value(f.History())), 1)
	f.now = func() time.Time { return time.Now().Add(keepFor + time.Hour) }
	f.equal(hometest.Value(f.History()), "[]")
	f.equal(hometest.Value(os.ReadDir(f.home)), "[]")
}

func TestAFailedRollbackDoesNotClaimThatNothingChanged(t *testing.T) {
	f := newFixture(t, "a", "b")
	plan := f.plan(f.write("a", "new"), f.write("b", "new"))
	f.try = func(write func() error) error {
		if f.get("a") == "new" {
			f.put("a", "edited at once")
			return unix.ENOSPC
		}
		return write()
	}
	_, err := f.Apply(plan)
	f.fails(ErrPartial, err)
	f.contains(err.Error(), "no space left", f.at("a"), slotPrefix)
	f.equal(strings.Contains(err.Error(), unchanged) || errors.Is(err, ErrConflict), false)
	f.equal(len(f.Warnings()), 1)
}
