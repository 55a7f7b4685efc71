package confined

import (
	"fmt"
	"math"
	"os"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"golang.org/x/sys/unix"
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
func confine(memoryMB, cpuSeconds int, calls ...string) error {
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
	return seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: policy(calls...)})
}

// limitMemory has nothing to do, since confine has the kernel do it.
func limitMemory(*os.Process, int) (stop func()) { return func() {} }

// policy allows what the Go runtime needs to compute, and the given calls.
func policy(calls ...string) seccomp.Policy {
	return seccomp.Policy{
		DefaultAction: seccomp.ActionErrno,
		Syscalls: []seccomp.SyscallGroup{{
			// A filter cannot read clone3's flags. On this answer libc uses clone.
			Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS),
			Names:  []string{"clone3"},
		}, {
			Action: seccomp.ActionAllow,
			Names: append([]string{
				"read", "write", "exit", "exit_group",
				"brk", "mmap", "munmap", "mprotect", "madvise",
				"futex", "sched_yield", "nanosleep", "clock_nanosleep", "restart_syscall",
				"epoll_create1", "epoll_ctl", "epoll_pwait", "eventfd2",
				"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack",
				"getpid", "gettid", "set_robust_list", "rseq",
				"clock_gettime", "gettimeofday", "getrandom",
			}, calls...),
			NamesWithCondtions: []seccomp.NameWithConditions{
				{Name: "clone", Conditions: seccomp.ArgumentConditions{{Argument: 0, Operation: seccomp.BitsSet, Value: unix.CLONE_THREAD}}},
			},
		}},
	}
}
