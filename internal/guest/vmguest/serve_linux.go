package vmguest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox"
	"albert/internal/sandbox/namespaces"
	"albert/internal/sandbox/vm/wire"
)

// Serve makes this machine one sandbox, and relays the host's requests to it
// until the stream ends. It needs root, /proc, /dev with /dev/fuse, and
// overlayfs. It changes this process's root folder and user for good.
func Serve(stream io.ReadWriteCloser) error { return ServeWith(stream, renew) }

// ServeWith is Serve for a process whose kernel is not its own: renew, which
// runs before anything else, takes the place of reseeding it and setting its clock.
func ServeWith(stream io.ReadWriteCloser, renew func(entropy []byte, now time.Time) error) error {
	r := &relay{renew: renew, host: make(hostFiles, maxFileStreams), created: make(chan struct{})}
	return wire.Guest(stream, r.handle)
}

// relay stands between the host and the namespaces back end.
type relay struct {
	renew     func([]byte, time.Time) error
	host      hostFiles
	created   chan struct{} // closed once box is set
	box       sandbox.Sandbox
	listeners sync.Map // by port
}

func (r *relay) handle(stream *wire.Stream) {
	request, err := wire.Receive[wire.Request](stream, wire.FromHost)
	if err == nil && request.Op == wire.Files {
		r.host <- stream
		return
	}
	if err == nil && request.Op == wire.Accept {
		r.accept(stream, request.Port)
		return
	}
	defer stream.Close()
	var reply wire.Reply
	if err == nil {
		reply, err = r.perform(stream, request)
	}
	if limit, ok := errors.AsType[*sandbox.LimitError](err); ok {
		reply = wire.Reply{Limit: limit.Resource, Error: limit.Limit}
	} else if err != nil {
		const longest = 4 << 10
		reply = wire.Reply{Error: err.Error()[:min(len(err.Error()), longest)]}
	}
	_ = wire.Send(stream, reply) // the host is gone, and the machine with it
}

func (r *relay) perform(stream *wire.Stream, request wire.Request) (wire.Reply, error) {
	if request.Op == wire.Create {
		return wire.Reply{}, r.create(request.Claim)
	}
	<-r.created
	switch request.Op {
	case wire.Execute:
		return r.execute(stream, request)
	case wire.CopyIn:
		return wire.Reply{}, r.box.CopyIn(request.Name, stream)
	case wire.Listen:
		return r.listen()
	case wire.CopyOut:
		set, err := r.box.CopyOut()
		if err != nil {
			return wire.Reply{}, err
		}
		return wire.Reply{}, sendChanges(stream, set.Changes)
	case wire.CopyOutCache:
		changes, err := r.box.CopyOutCache()
		if err != nil {
			return wire.Reply{}, err
		}
		return wire.Reply{}, sendChanges(stream, changes)
	case wire.LeftInHome:
		return wire.Reply{Names: r.box.LeftInHome()}, nil
	default:
		return wire.Reply{}, fmt.Errorf("no request has the number %d", request.Op)
	}
}

func (r *relay) create(claim wire.Claim) error {
	if err := r.renew(claim.Entropy, claim.Now.Time()); err != nil {
		return err
	}
	spec, err := enterRoot(claim, r.host)
	if err != nil {
		return fmt.Errorf("mount the shared folders: %w", err)
	}
	if err := become(claim.Owner); err != nil {
		return fmt.Errorf("become user %d: %w", claim.Owner.UID, err)
	}
	if r.box, err = namespaces.NewWithoutSpare("").Create(context.Background(), spec); err != nil {
		return err
	}
	close(r.created)
	return nil
}

func become(owner wire.Owner) error {
	unix.Umask(owner.Umask)
	if os.Getuid() != owner.UID || os.Getgid() != owner.GID {
		if err := errors.Join(syscall.Setgroups(owner.Groups), syscall.Setgid(owner.GID), syscall.Setuid(owner.UID)); err != nil {
			return err
		}
	}
	// Changing user clears this flag, and without it no child's ids can be mapped.
	return errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0), os.Setenv("HOME", owner.Home))
}
