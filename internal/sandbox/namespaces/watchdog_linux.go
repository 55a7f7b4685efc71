package namespaces

import (
	"bytes"
	"fmt"
	"io/fs"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/guest"
)

// watch ends the sandbox when it passes a limit, until stop is called. An
// unprivileged user has no cgroup to set limits on, so the host measures the
// sandbox through its /proc, where no command can interfere.
func (b *box) watch() (stop func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(guest.WatchInterval):
				if err := b.checkLimits(); err != nil {
					b.end(err)
				}
			}
		}
	}()
	return func() { close(done) }
}

func (b *box) checkLimits() error {
	if err := b.checkDisk(); err != nil {
		return err
	}
	limits, proc := b.base.Limits, b.proc.FS()
	entries, err := fs.ReadDir(proc, ".")
	if err != nil {
		return fmt.Errorf("measure the sandbox: %w", err)
	}
	if b.base.Runsc != "" {
		return b.checkGVisorMemory(entries)
	}
	tasks, resident := 0, map[string]int{}
	for _, entry := range entries {
		if pid, _ := strconv.Atoi(entry.Name()); pid <= 1 {
			continue
		}
		dir, status := liveTask(proc, entry.Name())
		if tasks += sum(status, "Threads"); tasks > limits.Processes {
			return limits.ProcessesPassed()
		}
		resident[dir] = sum(status, "RssAnon", "RssShmem", "VmSwap", "VmPTE")
	}
	if exceeds(proc, resident, limits.MemoryMB<<10) {
		return limits.MemoryPassed()
	}
	return nil
}

// liveTask finds a thread that can speak for a process: its first one may have exited.
func liveTask(proc fs.FS, pid string) (dir string, status []byte) {
	hasMemory := func(status []byte) bool { return bytes.Contains(status, []byte("\nRssAnon:")) }
	status, _ = fs.ReadFile(proc, pid+"/status") // a process that is gone uses nothing
	if hasMemory(status) {
		return pid, status
	}
	threads, _ := fs.ReadDir(proc, pid+"/task")
	for _, thread := range threads {
		dir = pid + "/task/" + thread.Name()
		if other, _ := fs.ReadFile(proc, dir+"/status"); hasMemory(other) {
			return dir, other
		}
	}
	return pid, status
}

// exceeds adds up kilobytes. The quick figures count a page once for each
// process that shares it, so the slow, exact ones have the last word.
func exceeds(proc fs.FS, resident map[string]int, limit int) bool {
	total := 0
	for _, size := range resident {
		total += size
	}
	for dir, size := range resident {
		if total <= limit {
			break
		}
		status, _ := fs.ReadFile(proc, dir+"/status")
		if shares, err := fs.ReadFile(proc, dir+"/smaps_rollup"); err == nil || sum(status, "RssAnon") == 0 {
			total += sum(shares, "Pss_Anon", "Pss_Shmem", "SwapPss") + sum(status, "VmPTE") - size
		}
	}
	return total > limit
}

// sum adds the numbers on the "Name: 123 kB" lines of a file in /proc.
func sum(file []byte, names ...string) (total int) {
	for _, name := range names {
		_, rest, _ := bytes.Cut(file, []byte("\n"+name+":"))
		for field := range bytes.FieldsSeq(rest) {
			number, _ := strconv.Atoi(string(field))
			total += number
			break
		}
	}
	return total
}

func (b *box) checkDisk() error {
	dir, err := b.scratch.Open(".")
	if err != nil {
		return fmt.Errorf("measure the sandbox: %w", err)
	}
	defer dir.Close()
	var room unix.Statfs_t
	if err := unix.Fstatfs(int(dir.Fd()), &room); err != nil {
		return fmt.Errorf("measure the sandbox: %w", err)
	}
	if room.Bavail == 0 || room.Ffree == 0 {
		return b.base.Limits.DiskPassed()
	}
	return nil
}
