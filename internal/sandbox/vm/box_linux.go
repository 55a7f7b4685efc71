package vm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"albert/internal/change"
	"albert/internal/sandbox"
	"albert/internal/sandbox/vm/hostfs"
	"albert/internal/sandbox/vm/wire"
	"albert/internal/visible"
	"albert/internal/workspace"
)

// fileStreams is how many of a guest's questions about files are answered at once.
const fileStreams = 4

// box is a claimed machine.
type box struct {
	*machine
	session  *wire.Session
	patience patience
	mounts   workspace.Mounts
	limits   sandbox.Limits
	since    time.Time
	// held ends at Destroy. What was copied out lasts until then, whatever becomes of the machine.
	held    context.Context
	release context.CancelFunc

	mu     sync.Mutex // held while a command runs or files are copied
	frozen bool       // by CopyOut
	rest   *leavings  // set once the machine has been asked its last question
}

func claim(ctx context.Context, m *machine, p *plan, patience patience) (*box, error) {
	defer sandbox.EndWith(ctx, 0, m.end)()
	select {
	case <-m.started:
	case <-m.gone:
		return nil, context.Cause(m.life)
	}
	b := &box{machine: m, patience: patience, mounts: p.claim.Mounts, limits: p.claim.Limits, since: change.Now()}
	b.held, b.release = context.WithCancel(context.Background())
	b.session = wire.Host(m.conn, patience.silence, b.lose)
	request := wire.Request{Op: wire.Create, Claim: p.claim}
	request.Claim.Now = wire.TimeOf(p.now())
	_, err := b.step(request, func(stream *wire.Stream) (wire.Reply, error) {
		for range fileStreams {
			files, err := b.session.Open(wire.Request{Op: wire.Files})
			if err != nil {
				return wire.Reply{}, err
			}
			go func() { b.lose(hostfs.Serve(files, p.shares)) }()
		}
		return receive(stream)
	})
	if err != nil {
		return nil, b.kill(err)
	}
	return b, nil
}

// FromImage marks a sandbox.Imaged.
func (*box) FromImage() {}

// lose ends a machine with which there is no more talking.
func (b *box) lose(err error) {
	if !errors.Is(err, wire.ErrViolation) && !errors.Is(err, wire.ErrSilent) {
		err = fmt.Errorf("%w (%s)", errDied, tame(fmt.Sprint(err), 1000))
	}
	b.end(err)
}

func (b *box) usable() error {
	if b.frozen {
		return sandbox.ErrCopiedOut
	}
	return context.Cause(b.life)
}

func receive(stream io.Reader) (wire.Reply, error) {
	return wire.Receive[wire.Reply](stream, wire.FromGuest)
}

// call sends a request, and lets talk go on until the last reply. Only a plain
// failure that the guest reports leaves the machine alive.
func (b *box) call(request wire.Request, talk func(*wire.Stream) (wire.Reply, error)) (reply wire.Reply, err error) {
	stream, err := b.session.Open(request)
	if err == nil {
		if reply, err = talk(stream); err == nil {
			err = stream.Close()
		}
	}
	switch {
	case err != nil || b.life.Err() != nil:
		b.lose(err)
		return wire.Reply{}, b.kill(nil)
	case slices.Contains([]sandbox.Resource{sandbox.Memory, sandbox.Processes, sandbox.Disk}, reply.Limit):
		return wire.Reply{}, b.kill(&sandbox.LimitError{Resource: reply.Limit, Limit: tame(reply.Error, 64)})
	case reply.Limit != "" || reply.More:
		return wire.Reply{}, b.kill(fmt.Errorf("%w: a reply that does not fit its request", wire.ErrViolation))
	case reply.Error != "":
		return wire.Reply{}, errors.New(tame(reply.Error, 1000))
	}
	return reply, nil
}

// step is call for what must not take for ever.
func (b *box) step(request wire.Request, talk func(*wire.Stream) (wire.Reply, error)) (wire.Reply, error) {
	defer time.AfterFunc(b.patience.step, func() { b.end(errHung) }).Stop()
	return b.call(request, talk)
}

// ask is step for a request that has one reply.
func (b *box) ask(op wire.Op) (wire.Reply, error) {
	return b.step(wire.Request{Op: op}, func(stream *wire.Stream) (wire.Reply, error) { return receive(stream) })
}

// tame makes a guest's words fit to show.
func tame(text string, limit int) string { return visible.Clip(visible.Line(text), limit) }

func (b *box) CopyIn(name string, content io.Reader) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.usable(); err != nil {
		return err
	}
	var copyErr error
	_, err := b.step(wire.Request{Op: wire.CopyIn, Name: name}, func(stream *wire.Stream) (wire.Reply, error) {
		_, copyErr = io.Copy(stream, content) // if the guest refused the file, its reply says why
		if err := stream.CloseWrite(); err != nil {
			return wire.Reply{}, err
		}
		return receive(stream)
	})
	if err == nil && copyErr != nil {
		return fmt.Errorf("copy %q into the sandbox: %w", name, copyErr)
	}
	return err
}

func (b *box) Destroy() error {
	_ = b.kill(sandbox.ErrDestroyed)
	b.release()
	return nil
}
