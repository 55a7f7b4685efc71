package namespaces

import (
	"context"
	"errors"
	"io/fs"
	"strconv"

	"golang.org/x/sys/unix"

	"albert/internal/guest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/mountinfo"
)

// NewWithGVisor is New for package gvisor: the same sandbox, whose guest starts
// each command under the runsc at the real path that findRunsc returns.
func NewWithGVisor(albertHome string, findRunsc func() (string, error)) sandbox.Backend {
	b := newBackend(albertHome)
	b.findRunsc = findRunsc
	return b
}

type gVisorBox struct{ *box }

func (b gVisorBox) Execute(ctx context.Context, command sandbox.Command) (sandbox.Exit, error) {
	if command.Terminal != nil {
		return sandbox.Exit{}, errors.New("the gVisor back end has no terminal; use the namespaces back end for this")
	}
	return b.box.Execute(ctx, command)
}

// HostMounts implements sandbox.Nested.
func (b gVisorBox) HostMounts() ([]mountinfo.Mount, error) {
	table, err := b.proc.ReadFile("1/mountinfo")
	if err != nil {
		return nil, err
	}
	return guest.TreeMounts(table)
}

// gVisorAllowanceKB is what runsc's processes may use before it counts against the command.
const gVisorAllowanceKB = 96 << 10

// checkGVisorMemory measures the memory files in which gVisor keeps its
// programs' memory, mapped or not, and its own heap, where their buffers are.
func (b *box) checkGVisorMemory(entries []fs.DirEntry) error {
	heap, parents := 0, map[int]int{}
	for _, entry := range entries {
		if pid, _ := strconv.Atoi(entry.Name()); pid > 1 {
			_, status := liveTask(b.proc.FS(), entry.Name())
			heap += sum(status, "RssAnon", "VmSwap", "VmPTE")
			parents[pid] = sum(status, "PPid")
		}
	}
	// The kernel is runsc's child, and runsc the guest's. Its many helpers only share its files.
	files := map[uint64]int{}
	for pid, parent := range parents {
		if parents[parent] == 1 {
			b.addMemoryFiles(strconv.Itoa(pid), files)
		}
	}
	total := max(heap-gVisorAllowanceKB, 0)
	for _, size := range files {
		total += size
	}
	if total > b.base.Limits.MemoryMB<<10 {
		return b.base.Limits.MemoryPassed()
	}
	return nil
}

// addMemoryFiles notes kilobytes by inode. gVisor makes these files as it boots, so their numbers are low.
func (b *box) addMemoryFiles(process string, files map[uint64]int) {
	const prefix, bootDescriptors, blocksPerKB = "/memfd:", 128, 2
	dir, err := b.proc.Open(process + "/fd")
	if err != nil {
		return // a process that is gone uses nothing
	}
	defer dir.Close()
	for fd := range bootDescriptors {
		var target [len(prefix)]byte
		var stat unix.Stat_t
		_, err := unix.Readlinkat(int(dir.Fd()), strconv.Itoa(fd), target[:])
		if err == nil && string(target[:]) == prefix && unix.Fstatat(int(dir.Fd()), strconv.Itoa(fd), &stat, 0) == nil {
			files[stat.Ino] = int(stat.Blocks) / blocksPerKB
		}
	}
}
