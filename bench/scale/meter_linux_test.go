package scale

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// once times work that cannot be done twice.
func (r *rig) once(row string, work func()) { r.results.add(row, r.measure(work).String()) }

// often times work several times, and keeps the run in the middle.
func (r *rig) often(row string, work func()) {
	costs := make([]cost, *repeats)
	for i := range costs {
		costs[i] = r.measure(work)
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.elapsed, b.elapsed) })
	r.results.add(row, costs[len(costs)/2].String())
}

// measure counts the server, its sandboxes and the commands that work runs.
func (r *rig) measure(work func()) cost {
	r.commands = cost{}
	var before time.Duration
	if pid := r.serverPID(); pid != 0 {
		before = cpuTime(pid)
		r.must(os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0)) // resets the peak
	}
	began := time.Now()
	work()
	c := cost{elapsed: time.Since(began), cpu: r.commands.cpu, memory: r.commands.memory}
	if pid := r.serverPID(); pid != 0 {
		c.cpu, c.memory = c.cpu+cpuTime(pid)-before, max(c.memory, peakMemory(pid))
	}
	return c
}

// cpuTime includes the children that have ended, which the kernel counts in ticks of 10 ms.
func cpuTime(pid int) time.Duration {
	const scheduledTime = 2
	var own unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|scheduledTime), &own)
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var user, system time.Duration
	if fields := strings.Fields(string(stat)); len(fields) > 16 {
		_, _ = fmt.Sscan(fields[15]+" "+fields[16], &user, &system)
	}
	return time.Duration(own.Nano()) + (user+system)*10*time.Millisecond
}

// peakMemory is 0 for a process that has ended. Its rusage is no help then,
// since that starts from the peak of the benchmark's own process.
func peakMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kB int64
	_, _ = fmt.Sscan(rest, &kB)
	return kB << 10
}
