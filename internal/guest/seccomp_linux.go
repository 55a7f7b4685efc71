package guest

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// forbidden calls fail with EPERM.
var forbidden = [...]uint32{
	// Namespaces and mounts.
	unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT,
	unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR, unix.SYS_MOVE_MOUNT, unix.SYS_MOUNT_SETATTR,
	unix.SYS_FSOPEN, unix.SYS_FSCONFIG, unix.SYS_FSMOUNT, unix.SYS_FSPICK, unix.SYS_OPEN_BY_HANDLE_AT,
	// The owner's keyrings, which no namespace hides.
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
	// Other processes' memory and descriptors.
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
	// Parts of the kernel that ordinary work does not need.
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG, unix.SYS_FANOTIFY_INIT,
	unix.SYS_KEXEC_LOAD, unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE, unix.SYS_DELETE_MODULE,
	unix.SYS_QUOTACTL, unix.SYS_QUOTACTL_FD,
}

// missing calls fail with ENOSYS, so that programs use the older way.
var missing = [...]uint32{
	// A filter cannot see what these are asked to do.
	unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
	// These hold memory that neither the memory limit nor the disk limit would count.
	unix.SYS_MEMFD_CREATE, memfdSecret, unix.SYS_SHMGET, unix.SYS_MSGGET, unix.SYS_SEMGET,
}

const (
	memfdSecret = 447
	// newestCall is the last one that was weighed for the lists above. Higher
	// numbers, which include the whole x32 ABI, are missing too.
	newestCall = 469

	newNamespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
		unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP

	// Offsets in struct seccomp_data, on a little-endian machine.
	numberField, archField, firstArgument = 0, 4, 16

	allow    = unix.SECCOMP_RET_ALLOW
	refuse   = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	unknown  = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	noFamily = unix.SECCOMP_RET_ERRNO | uint32(unix.EAFNOSUPPORT)
)

// neededByRunsc are the calls with which runsc builds its own sandbox.
var neededByRunsc = [...]uint32{
	unix.SYS_CLONE, unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT,
	unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT, unix.SYS_MOUNT_SETATTR, unix.SYS_FSOPEN, unix.SYS_FSCONFIG, unix.SYS_FSMOUNT,
	unix.SYS_PTRACE, unix.SYS_MEMFD_CREATE,
}

// filterSyscalls confines this thread and all that it starts.
func filterSyscalls() error { return filterAllBut(nil) }

func filterAllBut(exempt []uint32) error {
	var arch uint32
	switch runtime.GOARCH {
	case "amd64":
		arch = unix.AUDIT_ARCH_X86_64
	case "arm64":
		arch = unix.AUDIT_ARCH_AARCH64
	default:
		return fmt.Errorf("no filter for %s processors", runtime.GOARCH)
	}
	code := syscallFilter(arch, exempt)
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

func syscallFilter(arch uint32, exempt []uint32) filter {
	// Other families, such as vsock, reach past a network namespace.
	sockets := load(firstArgument)
	for _, family := range []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK} {
		sockets = sockets.when(unix.BPF_JEQ, family, verdict(allow))
	}
	sockets = sockets.then(verdict(noFamily))

	native := load(numberField).when(unix.BPF_JGT, newestCall, verdict(unknown))
	for _, call := range exempt {
		native = native.when(unix.BPF_JEQ, call, verdict(allow))
	}
	native = native.
		when(unix.BPF_JEQ, unix.SYS_SOCKET, sockets).
		when(unix.BPF_JEQ, unix.SYS_SOCKETPAIR, sockets).
		when(unix.BPF_JEQ, unix.SYS_CLONE,
			load(firstArgument).when(unix.BPF_JSET, newNamespaces, verdict(refuse)).then(verdict(allow)))
	for _, call := range forbidden {
		native = native.when(unix.BPF_JEQ, call, verdict(refuse))
	}
	for _, call := range missing {
		native = native.when(unix.BPF_JEQ, call, verdict(unknown))
	}
	return load(archField).when(unix.BPF_JEQ, arch, native.then(verdict(allow))).then(verdict(unix.SECCOMP_RET_KILL_PROCESS))
}

// filter is a classic BPF program.
type filter []unix.SockFilter

func load(offset uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func verdict(action uint32) filter { return filter{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func (f filter) then(next filter) filter { return append(f, next...) }

// when runs body if the loaded value passes the test. The body must end in a
// verdict, and be shorter than the 256 instructions that a jump can skip.
func (f filter) when(test uint16, value uint32, body filter) filter {
	return append(f, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(body))}).then(body)
}
