package guest

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// launcher is the thread from which commands are forked. Capabilities, seccomp
// and Landlock belong to a thread, so commands inherit its confinement while
// the guest's other threads can still mount.
type launcher struct {
	confined chan error
	writable chan []string // the folders that commands may write to, once they are mounted
	jobs     chan job
}

type job struct {
	Request
	streams []int
	gVisor  *gVisor // nil if commands run on the host's kernel
}

func startLauncher(conn *Conn) *launcher {
	l := &launcher{confined: make(chan error, 1), writable: make(chan []string, 1), jobs: make(chan job)}
	go func() {
		runtime.LockOSThread() // for good: nothing else may run on this thread
		l.confined <- steps(step{"drop capabilities", dropCapabilities}, step{"filter system calls", filterSyscalls})
		fenceErr := fenceWrites(<-l.writable)
		for next := range l.jobs {
			var reply Reply
			var sockets []int
			err := fenceErr
			switch {
			case err != nil:
			case next.Listen:
				sockets, reply.Port, err = listen()
				if next.gVisor != nil {
					next.gVisor.networked = true
				}
			case next.Terminal:
				sockets, err = openTerminal()
			case next.gVisor != nil:
				reply = next.gVisor.run(next)
			default:
				reply.Code, err = next.run()
			}
			if err != nil {
				reply.Error = err.Error()
			}
			if conn.Send(reply, sockets...) != nil {
				os.Exit(1)
			}
			closeAll(sockets...)
		}
	}()
	return l
}

// run returns once the command and everything that it left behind are gone.
func (j job) run() (code int, err error) {
	command, err := syscall.ForkExec(j.Run.Argv[0], j.Run.Argv, &syscall.ProcAttr{
		Env:   j.Run.Env,
		Files: []uintptr{uintptr(j.streams[0]), uintptr(j.streams[1]), uintptr(j.streams[2])},
		Sys:   &syscall.SysProcAttr{Setpgid: !j.Run.Terminal, Setsid: j.Run.Terminal, Setctty: j.Run.Terminal},
	})
	closeAll(j.streams...)
	if errors.Is(err, syscall.ENOENT) && unix.Access(j.Run.Argv[0], unix.F_OK) == nil {
		return 0, fmt.Errorf("start %q: the interpreter or loader that it names is not in the sandbox; declare its folder under toolchains in config.toml", j.Run.Argv[0])
	}
	if err != nil {
		return 0, fmt.Errorf("start %q: %w", j.Run.Argv[0], err)
	}
	return reap(command)
}

// reap waits for a child, then ends every other process of the sandbox.
func reap(command int) (code int, err error) {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WALL, nil)
		switch {
		case errors.Is(err, unix.ECHILD):
			return code, nil
		case err != nil && !errors.Is(err, unix.EINTR):
			return 0, err
		case pid == command:
			code = exitCode(status)
			command = 0                     // the number may be given out again
			_ = unix.Kill(-1, unix.SIGKILL) // all others in this PID namespace; fails if there are none
		}
	}
}

func exitCode(status unix.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// dropCapabilities leaves this thread none, and no way to gain any: not by
// being root, nor by running a setuid program.
func dropCapabilities() error {
	const noRoot, noRootLocked = 1 << 0, 1 << 1
	if err := unix.Prctl(unix.PR_SET_SECUREBITS, noRoot|noRootLocked, 0, 0, 0); err != nil {
		return err
	}
	if err := emptyBoundingSet(); err != nil {
		return err
	}
	return giveUpCapabilities()
}

func emptyBoundingSet() error {
	for capability := uintptr(0); ; capability++ {
		err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		if errors.Is(err, unix.EINVAL) {
			return nil // past this kernel's last capability
		}
		if err != nil {
			return err
		}
	}
}

func giveUpCapabilities() error {
	var none [2]unix.CapUserData // emptying these sets empties the ambient one too
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return err
	}
	return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
}
