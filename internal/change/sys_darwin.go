package change

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/libsystem"
)

// openDirect opens an absolute path, and fails if any part of it is a link.
func openDirect(path string, flags int) (int, error) { return libsystem.OpenExact(path, flags) }

// spelled is false for a name that only the disk takes for an existing one. It
// then counts as absent, and making it fails, so no rule is passed by respelling.
func spelled(dir int, name string) bool { return libsystem.Spelled(dir, name) }

const (
	noReplace = unix.RENAME_EXCL
	exchange  = unix.RENAME_SWAP
)

func renameAt(fromDir int, from string, toDir int, to string, how uint32) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, how)
}

// fastened fails if an entry is a mount point, or has a flag that forbids its removal.
func fastened(dir int, name string) error {
	var above, stat unix.Stat_t
	switch err := errors.Join(unix.Fstat(dir, &above), unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW)); {
	case err != nil:
		return err
	case stat.Dev != above.Dev:
		return unix.EXDEV
	case stat.Flags&(unix.UF_IMMUTABLE|unix.UF_APPEND|unix.SF_IMMUTABLE|unix.SF_APPEND) != 0:
		return unix.EPERM
	default:
		return nil
	}
}

// uncache leaves the cache to macOS, which cannot be told to drop a part of a file.
func uncache(int, int64, int64) error { return nil }

// syncFileSystem also empties the drive's own cache, which sync does not.
func syncFileSystem(fd int) error {
	if err := unix.Sync(); err != nil {
		return err
	}
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0); !errors.Is(err, unix.ENOTSUP) {
		return err
	}
	return unix.Fsync(fd) // a network disk
}

// Now reads the clock that stamps files, for Set.Since.
func Now() time.Time { return time.Now() }
