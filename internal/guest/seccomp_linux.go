package guest

import (
	"golang.org/x/sys/unix"

	"albert/internal/sandbox/seccomp"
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
	allow, refuse, unknown := seccomp.Allow(), seccomp.Fail(unix.EPERM), seccomp.Fail(unix.ENOSYS)
	// Other families, such as vsock, reach past a network namespace.
	sockets := seccomp.FirstArgument().
		WhenAny([]uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}, allow).
		Otherwise(seccomp.Fail(unix.EAFNOSUPPORT))
	return seccomp.Call().
		When(unix.BPF_JGT, newestCall, unknown).
		WhenAny(exempt, allow).
		WhenAny([]uint32{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR}, sockets).
		When(unix.BPF_JEQ, unix.SYS_CLONE, seccomp.FirstArgument().When(unix.BPF_JSET, newNamespaces, refuse).Otherwise(allow)).
		WhenAny(forbidden[:], refuse).
		WhenAny(missing[:], unknown).
		Otherwise(allow).
		ConfineThread()
}
