package qemu

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/sandboxtest"
	"albert/internal/sandbox/vm"
	"albert/internal/sandbox/vm/image"
)

const smallMB = 512

// startSleeping returns once a command runs in a new sandbox. The channel gets the command's error.
func startSleeping(ctx context.Context, t *testing.T) (sandbox.Backend, sandbox.Spec, sandbox.Sandbox, <-chan error) {
	backend, spec := open(t, options(t))
	box, err := backend.Create(t.Context(), spec)
	must(t, err)
	output, input := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		_, err := box.Execute(ctx, sandbox.Command{Argv: []string{"/bin/sh", "-c", "echo half >done; echo; sleep 1000"}, Stdout: input})
		input.CloseWithError(err)
		ended <- err
	}()
	_, err = output.Read(make([]byte, 1))
	must(t, err)
	return backend, spec, box, ended
}

func TestKilledOrStoppedQEMUFailsTheCall(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		t.Run(signal.String(), func(t *testing.T) {
			backend, spec, box, ended := startSleeping(t.Context(), t)
			victims := running(stateDir)
			for _, pid := range victims { // the spare too, if it has started
				must(t, syscall.Kill(pid, signal))
			}
			sandboxtest.Eventually(t, "the call ends", func() bool { return len(ended) > 0 })
			if <-ended == nil {
				t.Error("the call succeeded")
			}
			if _, err := box.CopyOut(); err == nil {
				t.Error("half-done work was copied out")
			}
			must(t, box.Destroy())
			sandboxtest.Eventually(t, "QEMU is reaped", func() bool {
				return !slices.ContainsFunc(victims, func(pid int) bool { return syscall.Kill(pid, 0) == nil })
			})
			if files, err := sandboxtest.Call(t.Context(), backend, spec, "/bin/ls"); files != "" || err != nil {
				t.Errorf("the next call found %q, %v", files, err)
			}
			must(t, backend.Close())
			wantNothingLeft(t, stateDir)
		})
	}
}

func TestAGuestThatGivesUpSaysWhy(t *testing.T) {
	monitor := New(options(t))
	defer monitor.Close()
	machine := hometest.Value(monitor.Start(t.Context(), smallMB))
	hometest.Value(io.WriteString(machine, "not a frame"))
	_, err := io.Copy(io.Discard, machine)
	hometest.WantError(t, err, "broke the protocol")
	must(t, machine.Close())
}

func TestCancellingEndsQEMU(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, _, ended := startSleeping(ctx, t)
	before := running(stateDir)
	cancel()
	<-ended
	if !slices.ContainsFunc(before, func(pid int) bool { return syscall.Kill(pid, 0) != nil }) {
		t.Errorf("all of %v still run", before)
	}
}

func TestMachineDiesWithAlbert(t *testing.T) {
	monitor := New(options(t))
	if os.Getenv(stateVariable) != "" {
		hometest.Value(monitor.Start(t.Context(), smallMB))
		fmt.Println("started")
		time.Sleep(time.Hour)
	}
	albert := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^"+t.Name()+"$")
	albert.Env = append(os.Environ(), stateVariable+"="+stateDir)
	output := hometest.Value(albert.StdoutPipe())
	must(t, albert.Start())
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "started\n" || len(running(stateDir)) != 1 {
		t.Fatalf("the child said %q, and runs %v", line, running(stateDir))
	}
	must(t, albert.Process.Kill())
	_ = albert.Wait()
	sandboxtest.Eventually(t, "QEMU is gone", func() bool { return len(running(stateDir)) == 0 })

	hometest.Value(monitor.Start(t.Context(), smallMB))
	must(t, monitor.Close())
	wantNothingLeft(t, stateDir)
}

func TestQEMUIsConfined(t *testing.T) {
	t.Setenv("DECOY_SECRET", "decoy")
	monitor := New(options(t))
	defer monitor.Close()
	hometest.Value(monitor.Start(t.Context(), smallMB))
	proc := fmt.Sprint("/proc/", running(stateDir)[0])
	if environment := hometest.Value(os.ReadFile(proc + "/environ")); len(environment) > 0 {
		t.Errorf("QEMU has an environment of %d bytes", len(environment))
	}
	if status := string(hometest.Value(os.ReadFile(proc + "/status"))); !strings.Contains(status, "NoNewPrivs:\t1\nSeccomp:\t2") {
		t.Errorf("QEMU has no system call filter:\n%s", status)
	}
	var rootFlags string
	for _, fd := range hometest.Value(os.ReadDir(proc + "/fd")) {
		if target, _ := os.Readlink(proc + "/fd/" + fd.Name()); filepath.Base(target) == filepath.Base(options(t).Image.Root()) {
			rootFlags = string(hometest.Value(os.ReadFile(proc + "/fdinfo/" + fd.Name())))
		}
	}
	var position, flags int
	if _, err := fmt.Sscanf(rootFlags, "pos: %d\nflags: %o", &position, &flags); err != nil || flags&syscall.O_ACCMODE != syscall.O_RDONLY {
		t.Errorf("the root is not open for reading only: %q, %v", rootFlags, err)
	}
}

func TestGuestHasOnlyADiskAndAChannel(t *testing.T) {
	backend, spec := open(t, options(t))
	// LNRO0005 is the firmware's name for a virtio device, with or without a driver.
	got, err := sandboxtest.Call(t.Context(), backend, spec, "/bin/sh", "-c", "grep -c '^[0-9].*LNRO0005' /proc/iomem; grep -c virtio /proc/interrupts")
	if got != "2\n2" || err != nil {
		t.Errorf("counted %q devices and drivers, %v", got, err)
	}
}

func TestMachinesLeaveTheSnapshotAlone(t *testing.T) {
	backend, spec := open(t, options(t))
	secret := fmt.Sprint("decoy-", time.Now().UnixNano())
	must(t, os.WriteFile(spec.Mounts.Dir+"/secret", []byte(secret), 0o600))
	first := hometest.Value(sandboxtest.Call(t.Context(), backend, spec, "/bin/sh", "-c", "cp secret /tmp; od -An -N16 /dev/urandom"))
	before := modified(t)
	second := hometest.Value(sandboxtest.Call(t.Context(), backend, spec, "/bin/sh", "-c", "test ! -e /tmp/secret && od -An -N16 /dev/urandom"))
	if first == second {
		t.Errorf("two machines drew the same random bytes: %s", first)
	}
	if after := modified(t); after != before {
		t.Errorf("the snapshots changed from\n%s\nto\n%s", before, after)
	}
}

func modified(t *testing.T) (list string) {
	names := hometest.Value(filepath.Glob(stateDir + "/qemu/snapshots/*/*"))
	if len(names) == 0 {
		t.Fatal("there is no snapshot")
	}
	for _, name := range names {
		list += fmt.Sprintln(name, hometest.Value(os.Stat(name)).ModTime())
	}
	return list
}

// copyImage returns options whose image a test may spoil.
func copyImage(t *testing.T) Options {
	o := options(t)
	dir := t.TempDir()
	must(t, exec.Command("cp", append(o.Image.Files(), dir)...).Run())
	o.Image.Dir = dir
	return o
}

func TestChangedImageIsRefused(t *testing.T) {
	o := copyImage(t)
	monitor := New(o)
	defer monitor.Close()
	must(t, hometest.Value(monitor.Start(t.Context(), smallMB)).Close())
	must(t, os.Truncate(o.Image.Root(), hometest.Value(os.Stat(o.Image.Root())).Size()+1))
	for when, m := range map[string]vm.Monitor{"in use": monitor, "new": New(o)} {
		if _, err := m.Start(t.Context(), smallMB); !errors.Is(err, image.ErrChanged) || !errors.Is(err, sandbox.ErrUnavailable) {
			t.Errorf("a monitor that is %s said: %v", when, err)
		}
	}
	wantNothingLeft(t, stateDir)
}

func TestFailedBootShowsTheConsole(t *testing.T) {
	o := copyImage(t)
	must(t, os.WriteFile(o.Image.Root(), make([]byte, 4096), 0o644))
	o.StateDir, o.Image.Hash = t.TempDir(), hometest.Value(image.Sum(o.Image.Dir))
	monitor := New(o)
	defer monitor.Close()
	_, err := monitor.Start(t.Context(), smallMB)
	hometest.WantError(t, err, sandbox.ErrUnavailable.Error(), "albert-vm: mount /dev/vda")
	wantNothingLeft(t, o.StateDir)
}

func TestCancelledBootLeavesNothing(t *testing.T) {
	o := options(t)
	o.StateDir = t.TempDir()
	monitor := New(o)
	defer monitor.Close()
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := monitor.Start(ctx, smallMB)
		ended <- err
	}()
	sandboxtest.Eventually(t, "QEMU runs", func() bool { return len(running(o.StateDir)) > 0 })
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) || errors.Is(err, sandbox.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
	wantNothingLeft(t, o.StateDir)
	if kept := hometest.Value(os.ReadDir(o.StateDir + "/qemu/snapshots")); len(kept) > 0 {
		t.Errorf("half a snapshot was kept: %v", kept)
	}
}

func TestDamagedSnapshotNamesItsFolder(t *testing.T) {
	monitor := New(options(t))
	defer monitor.Close()
	must(t, hometest.Value(monitor.Start(t.Context(), smallMB)).Close())
	snapshot := hometest.Value(filepath.Glob(fmt.Sprint(stateDir, "/qemu/snapshots/*-", smallMB)))[0]
	state := hometest.Value(os.ReadFile(snapshot + "/state"))
	defer func() { must(t, os.WriteFile(snapshot+"/state", state, 0o600)) }()
	must(t, os.Truncate(snapshot+"/state", int64(len(state)/2)))
	_, err := monitor.Start(t.Context(), smallMB)
	hometest.WantError(t, err, "remove", snapshot)
	wantNothingLeft(t, stateDir)
}

func TestMissingQEMUNamesItsPackage(t *testing.T) {
	_, err := New(Options{Program: t.TempDir() + "/absent", Emulate: true}).Start(t.Context(), smallMB)
	hometest.WantError(t, err, sandbox.ErrUnavailable.Error(), "apt install qemu-system-x86")
}

func BenchmarkCall(b *testing.B) {
	backend, spec := open(b, options(b))
	hometest.Value(sandboxtest.Call(b.Context(), backend, spec, "/bin/true"))
	for b.Loop() {
		hometest.Value(sandboxtest.Call(b.Context(), backend, spec, "/bin/true"))
	}
}

func BenchmarkRestore(b *testing.B) {
	monitor := New(options(b))
	defer monitor.Close()
	must(b, hometest.Value(monitor.Start(b.Context(), smallMB)).Close())
	for b.Loop() {
		must(b, hometest.Value(monitor.Start(b.Context(), smallMB)).Close())
	}
}
