package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"albert/api"
	. "albert/internal/alberttest"
)

// effect is a system call that changes a file or sends something.
type effect struct {
	name string
	// on is the file or socket, for a call that is given a descriptor.
	on string
}

var effects = map[uint64]string{
	unix.SYS_WRITE: "write", unix.SYS_PWRITE64: "write", unix.SYS_FTRUNCATE: "truncate", unix.SYS_CONNECT: "connect",
	unix.SYS_FSYNC: "sync", unix.SYS_FDATASYNC: "sync", unix.SYS_SYNCFS: "sync",
	unix.SYS_RENAMEAT: "rename", unix.SYS_RENAMEAT2: "rename", unix.SYS_UNLINKAT: "unlink", unix.SYS_MKDIRAT: "mkdir",
	unix.SYS_FCHMOD: "chmod", unix.SYS_FCHMODAT: "chmod",
}

// traced is an `albert serve` that stops before each effect, so that a kill
// lands at a chosen one however busy the machine is.
type traced struct {
	pid   int
	ended chan struct{}

	mu sync.Mutex
	// fatal sees each effect, and says whether to kill the process instead.
	fatal func(effect) bool
}

// trace returns once the orchestrator answers, or fatal has killed it.
func trace(a *Albert, fatal func(effect) bool) *traced {
	a.T.Helper()
	log, err := os.Create(filepath.Join(a.User, "serve.log"))
	Must(a.T, err)
	defer log.Close()
	serve := a.Command(a.T.Context(), "albert", "serve")
	serve.Stderr, serve.SysProcAttr.Ptrace = log, true
	p, started := &traced{ended: make(chan struct{}), fatal: fatal}, make(chan error)
	go func() {
		runtime.LockOSThread() // only the thread that started it may trace it
		defer runtime.UnlockOSThread()
		defer close(p.ended)
		err := serve.Start()
		if err == nil {
			p.pid = serve.Process.Pid
		}
		if started <- err; err == nil {
			p.follow()
			_ = serve.Process.Release()
		}
	}()
	Must(a.T, <-started)
	a.T.Cleanup(p.kill)
	a.Until("it is ready or dead", func() bool {
		_, err := try(a, api.GetStatus, api.None{})
		return err == nil || p.dead()
	})
	if p.dead() && fatal == nil {
		a.T.Fatalf("it does not start: %s", a.Read(log.Name()))
	}
	return p
}

func (p *traced) watch(fatal func(effect) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fatal = fatal
	// Threads run freely until now. This stop has each go on under watch.
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", p.pid))
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		_ = unix.Tgkill(p.pid, id, unix.SIGSTOP) // it may have ended
	}
}

func (p *traced) dead() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *traced) kill() {
	if !p.dead() {
		_ = unix.Kill(p.pid, unix.SIGKILL)
	}
	<-p.ended
}

// follow serves the stops of every thread until the process has ended. A request
// fails only for a thread that has just been killed.
func (p *traced) follow() {
	const systemCall = unix.SIGTRAP | 0x80
	for {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-p.pid, &status, unix.WALL, nil)
		switch {
		case err == unix.EINTR:
			continue
		case err != nil, thread == p.pid && !status.Stopped():
			return
		case !status.Stopped():
			continue
		}
		var passOn syscall.Signal
		switch signal := status.StopSignal(); signal {
		case unix.SIGTRAP, unix.SIGSTOP: // the start, a new thread, or watch
			_ = unix.PtraceSetOptions(thread, unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_EXITKILL)
		case systemCall:
			p.inspect(thread)
		default:
			passOn = signal
		}
		p.resume(thread, passOn)
	}
}

func (p *traced) resume(thread int, signal syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fatal == nil {
		_ = unix.PtraceCont(thread, int(signal))
	} else {
		_ = unix.PtraceSyscall(thread, int(signal))
	}
}

func (p *traced) inspect(thread int) {
	var call struct {
		op         uint8
		_          [23]byte
		number     uint64
		descriptor uint64
	}
	_, _, _ = unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	if call.op != unix.PTRACE_SYSCALL_INFO_ENTRY || effects[call.number] == "" {
		return
	}
	on, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", p.pid, call.descriptor))
	p.mu.Lock()
	defer p.mu.Unlock()
	// The runtime wakes itself through an anonymous file.
	if p.fatal != nil && !strings.HasPrefix(on, "anon_inode:") && p.fatal(effect{effects[call.number], on}) {
		_ = unix.Kill(p.pid, unix.SIGKILL)
		p.fatal = nil
	}
}
