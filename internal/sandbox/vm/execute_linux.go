package vm

import (
	"context"
	"errors"
	"fmt"
	"io"

	"albert/internal/sandbox"
	"albert/internal/sandbox/vm/wire"
)

// Execute stops a command by killing its machine, which needs no help from the guest.
func (b *box) Execute(ctx context.Context, command sandbox.Command) (sandbox.Exit, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer sandbox.EndWith(ctx, command.Timeout, b.end)()
	switch err := b.usable(); {
	case err != nil:
		return sandbox.Exit{}, err
	case command.Terminal != nil:
		return sandbox.Exit{}, errors.New("a virtual machine has no terminal; that takes the namespaces back end")
	}
	request := wire.Request{Op: wire.Execute, Argv: command.Argv, Env: command.Env, Merged: command.MergesOutput()}
	reply, err := b.call(request, func(stream *wire.Stream) (wire.Reply, error) {
		go func() {
			if command.Stdin != nil {
				_, _ = io.Copy(stream, command.Stdin) // a command need not read its input
			}
			_ = stream.CloseWrite()
		}()
		return b.deliver(stream, command)
	})
	return sandbox.Exit{Code: reply.Code}, err
}

// deliver passes on output until the last reply.
func (b *box) deliver(stream io.Reader, command sandbox.Command) (wire.Reply, error) {
	outlet := sandbox.Outlet{Limit: command.MaxOutput}
	for b.life.Err() == nil {
		reply, err := receive(stream)
		switch {
		case err != nil:
			return reply, err
		case reply.Code < 0 || reply.Code > 255:
			return reply, fmt.Errorf("%w: an exit status of %d", wire.ErrViolation, reply.Code)
		case !reply.More:
			return reply, nil
		}
		to := command.Stdout
		if reply.Stderr {
			to = command.Stderr
		}
		if err := outlet.Deliver(to, reply.Output, len(reply.Output)); err != nil {
			b.end(err)
		}
	}
	return wire.Reply{}, context.Cause(b.life)
}
