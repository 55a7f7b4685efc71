package seatbelt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"albert/internal/sandbox"
)

func TestStreamsEnvironmentAndStatus(t *testing.T) {
	f := newFixture(t)
	t.Setenv("INHERITED", "DECOY")
	var stdout, stderr strings.Builder
	command := script(`cat; echo "$GREETING$INHERITED" >&2; cd `+f.work+`; pwd; echo ~; exit 7`, nil)
	command.Stdin, command.Stdout, command.Stderr, command.Env = strings.NewReader("input\n"), &stdout, &stderr, []string{"GREETING=hello"}
	b := f.create()
	exit, err := b.Execute(t.Context(), command)
	f.Must(err)
	f.Equal(fmt.Sprint(exit.Code, "|", &stdout, "|", &stderr), "7|input\n"+f.work+"\n"+f.home+"\n|hello\n")

	_, err = b.Execute(t.Context(), sandbox.Command{Argv: []string{"/no/such/program"}})
	f.fails(err, "/no/such/program")
	exit, err = b.Execute(t.Context(), script("kill -TERM $$; sleep 60", nil))
	f.Must(err)
	f.Equal(fmt.Sprint(exit.Code), "143")
}

// detached starts a process in a group of its own, whose parent is gone.
const detached = `(set -m; trap '' TERM HUP; sleep 600 >/dev/null 2>&1 &); `

func TestAllThatACommandStartedEnds(t *testing.T) {
	f := newFixture(t)
	b := f.create()
	f.in(b, detached)
	if pids, _ := b.members(); len(pids) > 0 {
		t.Errorf("%v outlived the command", pids)
	}

	ctx, cancel := context.WithCancel(t.Context())
	_, err := b.Execute(ctx, script(detached+"echo half >done; echo started; sleep 600", onWrite(cancel)))
	if _, dropped := b.CopyOut(); !errors.Is(err, context.Canceled) || !errors.Is(dropped, context.Canceled) {
		t.Errorf("Execute returned %v and CopyOut %v", err, dropped)
	}
}

type onWrite func()

func (do onWrite) Write(data []byte) (int, error) {
	do()
	return len(data), nil
}

// hopper has one process that has always moved on by the time it is asked about.
type hopper struct {
	kernel
	hops int
}

func (h *hopper) processes() ([]int, error) {
	h.hops = max(h.hops-1, 0)
	return []int{1000 + h.hops}, nil
}

func (*hopper) inside(int, call) bool { return false }

func TestKillingWaitsOutAProcessThatKeepsMoving(t *testing.T) {
	h := &hopper{hops: 50}
	if err := (family{kernel: h}).kill(); err != nil || h.hops > 0 {
		t.Errorf("kill returned %v with %d hops to go", err, h.hops)
	}
}

// unconfining is a kernel on which the profile has no effect.
type unconfining struct{ kernel }

func (unconfining) inside(int, call) bool { return false }

type failing struct{ kernel }

func (failing) launcher(*profile) ([]string, error) {
	return []string{"/bin/sh", "-c", "echo bad profile >&2; exit 65"}, nil
}

func TestNothingRunsUnguarded(t *testing.T) {
	f := newFixture(t)
	for want, k := range map[string]kernel{"did not take hold": unconfining{testKernel()}, "bad profile": failing{testKernel()}} {
		b := f.create()
		b.kernel = k
		_, err := b.Execute(t.Context(), script("echo ran", onWrite(func() { t.Error("the command ran") })))
		f.unavailable(err, want)
	}
	_, err := f.create().Execute(t.Context(), sandbox.Command{Argv: []string{"/bin/sh"}, Terminal: &sandbox.Terminal{}})
	f.unavailable(err, "Lima")
	_, err = f.backend.Create(t.Context(), sandbox.Spec{Lasting: sandbox.Lasting{State: f.albert}})
	f.unavailable(err, "Lima")
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]string{
		"sleep 60 # time": "time limit of 50ms",
		"yes":             "output limit of 1000 bytes",
		"dd if=/dev/zero bs=100000000 count=1 | sleep 60": "memory limit of 64 MB",
		"for i in $(seq 30); do sleep 60 & done; wait":    "process limit of 20",
		"head -c 3000000 /dev/zero >/tmp/big; sleep 60":   "disk limit of 2 MB",
		"touch $(seq 300)": "disk limit of 2 MB or 256 files",
		"dd if=/dev/null of=sparse bs=1 seek=100000000000": "disk limit of 2 MB",
	} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t)
			f.spec.Limits = sandbox.Limits{MemoryMB: 64, Processes: 20, DiskMB: 2}
			b, command := f.create(), script(text, nil)
			if command.MaxOutput = 1000; strings.HasSuffix(text, "# time") {
				command.Timeout = 50 * time.Millisecond
			}
			_, _ = b.Execute(t.Context(), command)
			_, err := b.CopyOut()
			if f.fails(err, want); !errors.As(err, new(*sandbox.LimitError)) {
				t.Errorf("%v is no LimitError", err)
			}
		})
	}
}

func TestOnlyWritesCountAgainstTheDiskLimit(t *testing.T) {
	f := newFixture(t)
	f.spec.Limits.DiskMB = 2
	f.write("big", strings.Repeat("x", 1500_000))
	b := f.create()
	f.in(b, "cp big second")
	f.Must(b.checkFiles())
}

func TestThePortServesTheCommandAlone(t *testing.T) {
	f := newFixture(t)
	b := f.create()
	port := f.Greeter(b)
	f.Equal(f.in(b, "cat </dev/tcp/127.0.0.1/$1", strconv.Itoa(port)), "hello")

	outsider, err := net.Dial("tcp4", "127.0.0.1:"+strconv.Itoa(port))
	f.Must(err)
	defer outsider.Close()
	got, _ := io.ReadAll(outsider)
	f.Equal(string(got), "")
}

func TestSweepClearsOnlyWhatWasAbandoned(t *testing.T) {
	f := newFixture(t)
	living := f.create()
	abandoned, lock, err := newCall(f.calls)
	f.Must(err)
	launcher, err := testKernel().launcher(newProfile(living.layout, abandoned, nil))
	f.Must(err)
	argv := slices.Concat(launcher, []string{"/bin/sh", "-c", "echo; exec sleep 60"})
	orphan := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	orphan.Dir = abandoned.root()
	started, err := orphan.StdoutPipe()
	f.Must(err)
	f.Must(orphan.Start())
	_, err = started.Read(make([]byte, 1))
	f.Must(err)
	lock.close()

	sweep(f.calls, testKernel())
	f.fails(orphan.Wait(), "killed")
	if _, err := os.Stat(living.call.root()); err != nil {
		t.Errorf("a living call was swept: %v", err)
	}
}
