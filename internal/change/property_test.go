package change

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"albert/internal/home/hometest"
)

// randomChange draws from few names and contents, so that changes collide.
func (f *fixture) randomChange(r *rand.Rand) Change {
	name := func() string {
		parts := make([]string, 1+r.IntN(5)/2)
		for i := range parts {
			parts[i] = string(rune('a' + r.IntN(3)))
		}
		return filepath.Join(parts...)
	}
	switch r.IntN(10) {
	case 0, 1, 2:
		return withMode(f.write(name(), strings.Repeat("x\n", r.IntN(3))), []fs.FileMode{0, 0o600, 0o755}[r.IntN(3)])
	case 3:
		return withMode(f.mkdir(name()), []fs.FileMode{0, 0o700}[r.IntN(2)])
	case 4:
		return f.link(name(), name())
	case 5:
		return f.remove(name())
	default:
		return f.move(name(), name())
	}
}

// randomSet returns changes that are valid in order.
func (f *fixture) randomSet(r *rand.Rand) (changes []Change) {
	for range 1 + r.IntN(20) {
		if longer := append(changes, f.randomChange(r)); f.planError(longer...) == nil { //nolint:gocritic // tried, then kept
			changes = longer
		}
	}
	return changes
}

func forSeeds(t *testing.T, seeds uint64, run func(*fixture, *rand.Rand)) {
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := fixtureIn(t, t.TempDir(), memoryDir(t), "a/a", "a/b/c", "b")
			run(f, rand.New(rand.NewPCG(seed, 0)))
		})
	}
}

// perform does with plain calls what a change asks for.
func perform(c Change, path, from string) error {
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	old, err := os.Lstat(path)
	mode := c.Mode
	switch c.Op {
	case Write:
		if mode == 0 {
			if mode = 0o644; err == nil && old.Mode().IsRegular() {
				mode = old.Mode()
			}
		}
		return errors.Join(os.RemoveAll(path), os.WriteFile(path, []byte(strings.Repeat("x\n", int(c.Size)/2)), mode))
	case Mkdir:
		if err != nil || !old.IsDir() {
			err = errors.Join(os.RemoveAll(path), os.Mkdir(path, 0o755))
		}
		if mode != 0 {
			err = os.Chmod(path, mode)
		}
		return err
	case Symlink:
		return errors.Join(os.RemoveAll(path), os.Symlink(c.Target, path))
	case Move:
		return unix.Rename(from, path)
	default:
		return os.RemoveAll(path)
	}
}

func withoutTimes(f *fixture) snapshot {
	all := snapshot{}
	for name, text := range f.snapshot() {
		if fields := strings.Fields(text); !filepath.IsAbs(name) {
			all[name] = fmt.Sprint(fields[:min(len(fields), 2)])
		}
	}
	return all
}

func TestRandomSetsDoWhatPlainCallsDo(t *testing.T) {
	defer unix.Umask(unix.Umask(0o022))
	forSeeds(t, 60, func(f *fixture, r *rand.Rand) {
		twin := newFixture(f.TB, "a/a", "a/b/c", "b")
		changes := f.randomSet(r)
		for _, c := range changes {
			path := twin.at(f.short(c.Path))
			if n := hometest.Value(newTree().find(path)); c.Op != Delete || n.exists() {
				f.check(perform(c, path, twin.at(f.short(c.From))))
			}
		}
		f.apply(changes...)
		f.equal(withoutTimes(f), withoutTimes(twin))
	})
}

func TestRandomTurnsUndoToTheOriginal(t *testing.T) {
	forSeeds(t, 60, func(f *fixture, r *rand.Rand) {
		var starts []snapshot
		for turn := range 3 {
			f.origin.Turn = fmt.Sprint(turn)
			starts = append(starts, f.snapshot())
			for range 1 + r.IntN(3) {
				f.apply(f.randomSet(r)...)
			}
		}
		for turn := 2; turn >= 0; turn-- {
			if _, err := f.Undo(fmt.Sprint(turn)); !errors.Is(err, ErrNotFound) {
				f.check(err)
			}
			f.unchangedFrom(starts[turn])
		}
	})
}

var errCrash = errors.New("crash")

// interrupt runs act again and again, stopping it one write later each time,
// until it gets through. Every stop must leave everything as it was.
func (f *fixture) interrupt(crash bool, act func() error) {
	before, packs := f.snapshot(), fmt.Sprint(hometest.Value(os.ReadDir(f.home)))
	for n := 0; ; n++ {
		f.meddleAt(n, func() error {
			if crash {
				panic(errCrash)
			}
			return unix.ENOSPC
		})
		err := func() (err error) {
			defer func() {
				if stop := recover(); stop == errCrash { //nolint:errorlint // the very value
					err = errCrash
				} else if stop != nil {
					panic(stop)
				}
			}()
			return act()
		}()
		// Past the commit, a failure leaves a spare file, which a warning must name.
		for _, warning := range f.Warnings() {
			f.check(err)
			f.check(os.RemoveAll(strings.Split(warning, `"`)[1]))
		}
		f.reopen(1 << 30)
		f.equal(f.Warnings(), "[]")
		if err == nil || crash && packs != fmt.Sprint(hometest.Value(os.ReadDir(f.home))) {
			return // it committed
		}
		if !crash {
			f.fails(unix.ENOSPC, err)
		}
		f.unchangedFrom(before)
		f.equal(hometest.Value(os.ReadDir(f.home)), packs)
	}
}

func TestRandomSetsSurviveAFailureAtAnyStep(t *testing.T) {
	forSeeds(t, 20, func(f *fixture, r *rand.Rand) {
		crash := r.IntN(2) == 0
		before := f.snapshot()
		plan := f.plan(append(f.randomSet(r), f.write("z", "z"), f.write(".envrc", "x"))...)
		f.interrupt(crash, func() error { return errorOf(f.Apply(plan)) })
		f.equal([]any{f.get("z"), len(hometest.Value(f.Proposals()))}, "[z 1]")
		f.interrupt(crash, func() error { return errorOf(f.Undo("")) })
		f.unchangedFrom(before)
	})
}

// crashAt leaves a set as a process that died before its nth write would.
func (f *fixture) crashAt(n int, plan *Plan) (crashed bool) {
	f.meddleAt(n, func() error { panic(errCrash) })
	defer func() { crashed = recover() != nil }()
	f.check(errorOf(f.Apply(plan)))
	return false
}

func TestRollbackAfterAPowerLossIgnoresTheProgressMark(t *testing.T) {
	for n := 0; ; n++ {
		f := newFixture(t, "a", "b", "d/c", "same")
		f.boot = func() string { return "an earlier boot" }
		before := f.snapshot()
		f.crashAt(n, f.plan(f.write("a", "x"), f.move("b", "e/b"), f.write("b", "x"), f.remove("d"),
			f.remove("same"), f.write("same", "old same\n")))
		pending := hometest.Value(os.OpenFile(f.path(pendingFile), os.O_RDWR, 0))
		if _, mark, _ := readLanding(pending); mark == committed {
			f.check(pending.Close())
			return
		}
		f.check(errors.Join((&landing{file: pending}).mark(0), pending.Close()))
		f.reopen(1 << 20)
		f.unchangedFrom(before)
	}
}

func TestRollbackKeepsAnEditMadeAfterTheCrash(t *testing.T) {
	for n := 0; ; n++ {
		f := newFixture(t, "a", "b")
		f.equal(f.crashAt(n, f.plan(f.write("a", "x"), f.write("b", "x"))), true)
		if f.get("a") != "x" {
			continue
		}
		f.put("a", "edited after the crash")
		f.reopen(1 << 20)
		f.equal(f.get("a"), "edited after the crash")
		aside := hometest.Value(filepath.Glob(f.at(slotPrefix + "*")))
		f.equal(f.get(f.short(aside[0])), "old a\n")
		f.contains(f.Warnings()[0], aside[0])
		return
	}
}
