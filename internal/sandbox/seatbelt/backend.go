// Package seatbelt is the macOS back end. A command works on a filtered copy of
// the workspaces, under a Seatbelt profile that denies whatever it does not
// name, and the copy's differences are its change set.
//
// Only the calls behind the kernel interface need a Mac.
package seatbelt

import (
	"context"
	"fmt"
	"sync"

	"albert/internal/sandbox"
)

const name = "seatbelt"

var errJail = fmt.Errorf("%w: a jail needs Linux; run Albert in a Lima virtual machine", sandbox.ErrUnavailable)

// kernel is what the back end asks of macOS.
type kernel interface {
	// launcher returns the arguments that run those after them under a profile.
	launcher(p *profile) ([]string, error)
	// processes lists the user's, zombies included, as of one instant.
	processes() ([]int, error)
	// inside reports whether a living process is under the profile of a call.
	inside(pid int, c call) bool
	usage(pid int) (threads int, bytes int64)
	// connected reports whether a process holds a TCP connection between two ports.
	connected(pid, from, to int) bool
}

func newBackend(albertHome, callsDir string, k kernel) *backend {
	b := &backend{albertHome: albertHome, callsDir: callsDir, kernel: k}
	b.life, b.end = context.WithCancelCause(context.Background())
	return b
}

type backend struct {
	albertHome, callsDir string
	kernel               kernel
	life                 context.Context
	end                  context.CancelCauseFunc
	swept                sync.Once

	mu    sync.Mutex // orders boxes.Add before boxes.Wait
	boxes sync.WaitGroup
}

func (*backend) Name() string { return name }

func (b *backend) Create(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	box, err := b.create(ctx, spec)
	if err != nil {
		return nil, err
	}
	return box, nil
}

func (b *backend) create(ctx context.Context, spec sandbox.Spec) (*box, error) {
	if spec.Lasting != (sandbox.Lasting{}) {
		return nil, errJail
	}
	layout, err := newLayout(spec, b.albertHome)
	if err != nil {
		return nil, err
	}
	box, err := b.open(layout)
	if err != nil {
		return nil, err
	}
	defer sandbox.EndWith(ctx, 0, box.end)()
	if err := box.fill(); err != nil {
		box.end(err)
		return nil, err
	}
	return box, nil
}

// open returns an empty box, which is cleared away once it ends.
func (b *backend) open(l layout) (*box, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() != nil {
		return nil, sandbox.ErrClosed
	}
	b.swept.Do(func() { b.boxes.Go(func() { sweep(b.callsDir, b.kernel) }) })
	c, lock, err := newCall(b.callsDir)
	if err != nil {
		return nil, fmt.Errorf("make the sandbox's folder: %w", err)
	}
	box := &box{layout: l, family: family{b.kernel, c}}
	box.life, box.end = context.WithCancelCause(b.life)
	b.boxes.Go(func() {
		<-box.life.Done()
		box.clear()
		lock.close()
	})
	return box, nil
}

func (b *backend) Close() error {
	b.mu.Lock()
	b.end(sandbox.ErrClosed)
	b.mu.Unlock()
	b.boxes.Wait()
	return nil
}
