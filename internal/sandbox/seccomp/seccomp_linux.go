package seccomp

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data, on a little-endian machine.
const numberField, archField, firstArgumentField = 0, 4, 16

// Filter is a classic BPF program.
type Filter []unix.SockFilter

// Call loads the number of the system call.
func Call() Filter { return load(numberField) }

// FirstArgument loads the lower half of the call's first argument.
func FirstArgument() Filter { return load(firstArgumentField) }

// Allow lets the call run.
func Allow() Filter { return verdict(unix.SECCOMP_RET_ALLOW) }

// Fail answers the call with an error.
func Fail(errno unix.Errno) Filter { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

func load(offset uint32) Filter {
	return Filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func verdict(action uint32) Filter { return Filter{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

// Otherwise takes what no test before it has decided.
func (f Filter) Otherwise(next Filter) Filter { return append(f, next...) }

// When runs body if the loaded value passes the test. The body must end in a
// verdict, and be shorter than the 256 instructions that a jump can skip.
func (f Filter) When(test uint16, value uint32, body Filter) Filter {
	return append(f, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(body))}).Otherwise(body)
}

// WhenAny runs body if the loaded value is one of those.
func (f Filter) WhenAny(values []uint32, body Filter) Filter {
	for _, value := range values {
		f = f.When(unix.BPF_JEQ, value, body)
	}
	return f
}

// ConfineThread binds the calling thread and all that it starts. The thread
// must be locked, and have no_new_privs or CAP_SYS_ADMIN.
func (f Filter) ConfineThread() error { return f.install(0) }

// ConfineProcess binds every thread, and gives each no_new_privs.
func (f Filter) ConfineProcess() error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return f.install(unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH)
}

// install adds that a call by another processor's numbers kills the process.
func (f Filter) install(flags uintptr) error {
	var arch uint32
	switch runtime.GOARCH {
	case "amd64":
		arch = unix.AUDIT_ARCH_X86_64
	case "arm64":
		arch = unix.AUDIT_ARCH_AARCH64
	default:
		return fmt.Errorf("no filter for %s processors", runtime.GOARCH)
	}
	code := load(archField).When(unix.BPF_JEQ, arch, f).Otherwise(verdict(unix.SECCOMP_RET_KILL_PROCESS))
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
