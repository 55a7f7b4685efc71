package namespaces

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"albert/internal/guest"
)

var errGuestDied = errors.New("the sandbox's first process was killed")

// process is one guest, from before its start until all that it held is freed.
type process struct {
	base base
	// life ends, with the reason, when the guest is to be killed or has died.
	life context.Context
	end  context.CancelCauseFunc
	// prepared is closed once the fields below are set; gone, once no process is left.
	prepared, gone chan struct{}

	conn          *guest.Conn
	scratch, proc *os.Root
}

func newProcess(parent context.Context, base base) *process {
	p := &process{base: base, prepared: make(chan struct{}), gone: make(chan struct{})}
	p.life, p.end = context.WithCancelCause(parent)
	return p
}

// live starts the guest and cleans up after it, off the caller's path.
func (p *process) live() {
	defer close(p.gone)
	child, err := p.spawn()
	if err != nil {
		p.end(fmt.Errorf("create namespaces: %w", err))
		return
	}
	context.AfterFunc(p.life, func() { _ = child.Kill() })
	if err := p.prepare(); err != nil {
		p.end(err)
	} else {
		close(p.prepared)
	}
	_, _ = child.Wait() // the first process of a PID namespace is the last to go
	p.end(errGuestDied)
	for _, root := range []*os.Root{p.scratch, p.proc} {
		if root != nil {
			_ = root.Close()
		}
	}
	_ = p.conn.Close()
}

func (p *process) spawn() (*os.Process, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "host connection")
	defer theirs.Close()
	if p.conn, err = guest.NewConn(pair[0]); err != nil {
		return nil, err
	}
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, errors.Join(err, p.conn.Close())
	}
	defer null.Close()
	child, err := os.StartProcess("/proc/self/exe", []string{guest.Name}, &os.ProcAttr{
		Dir:   "/",
		Env:   []string{"GOMAXPROCS=2"},
		Files: []*os.File{null, null, null, theirs},
		Sys: &syscall.SysProcAttr{
			Setsid: true,
			// Left to map the ids, Go would copy this process's page tables, and each page
			// written afterwards would fault. So this is a vfork, and the guest maps them.
			Cloneflags: unix.CLONE_VFORK | unix.CLONE_VM | unix.CLONE_NEWUSER | unix.CLONE_NEWNS |
				unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP,
			AmbientCaps: capabilities(),
		},
	})
	if err != nil {
		return nil, errors.Join(err, p.conn.Close())
	}
	return child, nil
}

// capabilities count only inside the new namespaces: for set-up, and for the overlays' own work.
func capabilities() []uintptr {
	needed := []uintptr{
		unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP,
		unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN, unix.CAP_FSETID,
	}
	if os.Getuid() == 0 {
		return append(needed, unix.CAP_SETFCAP) // the kernel asks for it to map root's id
	}
	return needed
}

func (p *process) prepare() error {
	var reply guest.Reply
	if err := p.conn.Send(guest.Request{Prepare: &p.base.Prepare}); err != nil {
		return fmt.Errorf("reach the guest: %w", err)
	}
	folders, err := p.conn.Receive(&reply)
	defer closeAll(folders...)
	switch {
	case err != nil:
		return fmt.Errorf("hear from the guest: %w", err)
	case len(folders) != 2:
		return errors.New(reply.Error)
	}
	if p.scratch, err = reopen(folders[0]); err != nil {
		return err
	}
	p.proc, err = reopen(folders[1])
	return err
}

// answer is a reply with the descriptors that came with it.
type answer struct {
	guest.Reply
	descriptors []int
}

// ask sends a request, gives up the descriptors, and waits for the answer.
func (p *process) ask(request guest.Request, descriptors ...int) (reply answer, err error) {
	err = p.conn.Send(request, descriptors...)
	closeAll(descriptors...)
	if err == nil {
		reply.descriptors, err = p.conn.Receive(&reply.Reply)
	}
	if err != nil {
		p.end(errGuestDied) // an earlier reason stays
		<-p.gone
		return reply, context.Cause(p.life)
	}
	if reply.Error != "" {
		return reply, errors.New("sandbox: " + reply.Error)
	}
	return reply, nil
}

func reopen(fd int) (*os.Root, error) { return os.OpenRoot("/proc/self/fd/" + strconv.Itoa(fd)) }

func closeAll(descriptors ...int) {
	for _, fd := range descriptors {
		_ = unix.Close(fd)
	}
}
