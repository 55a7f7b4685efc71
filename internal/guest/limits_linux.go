package guest

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox"
)

// setLimits has the kernel hold back a fork bomb until the host's watchdog,
// which trips earlier and names the limit, has ended it.
func setLimits(limits sandbox.Limits) error {
	const ownThreads, reservedPIDs, mostPIDs = 16, 300, 1 << 22
	ceiling := 2*min(limits.Processes, mostPIDs/4) + ownThreads

	var tasks unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NPROC, &tasks); err != nil {
		return err
	}
	tasks.Max = min(tasks.Max, uint64(ceiling))
	tasks.Cur = tasks.Max
	if err := unix.Setrlimit(unix.RLIMIT_NPROC, &tasks); err != nil {
		return err
	}
	// Root is exempt from that. Before Linux 6.14, pid_max was the whole machine's.
	if os.Getuid() == 0 && kernelAtLeast(6, 14) {
		if err := os.WriteFile("/proc/sys/kernel/pid_max", []byte(strconv.Itoa(reservedPIDs+ceiling)), 0); err != nil {
			return err
		}
	}
	// A limit of one byte also stops dumps that are piped to a program on the host.
	if err := unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: 1, Max: 1}); err != nil && !os.IsPermission(err) {
		return err
	}
	// When the machine runs out of memory, the sandbox goes first.
	return os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
}

func kernelAtLeast(wantMajor, wantMinor int) bool {
	var name unix.Utsname
	var major, minor int
	if unix.Uname(&name) != nil {
		return false
	}
	if _, err := fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor); err != nil {
		return false
	}
	return major > wantMajor || major == wantMajor && minor >= wantMinor
}
