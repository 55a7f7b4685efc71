package seatbelt

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox"
	"albert/internal/sandbox/inside"
)

// Seatbelt limits nothing, so Albert measures.
const (
	watchInterval = 100 * time.Millisecond
	// lowSpace is the free space below which the whole disk is watched too.
	lowSpace = 2 << 30
)

// quota counts written files against the disk limit. Sparse ones count in full.
type quota struct {
	limitMB, files int
	bytes          int64
}

func (q *quota) take(size int64) error {
	q.files++
	if limit := int64(q.limitMB) << 20; size > limit-q.bytes || q.files > q.limitMB*inside.FilesPerMB {
		return sandbox.Limits{DiskMB: q.limitMB}.DiskPassed()
	}
	q.bytes += size
	return nil
}

// watch ends the sandbox when a check fails, until ctx ends. A slow check runs
// less often, so that it takes a tenth of a processor at most.
func (b *box) watch(ctx context.Context, check func() error) {
	for pause := watchInterval; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		started := time.Now()
		if err := check(); err != nil {
			b.end(err)
		}
		pause = max(watchInterval, 9*time.Since(started))
	}
}

func (b *box) checkProcesses() error {
	pids, err := b.members()
	if err != nil {
		return fmt.Errorf("measure the sandbox: %w", err)
	}
	tasks, memory := 0, int64(0)
	for _, pid := range pids {
		threads, bytes := b.kernel.usage(pid)
		tasks, memory = tasks+max(threads, 1), memory+bytes
	}
	switch {
	case tasks > b.Limits.Processes:
		return b.Limits.ProcessesPassed()
	case memory > int64(b.Limits.MemoryMB)<<20:
		return b.Limits.MemoryPassed()
	default:
		return nil
	}
}

func (b *box) checkFiles() error {
	root, err := openFolder(b.call.root())
	if err != nil {
		return fmt.Errorf("measure the sandbox: %w", err)
	}
	defer root.close()
	return measure(root, b.filled, &quota{limitMB: b.Limits.DiskMB})
}

// measure counts what has changed since a time. What cannot be read is passed over.
func measure(dir folder, since time.Time, q *quota) error {
	names, _ := dir.names()
	for _, name := range names {
		stat, err := dir.lstat(name)
		if err == nil && time.Unix(stat.Ctim.Unix()).After(since) {
			if err := q.take(stat.Size); err != nil {
				return err
			}
		}
		if kindOf(&stat) != unix.S_IFDIR {
			continue
		}
		if inner, err := dir.enter(name); err == nil {
			err = measure(inner, since, q)
			inner.close()
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// checkSpace is for what no walk finds, such as a deleted file that is still
// open. Other programs use the disk too, so it waits until little is left.
func (b *box) checkSpace() error {
	free, err := freeSpace(b.call)
	if err != nil || free > lowSpace {
		return err
	}
	return (&quota{limitMB: b.Limits.DiskMB}).take(b.free - free)
}

func freeSpace(c call) (int64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(string(c), &disk)
	return int64(disk.Bavail) * int64(disk.Bsize), err //nolint:gosec,unconvert // the fields' types differ between systems
}
