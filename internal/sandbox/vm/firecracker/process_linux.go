package firecracker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"albert/internal/guest/vmguest"
	"albert/internal/home"
	"albert/internal/sandbox/vm/vmm"
)

// process is one running Firecracker.
type process struct {
	*vmm.Process
	folder folder
	api    api
}

// run has furnish fill a new folder, starts Firecracker in it, and has drive use
// its API, which is then closed for good. After a failure nothing is left.
func (l launcher) run(ctx context.Context, furnish func(folder) error, drive func(*process) error) (_ *process, err error) {
	p := &process{}
	p.Process, err = l.store.Launch(func(dir string) (cmd *exec.Cmd, err error) {
		cmd, p.folder = l.command(dir)
		if err := os.MkdirAll(p.folder.dir, 0o700); err != nil {
			return nil, err
		}
		return cmd, furnish(p.folder)
	})
	if err != nil {
		return nil, err
	}
	if p.api.conn, err = p.dialAPI(ctx); err == nil {
		defer p.api.conn.Close()
		if err = os.Remove(p.folder.path(apiSocket)); err == nil {
			err = drive(p)
		}
	}
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, p.Fail(err)
	}
	return p, nil
}

// dialAPI waits until Firecracker listens, which it gives no other sign of.
func (p *process) dialAPI(ctx context.Context) (net.Conn, error) {
	for pause := 200 * time.Microsecond; ; pause += pause / 8 {
		conn, err := home.Dial(ctx, p.folder.path(apiSocket))
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ECONNREFUSED) {
			return conn, err
		}
		select {
		case <-time.After(pause):
		case <-p.Gone():
			return nil, errors.New("the firecracker program ended as it started")
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// connect opens the stream to the guest, which has listened since before its snapshot.
func (p *process) connect(ctx context.Context) (net.Conn, error) {
	conn, err := home.Dial(ctx, p.folder.path(vsockSocket))
	if err != nil {
		return nil, err
	}
	spare := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err = greet(conn)
	if !spare() {
		err = context.Cause(ctx)
	}
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("connect to the guest: %w", err)
	}
	return conn, nil
}

// greet asks Firecracker for the guest's port. It reads the answer a byte at a
// time, because what follows is the guest's.
func greet(conn io.ReadWriter) error {
	const longest = len("OK 4294967295\n")
	if _, err := fmt.Fprintf(conn, "CONNECT %d\n", vmguest.VsockPort); err != nil {
		return err
	}
	answer := ""
	for next := make([]byte, 1); len(answer) < longest; {
		if _, err := io.ReadFull(conn, next); err != nil {
			return err
		}
		if answer += string(next); strings.HasPrefix(answer, "OK ") && next[0] == '\n' {
			return nil
		}
	}
	return fmt.Errorf("the answer starts with %q", answer)
}

// machine is the stream to a guest, and the process behind it.
type machine struct {
	net.Conn
	process *process
}

func (m *machine) Close() error {
	_ = m.Conn.Close() // fails only the second time
	return m.process.Close()
}
