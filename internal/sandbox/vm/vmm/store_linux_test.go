package vmm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"albert/internal/home"
	"albert/internal/home/hometest"
	"albert/internal/sandbox/sandboxtest"
	"albert/internal/sandbox/vm/image"
)

var must = hometest.Must

// fixture is a state folder and an image that nothing boots.
type fixture struct {
	*testing.T
	dir   string
	image image.Image
	boots atomic.Int32
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, dir: filepath.Join(t.TempDir(), "monitor"), image: image.Image{Dir: t.TempDir()}}
	f.rebuild("first")
	return f
}

func (f *fixture) rebuild(content string) {
	for _, name := range f.image.Files() {
		must(f, os.WriteFile(name, []byte(content), 0o644))
	}
	f.image.Hash = hometest.Value(image.Sum(f.image.Dir))
}

func (f *fixture) store() *Store {
	s := NewStore(f.dir, f.image)
	f.Cleanup(func() { must(f, s.Close()) })
	return s
}

func (f *fixture) snapshot(s *Store, r Recipe) string {
	r.Take = func(_ context.Context, dir, _ string) error {
		f.boots.Add(1)
		return os.WriteFile(dir+"/state", nil, 0o600)
	}
	dir, err := s.Snapshot(f.Context(), r)
	if err != nil || home.Absent(dir+"/state") {
		f.Errorf("no snapshot in %q: %v", dir, err)
	}
	return dir
}

func launch(s *Store, script string) (*Process, error) {
	return s.Launch(func(string) (*exec.Cmd, error) { return exec.Command("/bin/sh", "-c", script), nil })
}

func TestSnapshotIsTakenOnceForEachKey(t *testing.T) {
	f := newFixture(t)
	s := f.store()
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { f.snapshot(s, Recipe{}) })
	}
	callers.Wait()
	program := t.TempDir() + "/monitor"
	for _, c := range []struct {
		change string
		before func()
		recipe Recipe
		boots  int32
	}{
		{change: "nothing", boots: 1},
		{change: "memory", recipe: Recipe{MemoryMB: 1}, boots: 2},
		{change: "settings", recipe: Recipe{Settings: "other"}, boots: 3},
		{"program", func() { must(t, os.WriteFile(program, nil, 0o700)) }, Recipe{Program: program}, 4},
		{"program's version", func() { must(t, os.WriteFile(program, []byte("2"), 0o700)) }, Recipe{Program: program}, 5},
		{"image", func() { f.rebuild("second") }, Recipe{}, 6},
	} {
		if c.before != nil {
			c.before()
		}
		if f.snapshot(f.store(), c.recipe); f.boots.Load() != c.boots {
			t.Fatalf("after a change of %s there were %d boots, want %d", c.change, f.boots.Load(), c.boots)
		}
	}
}

func TestStoresThatRaceShareASnapshot(t *testing.T) {
	f := newFixture(t)
	var winner string
	loser, err := f.store().Snapshot(t.Context(), Recipe{Take: func(context.Context, string, string) error {
		winner = f.snapshot(f.store(), Recipe{})
		return nil
	}})
	if err != nil || loser != winner || home.Absent(winner+"/state") {
		t.Errorf("got %q, %v; want %q", loser, err, winner)
	}
}

func TestOldSnapshotGoesOnceUnused(t *testing.T) {
	f := newFixture(t)
	old := f.store()
	dir := f.snapshot(old, Recipe{Settings: "old"})
	if f.snapshot(f.store(), Recipe{}); home.Absent(dir) {
		t.Fatal("a snapshot in use was removed")
	}
	must(t, old.Close())
	if f.snapshot(f.store(), Recipe{}); !home.Absent(dir) {
		t.Error("an old snapshot stayed")
	}
}

func TestSweepKillsOnlyOrphans(t *testing.T) {
	f := newFixture(t)
	living := hometest.Value(launch(f.store(), "exec sleep 1000"))
	leave := func(name string, record func(pid int) string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "sleep", "1000")
		must(t, cmd.Start())
		dir := filepath.Join(f.dir, runFolder, name)
		must(t, errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, processFile), []byte(record(cmd.Process.Pid)), 0o600)))
		return cmd
	}
	orphan := leave("orphan", identity)
	stranger := leave("number-reused", func(pid int) string { return fmt.Sprint(pid, " 1 ", home.BootID()) })

	if got := Orphans(filepath.Dir(f.dir)); len(got) != 1 || got[0] != orphan.Process.Pid {
		t.Errorf("the orphans are %v, want %d", got, orphan.Process.Pid)
	}
	f.snapshot(f.store(), Recipe{})
	for cmd, want := range map[*exec.Cmd]string{orphan: "killed", stranger: "terminated"} {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		hometest.WantError(t, cmd.Wait(), want)
	}
	if left := hometest.Value(filepath.Glob(filepath.Join(f.dir, runFolder, "*"))); len(left) != 1 || left[0] != living.Dir {
		t.Errorf("left %v, want only %s", left, living.Dir)
	}
}

// A friendly guest would end its machine anyway, once its channel closed.
func TestProcessDiesWithAlbert(t *testing.T) {
	const variable = "VMM_TEST_STATE"
	if dir := os.Getenv(variable); dir != "" {
		p := hometest.Value(launch(NewStore(dir, image.Image{}), "exec sleep 100"))
		fmt.Println(p.Pid)
		must(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
	}
	albert := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
	albert.Env = append(os.Environ(), variable+"="+t.TempDir())
	said, err := albert.Output()
	hometest.WantError(t, err, "killed")
	pid := hometest.Value(strconv.Atoi(strings.TrimSpace(string(said))))
	sandboxtest.Eventually(t, "the process is dead", func() bool {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		return len(status) == 0 || strings.Contains(string(status), "zombie")
	})
}

func TestConsoleIsBoundedText(t *testing.T) {
	p := hometest.Value(launch(newFixture(t).store(), `yes | head -c 1000000; printf '\033[2Jlast words'; exit 3`))
	err := p.Fail(p.Ready(t.Context()))
	hometest.WantError(t, err, "exit status 3", "last words")
	if len(err.Error()) > consoleLimit+200 || strings.Contains(err.Error(), "\033") {
		t.Errorf("an error of %d bytes ends with %q", len(err.Error()), err.Error()[len(err.Error())-30:])
	}
}

func TestProcessThatEndsAtOnceStillSaysWhy(t *testing.T) {
	s := newFixture(t).store()
	var launches sync.WaitGroup
	for range 8 {
		launches.Go(func() {
			for range 50 {
				p, err := launch(s, "exit 3")
				if err == nil {
					err = p.Ready(t.Context())
				}
				if !strings.Contains(fmt.Sprint(err), "exit status 3") {
					t.Errorf("got %v", err)
				}
			}
		})
	}
	launches.Wait()
}

func TestFailureNamesAnEndThatWasNotItsOwnDoing(t *testing.T) {
	s, cut := newFixture(t).store(), errors.New("no answer")
	crashed := hometest.Value(launch(s, "kill -TERM $$"))
	<-crashed.Gone()
	hometest.WantError(t, crashed.Fail(cut), "no answer", "signal: terminated")
	if err := hometest.Value(launch(s, "exec sleep 1000")).Fail(cut); err.Error() != cut.Error() {
		t.Errorf("got %v", err)
	}
}

func TestProcessThatCannotBeRecordedIsEnded(t *testing.T) {
	cmd := exec.Command("sleep", "1000")
	_, err := newFixture(t).store().Launch(func(dir string) (*exec.Cmd, error) {
		return cmd, os.Mkdir(filepath.Join(dir, processFile), 0o700)
	})
	hometest.WantError(t, err, "is a directory")
	if cmd.ProcessState == nil {
		t.Error("the process is left")
	}
}

func TestProcessFindsNothingInAlbertsWorkingFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("qboot.rom", nil, 0o644))
	p := hometest.Value(launch(newFixture(t).store(), "test -e qboot.rom || exit 3"))
	hometest.WantError(t, p.Fail(p.Ready(t.Context())), "exit status 3")
}

func TestCloseEndsEveryProcess(t *testing.T) {
	s := newFixture(t).store()
	p := hometest.Value(launch(s, `printf 'albert-vm: re'; printf 'ady\r\n'; exec sleep 1000`))
	must(t, p.Ready(t.Context()))
	must(t, s.Close())
	if identity(p.Pid) != "" || !home.Absent(p.Dir) {
		t.Error("the process or its folder is left")
	}
	if _, err := launch(s, "true"); !errors.Is(err, errClosed) {
		t.Errorf("a closed store said: %v", err)
	}
}
