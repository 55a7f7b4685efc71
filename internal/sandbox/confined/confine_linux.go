package confined

import (
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox/seccomp"
)

// prepareChild keeps descriptors that this process inherited from reaching the
// child, and names the running binary, even if an upgrade has replaced its file.
func prepareChild() (binary string, err error) {
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return "", fmt.Errorf("confinement needs Linux 5.11 or later: %w", err)
	}
	return "/proc/self/exe", nil
}

// confine leaves this process its memory, its clock and its three pipes. That
// holds even if its input takes it over.
func confine(memoryMB, cpuSeconds int, listens bool) error {
	const runtimeHeadroom = 1 << 30
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var pages int
	if _, err := fmt.Sscan(string(statm), &pages); err != nil {
		return err
	}
	for resource, limit := range map[int]int{
		unix.RLIMIT_AS:   pages*os.Getpagesize() + memoryMB<<20 + runtimeHeadroom,
		unix.RLIMIT_CPU:  cpuSeconds,
		unix.RLIMIT_CORE: 0,
	} {
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: uint64(limit), Max: uint64(limit)}); err != nil {
			return fmt.Errorf("set a resource limit: %w", err)
		}
	}
	if err := policy(listens).ConfineProcess(); err != nil {
		return fmt.Errorf("filter system calls: %w", err)
	}
	return nil
}

// limitMemory has nothing to do, since confine has the kernel do it.
func limitMemory(*os.Process, int) (stop func()) { return func() {} }

// policy allows what the Go runtime needs to compute, and a listener to take connections.
func policy(listens bool) seccomp.Filter {
	allow, refuse := seccomp.Allow(), seccomp.Fail(unix.EPERM)
	calls := []uint32{
		unix.SYS_READ, unix.SYS_WRITE, unix.SYS_EXIT, unix.SYS_EXIT_GROUP,
		unix.SYS_BRK, unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_MADVISE,
		unix.SYS_FUTEX, unix.SYS_SCHED_YIELD, unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_RESTART_SYSCALL,
		unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_PWAIT, unix.SYS_EVENTFD2,
		unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK,
		unix.SYS_GETPID, unix.SYS_GETTID, unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ,
		unix.SYS_CLOCK_GETTIME, unix.SYS_GETTIMEOFDAY, unix.SYS_GETRANDOM,
	}
	if listens {
		calls = append(calls, unix.SYS_ACCEPT4, unix.SYS_GETSOCKNAME, unix.SYS_SHUTDOWN, unix.SYS_CLOSE)
	}
	return seccomp.Call().
		WhenAny(calls, allow).
		// A filter cannot read clone3's flags. On this answer libc uses clone.
		When(unix.BPF_JEQ, unix.SYS_CLONE3, seccomp.Fail(unix.ENOSYS)).
		When(unix.BPF_JEQ, unix.SYS_CLONE, seccomp.FirstArgument().When(unix.BPF_JSET, unix.CLONE_THREAD, allow).Otherwise(refuse)).
		Otherwise(refuse)
}
