package firecracker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"albert/internal/sandbox"
	"albert/internal/sandbox/sandboxtest"
)

func TestMachinesComeFromOneBootAndLeaveNothing(t *testing.T) {
	bothWays(t, func(t *testing.T, r rig) {
		var all sync.WaitGroup
		for i := range 3 {
			all.Go(func() {
				started, err := r.Start(t.Context(), 128)
				if err != nil {
					t.Error(err)
					return
				}
				fmt.Fprint(started, i)
				echo := make([]byte, 1)
				if _, err := started.Read(echo); errors.Join(err, started.Close(), started.Close()) != nil || string(echo) != fmt.Sprint(i) {
					t.Errorf("machine %d answered %q, %v", i, echo, err)
				}
			})
		}
		all.Wait()
		if boots, restores := r.count("InstanceStart"), r.count("/snapshot/load"); boots != 1 || restores != 3 {
			t.Errorf("%d boots and %d restores", boots, restores)
		}
		r.nothingIsLeft()
	})
}

func TestGuestsFirstBytesAreNotLost(t *testing.T) {
	r := newRig(t, false)
	r.misbehave("talkative")
	expect(t, r.start(), "early")
}

func TestClosingTheMonitorEndsItsMachines(t *testing.T) {
	bothWays(t, func(t *testing.T, r rig) {
		started := r.start()
		must(t, r.Close())
		if _, err := started.Read(make([]byte, 1)); err == nil {
			t.Error("the machine still answers")
		}
		r.nothingIsLeft()
	})
}

func TestJailsShareNoUserAndOwnNoSharedFile(t *testing.T) {
	r := newRig(t, true)
	owner := func(name string) uint32 {
		info, err := os.Stat(name)
		must(t, err)
		return info.Sys().(*syscall.Stat_t).Uid
	}
	first, second := r.start().(*machine).process, r.start().(*machine).process
	if a, b := owner(first.folder.path(vsockSocket)), owner(second.folder.path(vsockSocket)); a == b || a < firstUser || b < firstUser {
		t.Errorf("the machines run as %d and %d", a, b)
	}
	for _, name := range []string{rootFile, stateFile, memoryFile} {
		info, err := os.Stat(first.folder.path(name))
		if err != nil || info.Mode() != 0o444 || owner(first.folder.path(name)) != 0 {
			t.Errorf("%s: %v, %v", name, info.Mode(), err)
		}
	}
	if _, err := os.Lstat(first.folder.path(apiSocket)); err == nil {
		t.Error("the API can still be reached")
	}
	for _, kind := range []string{"net", "pid", "ipc"} {
		ours, _ := os.Readlink("/proc/self/ns/" + kind)
		if theirs, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/%s", first.Pid, kind)); err != nil || theirs == ours {
			t.Errorf("the jail's %s namespace is %s, %v", kind, theirs, err)
		}
	}
}

func TestMachinesDieWithAlbertAndTheirFoldersAreSwept(t *testing.T) {
	const variable = "FIRECRACKER_TEST_RIG"
	if dir := os.Getenv(variable); dir != "" {
		openRig(t, dir, os.Args[len(os.Args)-1] == "true").start()
		fmt.Print("running")
		time.Sleep(time.Hour)
	}
	name := t.Name()
	bothWays(t, func(t *testing.T, r rig) {
		albert := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^"+name+"$", fmt.Sprint(r.privileged))
		albert.Env = append(os.Environ(), variable+"="+r.dir)
		said, err := albert.StdoutPipe()
		must(t, err)
		must(t, albert.Start())
		expect(t, said, "running")
		if running := sandboxtest.Running(r.dir); running != 1 {
			t.Errorf("%d machines run", running)
		}
		must(t, albert.Process.Kill())
		_ = albert.Wait()
		sandboxtest.Eventually(t, "the machine is gone", func() bool { return sandboxtest.Running(r.dir) == 0 })
		if left := runFolders(r.options.StateDir); len(left) != 1 {
			t.Errorf("the crash left %q", left)
		}
		must(t, r.start().Close())
		r.nothingIsLeft()
	})
}

func TestWhatIsMissingIsNamedAndNothingStarts(t *testing.T) {
	remove := func(name string) func(rig) {
		return func(r rig) { must(r.t, os.Remove(filepath.Join(r.dir, name))) }
	}
	for want, spoil := range map[string]func(rig){
		"install release 1.16":        remove("firecracker"),
		"join the kvm group":          remove("kvm"),
		"albert sandbox build-image":  func(r rig) { must(t, os.WriteFile(r.options.Image.Root(), []byte("x"), 0o600)) },
		"only root can use it":        func(r rig) { r.options.Jailer = filepath.Join(r.dir, "jailer") },
		"runs only under its jailer":  func(r rig) { r.privileged = true; remove("jailer")(r) },
		"the one of the same release": func(r rig) { r.privileged, r.options.Jailer = true, filepath.Join(r.dir, "absent") },
	} {
		r := newRig(t, false)
		spoil(r)
		_, startErr := r.Start(t.Context(), 128)
		_, scriptErr := r.RunScript(t.Context(), "1", limits)
		for _, err := range []error{startErr, scriptErr} {
			if wantError(t, err, want); !errors.Is(err, sandbox.ErrUnavailable) || len(r.requests()) > 0 {
				t.Errorf("%s: got %v after %q", want, err, r.requests())
			}
		}
	}
}

func TestFailuresSayWhyAndLeaveNothing(t *testing.T) {
	r := newRig(t, os.Geteuid() == 0)
	for _, tc := range []struct{ fault, want string }{
		{"exit", "no such"},
		{"no KVM", `PUT /actions: status 400: "error creating KVM object"`},
		{"no listener", "connect to the guest"},
	} {
		r.misbehave(tc.fault)
		_, err := r.Start(t.Context(), 128)
		if wantError(t, err, tc.want); strings.Contains(fmt.Sprint(err), "\x1b") {
			t.Errorf("%q holds an escape", err)
		}
		r.nothingIsLeft()
	}
}

func TestCancellingEndsAFirecrackerThatDoesNotAnswer(t *testing.T) {
	r := newRig(t, false)
	r.misbehave("deaf")
	if _, err := r.Start(r.cancelledAfter("/machine-config"), 128); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	r.nothingIsLeft()
}

// cancelledAfter returns a context that ends once the stand-in has been sent text.
func (r rig) cancelledAfter(text string) context.Context {
	ctx, cancel := context.WithCancel(r.t.Context())
	before := r.count(text)
	go func() {
		defer cancel()
		for r.count(text) == before && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
	}()
	return ctx
}

func TestGreetingIsBounded(t *testing.T) {
	for _, answer := range []string{"", "OK 1", "NO 1\n", "OK " + strings.Repeat("1", 100) + "\n"} {
		if greet(struct {
			io.Reader
			io.Writer
		}{strings.NewReader(answer), io.Discard}) == nil {
			t.Errorf("%q was taken", answer)
		}
	}
}
