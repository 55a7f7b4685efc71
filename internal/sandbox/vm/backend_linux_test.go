package vm

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"albert/internal/home/hometest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/sandboxtest"
	"albert/internal/workspace"
)

func TestOneSpareIsKeptAndADeadOneIsReplaced(t *testing.T) {
	f := newFake(t, replies())
	if f.started.Load() != 0 {
		t.Error("a machine started before the first call")
	}
	waitFor := func(started int32) {
		sandboxtest.Eventually(t, "the spare starts", func() bool { return f.started.Load() == started })
	}
	must(t, f.create().Destroy())
	waitFor(2)
	spare := f.last.Load()
	must(t, f.create().Destroy())
	if f.claimed.Load() != spare {
		t.Error("the spare was not used")
	}
	if first, second := <-f.claims, <-f.claims; len(first.Entropy) < 32 || bytes.Equal(first.Entropy, second.Entropy) {
		t.Errorf("the machines were given the entropy %x and %x", first.Entropy, second.Entropy)
	}
	waitFor(3)
	must(t, f.last.Load().Close())
	b := f.create()
	must(t, errors.Join(f.execute(b, sandbox.Command{}), b.Destroy()))
	waitFor(5)
	if n := f.alive.Load(); n != 1 {
		t.Errorf("%d machines wait", n)
	}
}

// faltering is a monitor whose second machine fails to start, once it is told to.
type faltering struct {
	Monitor
	starts atomic.Int32
	fail   chan struct{}
}

func (m *faltering) Start(ctx context.Context, memoryMB int) (Machine, error) {
	if m.starts.Add(1) == 2 {
		<-m.fail
		return nil, errors.New("it was killed")
	}
	return m.Monitor.Start(ctx, memoryMB)
}

func TestASpareThatDiesAsItStartsIsReplaced(t *testing.T) {
	f := newFake(t, replies())
	monitor := &faltering{Monitor: f, fail: make(chan struct{})}
	f.backend.monitor = monitor
	must(t, f.create().Destroy())
	created := make(chan error, 1)
	go func() {
		_, err := f.backend.Create(t.Context(), f.spec)
		created <- err
	}()
	sandboxtest.Eventually(t, "the spare is taken", func() bool {
		f.backend.mu.Lock()
		defer f.backend.mu.Unlock()
		return f.backend.spare == nil
	})
	close(monitor.fail)
	must(t, <-created)
}

// dying is a monitor whose first machines die before they are claimed.
type dying struct {
	Monitor
	left atomic.Int32
}

func (d *dying) Start(ctx context.Context, memoryMB int) (Machine, error) {
	if d.left.Add(-1) < 0 {
		return d.Monitor.Start(ctx, memoryMB)
	}
	ours, theirs := socketPair()
	return ours, theirs.Close()
}

func TestAMachineThatDiesBeforeItsClaimIsReplacedOnce(t *testing.T) {
	for deaths, want := range map[int32]error{1: nil, 2: errDied} {
		f := newFake(t, replies())
		monitor := &dying{Monitor: f}
		monitor.left.Store(deaths)
		f.backend.monitor = monitor
		if _, err := f.backend.Create(t.Context(), f.spec); !errors.Is(err, want) {
			t.Errorf("after %d deaths got %v, want %v", deaths, err, want)
		}
	}
}

func TestWhatAMachineCannotDoIsRefused(t *testing.T) {
	f := newFake(t, replies())
	for want, spec := range map[string]sandbox.Spec{
		"keeps nothing":     {Lasting: sandbox.Lasting{Work: f.work}},
		"has its own /usr":  {Mounts: workspace.Mounts{References: []string{"/usr/share"}}},
		"clean, absolute":   {Mounts: workspace.Mounts{Workspaces: []string{f.work + "/.."}}},
		`mount "/sandbox/x`: {Pinned: map[string]string{"/sandbox/x": f.work + "/missing"}},
	} {
		_, err := f.backend.Create(t.Context(), spec)
		hometest.WantError(t, err, want)
	}
	b := f.create()
	hometest.WantError(t, f.execute(b, sandbox.Command{Terminal: &sandbox.Terminal{}}), "no terminal")
	hometest.WantError(t, b.CopyIn("name", iotest.ErrReader(errors.New("unreadable"))), "unreadable")
}

// TestLargeTransfers sends more than a stream's window along every path.
func TestLargeTransfers(t *testing.T) {
	needFUSE(t)
	dir := hometest.Value(filepath.EvalSymlinks(t.TempDir()))
	work, albert := dir+"/work", dir+"/albert"
	data := make([]byte, 3<<20+1)
	_, _ = rand.Read(data)
	must(t, errors.Join(os.MkdirAll(work+"/many", 0o755), os.MkdirAll(albert+"/pin", 0o755), os.WriteFile(albert+"/pin/data", data, 0o644)))
	for i := range 1000 {
		must(t, os.WriteFile(fmt.Sprint(work, "/many/", i), nil, 0o644))
	}
	backend := New(albert, processes{})
	defer backend.Close()
	box := hometest.Value(backend.Create(t.Context(), sandbox.Spec{
		Mounts: workspace.Mounts{Dir: work, Workspaces: []string{work}, System: sandbox.SystemRoots()},
		Pinned: map[string]string{"/sandbox/code": albert + "/pin"},
	}))
	must(t, box.CopyIn("data", bytes.NewReader(data)))
	listener, port, err := sandbox.Listener(box)
	must(t, err)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			received, _ := io.ReadAll(io.LimitReader(conn, int64(len(data))))
			_, _ = conn.Write(received)
			_ = conn.Close()
		}
	}()

	const script = `set -e; cmp - /sandbox/input/data; ! touch /sandbox/code/new 2>/dev/null || exit 9
exec 3<>/dev/tcp/127.0.0.1/$0; cat /sandbox/code/data >&3; tee copy <&3; ls many | wc -l >&2; echo left >~/note`
	var stdout, stderr bytes.Buffer
	exit, err := box.Execute(t.Context(), sandbox.Command{
		Argv: []string{"/bin/bash", "-c", script, fmt.Sprint(port)}, Stdin: bytes.NewReader(data), Stdout: &stdout, Stderr: &stderr,
	})
	if err != nil || exit.Code != 0 || strings.TrimSpace(stderr.String()) != "1000" || !bytes.Equal(stdout.Bytes(), data) {
		t.Fatalf("status %d, error %v, %d bytes of output: %s", exit.Code, err, stdout.Len(), &stderr)
	}
	changes := hometest.Value(box.CopyOut()).Changes
	if len(changes) != 1 || hometest.Value(readAll(changes[0].Open)) != string(data) {
		t.Errorf("got the changes %v", changes)
	}
	if left := box.LeftInHome(); !slices.Equal(left, []string{"~/note"}) {
		t.Errorf("left in the home folder: %q", left)
	}
}
