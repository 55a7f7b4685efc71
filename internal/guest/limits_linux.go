package guest

import (
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// WatchInterval is how often a running command is measured against its limits.
const WatchInterval = 40 * time.Millisecond

const reservedPIDs, mostPIDs = 300, 1 << 22

// taskCeiling is where the kernel holds back a fork bomb until the watchdog,
// which trips earlier and names the limit, has ended it.
func taskCeiling(processes int) int {
	const ownThreads = 16
	return 2*min(processes, mostPIDs/4) + ownThreads
}

func limitTasks(ceiling int) error {
	var tasks unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NPROC, &tasks); err != nil {
		return err
	}
	tasks.Max = min(tasks.Max, uint64(ceiling))
	tasks.Cur = tasks.Max
	return unix.Setrlimit(unix.RLIMIT_NPROC, &tasks)
}

func setLimits(processes int) error {
	ceiling := taskCeiling(processes)
	if err := limitTasks(ceiling); err != nil {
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
