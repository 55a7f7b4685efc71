package change

import (
	"time"

	"golang.org/x/sys/unix"
)

// openDirect opens an absolute path, and fails if any part of it is a link.
func openDirect(path string, flags int) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{
		Flags:   uint64(flags | unix.O_CLOEXEC), //nolint:gosec // open flags are never negative
		Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
}

// spelled is true of every name that is found, since Linux tells them all apart.
func spelled(int, string) bool { return true }

const (
	noReplace = unix.RENAME_NOREPLACE
	exchange  = unix.RENAME_EXCHANGE
)

func renameAt(fromDir int, from string, toDir int, to string, how uint) error {
	return unix.Renameat2(fromDir, from, toDir, to, how)
}

// fastened fails if an entry is a mount point, or has a flag that forbids its removal.
func fastened(dir int, name string) error {
	var stat unix.Statx_t
	switch err := unix.Statx(dir, name, unix.AT_SYMLINK_NOFOLLOW, 0, &stat); {
	case stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0:
		return unix.EXDEV
	case stat.Attributes&(unix.STATX_ATTR_IMMUTABLE|unix.STATX_ATTR_APPEND) != 0:
		return unix.EPERM
	default:
		return err
	}
}

// uncache writes a part of a file out, and drops it from the page cache. It
// makes nothing durable, but takes a write error that a later sync would report.
func uncache(fd int, offset, size int64) error {
	err := unix.SyncFileRange(fd, offset, size, unix.SYNC_FILE_RANGE_WRITE_AND_WAIT)
	_ = unix.Fadvise(fd, offset, size, unix.FADV_DONTNEED) // only advice
	return err
}

func syncFileSystem(fd int) error { return unix.Syncfs(fd) }

// Now reads the clock that stamps files, for Set.Since. That clock runs up to
// a tick behind time.Now, so an edit made just after time.Now can look older.
func Now() time.Time {
	fd, err := unix.MemfdCreate("clock", unix.MFD_CLOEXEC)
	if err != nil {
		return time.Now().Add(-clockTick)
	}
	defer unix.Close(fd) //nolint:errcheck // nothing was written
	// Changing a file whose time was just read makes Linux 6.13 and later
	// take a precise stamp, below which no later stamp falls.
	var stat unix.Stat_t
	for range 3 {
		if unix.Fchmod(fd, 0o600) != nil || unix.Fstat(fd, &stat) != nil {
			return time.Now().Add(-clockTick)
		}
	}
	return time.Unix(stat.Ctim.Unix())
}

// clockTick is the longest that the kernel's file clock lags.
const clockTick = 10 * time.Millisecond
