package namespaces

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"albert/internal/guest"
	"albert/internal/sandbox"
)

// box is a claimed guest.
type box struct {
	*process
	workspaces []string
	since      time.Time

	mu     sync.Mutex // held while a command runs or files are copied
	frozen bool       // by CopyOut
}

func (b *box) usable() error {
	if b.frozen {
		return sandbox.ErrCopiedOut
	}
	return context.Cause(b.life)
}

func (b *box) Execute(ctx context.Context, command sandbox.Command) (sandbox.Exit, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer sandbox.EndWith(ctx, command.Timeout, b.end)()
	if err := b.usable(); err != nil {
		return sandbox.Exit{}, err
	}
	if len(command.Argv) == 0 {
		return sandbox.Exit{}, errors.New("the command names no program")
	}
	streams, err := connect(command, b.end)
	if err != nil {
		return sandbox.Exit{}, err
	}
	defer b.watch()()

	run := guest.Run{Argv: command.Argv, Env: sandbox.Environment(b.base.Home, b.base.System, command.Env)}
	if run.Terminal = command.Terminal != nil; run.Terminal {
		defer b.attach(command.Terminal, streams)()
	}
	reply, err := b.ask(guest.Request{Run: &run}, streams.theirs...)
	streams.finish()
	// A write that failed for lack of room may have left half a file.
	if full := b.checkDisk(); full != nil {
		b.end(full)
	}
	if reply.Crowded {
		b.end(b.base.Limits.ProcessesPassed())
	}
	if reply.Broken {
		b.end(err)
	}
	if cause := context.Cause(b.life); cause != nil {
		return sandbox.Exit{}, cause
	}
	return sandbox.Exit{Code: reply.Code}, err
}

func (b *box) Listen() (*os.File, int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.usable(); err != nil {
		return nil, 0, err
	}
	reply, err := b.ask(guest.Request{Listen: true})
	if err != nil || len(reply.descriptors) != 1 {
		closeAll(reply.descriptors...)
		return nil, 0, fmt.Errorf("open a port in the sandbox: %w", cmp.Or(err, errors.New("no socket came back")))
	}
	return os.NewFile(uintptr(reply.descriptors[0]), "sandbox port"), reply.Port, nil
}

func (b *box) CopyIn(name string, content io.Reader) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.usable(); err != nil {
		return err
	}
	if _, err := sandbox.WriteInput(b.scratch, guest.InputFolder, name, content); err != nil {
		return fmt.Errorf("copy %q into the sandbox: %w", name, errors.Join(b.checkDisk(), err))
	}
	return nil
}

func (b *box) Destroy() error {
	b.end(sandbox.ErrDestroyed)
	return nil
}
