package namespaces

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/change"
	"albert/internal/guest"
	"albert/internal/sandbox"
)

// maxLastingMB is as much as one change set may hold.
const maxLastingMB = 16 << 10

// ReadLasting is CopyOut for a sandbox that had a Lasting.Work and is gone,
// however it ended. The content can be read until release.
func ReadLasting(spec sandbox.Spec, since time.Time) (set change.Set, release func(), err error) {
	work, err := os.OpenRoot(spec.Lasting.Work)
	if err != nil {
		return change.Set{}, nil, err
	}
	left := &process{life: context.Background(), scratch: work}
	left.base.Limits.DiskMB = maxLastingMB
	workspaces := slices.Compact(slices.Sorted(slices.Values(spec.Mounts.Workspaces)))
	if set, err = (&box{process: left, workspaces: workspaces, since: since}).CopyOut(); err != nil {
		return change.Set{}, nil, errors.Join(err, work.Close())
	}
	return set, func() { _ = work.Close() }, nil
}

// attach puts a terminal in the place of a command's pipes, or ends the sandbox.
func (b *box) attach(terminal *sandbox.Terminal, s *streams) (detach func()) {
	fail := func(err error) func() {
		b.end(fmt.Errorf("open a terminal in the sandbox: %w", err))
		<-b.gone
		return func() {}
	}
	reply, err := b.ask(guest.Request{Terminal: true})
	if err != nil || len(reply.descriptors) != 2 {
		closeAll(reply.descriptors...)
		return fail(cmp.Or(err, errors.New("none came back")))
	}
	master, device := os.NewFile(uintptr(reply.descriptors[0]), "sandbox terminal"), reply.descriptors[1]
	defer closeAll(device)
	replaced := s.theirs[:2]
	if terminal.Stderr {
		replaced = s.theirs
	}
	for _, pipe := range replaced {
		if err := unix.Dup3(device, pipe, unix.O_CLOEXEC); err != nil {
			return fail(errors.Join(err, master.Close()))
		}
	}
	detachCaller := terminal.Attach(master)
	return func() {
		detachCaller()
		_ = master.Close()
	}
}
