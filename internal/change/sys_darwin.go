package change

import (
	"time"

	"golang.org/x/sys/unix"
)

// openDirect opens an absolute path, and fails if any part of it is a link.
func openDirect(path string, flags int) (int, error) {
	return unix.Open(path, flags|unix.O_CLOEXEC|unix.O_NOFOLLOW_ANY, 0)
}

const (
	noReplace = unix.RENAME_EXCL
	exchange  = unix.RENAME_SWAP
)

func renameAt(fromDir int, from string, toDir int, to string, how uint32) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, how)
}

func syncFileSystem(int) error { return unix.Sync() }

// Now reads the clock that stamps files, for Set.Since.
func Now() time.Time { return time.Now() }
