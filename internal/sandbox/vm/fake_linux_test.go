package vm

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/vm/wire"
	"albert/internal/workspace"
)

// fake is a monitor whose guests do whatever a test says, once they are claimed.
type fake struct {
	*testing.T
	backend *backend
	spec    sandbox.Spec
	home    string
	work    string
	act     func(*wire.Stream, wire.Request)
	claims  chan wire.Claim
	files   chan *wire.Stream

	started, alive atomic.Int32
	last           atomic.Pointer[os.File] // the guest's end of the newest machine
	claimed        atomic.Pointer[os.File] // and of the one claimed last
}

func newFake(t *testing.T, act func(*wire.Stream, wire.Request)) *fake {
	f := &fake{T: t, act: act, claims: make(chan wire.Claim, 8), files: make(chan *wire.Stream, 64)}
	f.home = hometest.Value(filepath.EvalSymlinks(t.TempDir()))
	f.work = f.home + "/work"
	must(t, errors.Join(os.Mkdir(f.work, 0o755), os.Mkdir(f.work+"/albert", 0o755)))
	f.spec = sandbox.Spec{Mounts: workspace.Mounts{Workspaces: []string{f.work}}, Limits: sandbox.Limits{DiskMB: 2}}
	f.backend = newBackend(f.work+"/albert", f)
	t.Cleanup(func() {
		must(t, f.backend.Close())
		if n := f.alive.Load(); n != 0 {
			t.Errorf("%d machines are left", n)
		}
	})
	return f
}

func (*fake) Name() string { return "fake" }
func (*fake) Close() error { return nil }

func (f *fake) Start(context.Context, int) (Machine, error) {
	ours, theirs := socketPair()
	f.last.Store(theirs)
	f.alive.Add(1)
	f.started.Add(1)
	go func() {
		defer theirs.Close()
		_ = wire.Guest(theirs, func(stream *wire.Stream) {
			switch request, _ := wire.Receive[wire.Request](stream, wire.FromHost); request.Op {
			case wire.Create:
				f.claimed.Store(theirs)
				f.claims <- request.Claim
				_ = wire.Send(stream, wire.Reply{})
			case wire.Files:
				f.files <- stream
			default:
				f.act(stream, request)
			}
		})
	}()
	return process{ours, sync.OnceFunc(func() { _, _ = ours.Close(), f.alive.Add(-1) })}, nil
}

func (f *fake) create() *box {
	f.Helper()
	made, err := f.backend.Create(f.Context(), f.spec)
	must(f, err)
	b, _ := made.(*box)
	return b
}

// wantEnded checks that a call failed as it should, with its machine gone and its changes lost.
func (f *fake) wantEnded(b *box, err error, phrase string) {
	f.Helper()
	hometest.WantError(f, err, phrase)
	select {
	case <-b.gone:
	default:
		f.Error("the call returned while its machine was still there")
	}
	if _, err := b.CopyOut(); err == nil {
		f.Error("changes came back afterwards")
	}
}

func (f *fake) execute(b *box, command sandbox.Command) error {
	command.Argv = []string{"/bin/true"}
	if command.Timeout == 0 {
		command.Timeout = 20 * time.Second // so that a missing guard fails its test
	}
	_, err := b.Execute(f.Context(), command)
	return err
}

func silent(*wire.Stream, wire.Request) {}

func replies(list ...wire.Reply) func(*wire.Stream, wire.Request) {
	return func(stream *wire.Stream, _ wire.Request) {
		for _, reply := range list {
			_ = wire.Send(stream, reply)
			_, _ = stream.Write(make([]byte, min(max(reply.Change.Size, 0), 4<<20)))
		}
		_ = wire.Send(stream, wire.Reply{})
	}
}

func forever(next func(i int) wire.Reply) func(*wire.Stream, wire.Request) {
	return func(stream *wire.Stream, _ wire.Request) {
		for i := 0; wire.Send(stream, next(i)) == nil; {
			i++
		}
	}
}

func readAll(open func() (io.ReadCloser, error)) (string, error) {
	content, err := open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	return string(data), err
}
