package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"albert/internal/sandbox"
	"albert/internal/sandbox/vm/wire"
)

// Execute stops a command by killing its machine, which needs no help from the guest.
func (b *box) Execute(ctx context.Context, command sandbox.Command) (sandbox.Exit, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if ctx.Err() != nil {
		b.end(context.Cause(ctx))
	}
	switch err := b.usable(); {
	case err != nil:
		return sandbox.Exit{}, err
	case command.Terminal != nil:
		return sandbox.Exit{}, errors.New("a virtual machine has no terminal; that takes the namespaces back end")
	}
	defer context.AfterFunc(ctx, func() { b.end(context.Cause(ctx)) })()
	if command.Timeout > 0 {
		late := &sandbox.LimitError{Resource: sandbox.Time, Limit: command.Timeout.String()}
		defer time.AfterFunc(command.Timeout, func() { b.end(late) }).Stop()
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
	var written int64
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
		if _, err := cmp.Or(to, io.Discard).Write(reply.Output); err != nil {
			b.end(fmt.Errorf("deliver the command's output: %w", err))
		}
		if written += int64(len(reply.Output)); command.MaxOutput > 0 && written > command.MaxOutput {
			b.end(&sandbox.LimitError{Resource: sandbox.Output, Limit: fmt.Sprintf("%d bytes", command.MaxOutput)})
		}
	}
	return wire.Reply{}, context.Cause(b.life)
}
