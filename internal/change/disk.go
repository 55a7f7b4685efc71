package change

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Nothing in this file follows a symbolic link, in any part of a path.

// fewFiles is how many files are synced one by one. Past it, syncing their
// whole file system is faster.
const fewFiles = 16

func openEntry(path string) (*os.File, error) {
	// O_NONBLOCK, because a pipe swapped in would otherwise hang the open.
	fd, err := openDirect(path, unix.O_RDONLY|unix.O_NONBLOCK)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil //nolint:gosec // descriptors are never negative
}

func withEntry(path string, use func(*os.File) error) error {
	file, err := openEntry(path)
	if err != nil {
		return err
	}
	return errors.Join(use(file), file.Close())
}

func inParent(path string, use func(dir int, name string) error) error {
	dir, err := openDirect(filepath.Dir(path), unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer unix.Close(dir) //nolint:errcheck // opened for reading
	return use(dir, filepath.Base(path))
}

func absent(err error) bool { return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) }

// look returns what is at path now, without its hash.
func look(path string) (found state, err error) {
	err = inParent(path, func(dir int, name string) (err error) {
		found, err = lookAt(dir, name)
		return err
	})
	if absent(err) {
		return state{}, nil
	}
	return found, err
}

func lookAt(dir int, name string) (state, error) {
	var stat unix.Stat_t
	if err := unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		if absent(err) {
			return state{}, nil
		}
		return state{}, err
	}
	if !spelled(dir, name) {
		return state{}, nil
	}
	found := stateOf(&stat)
	if found.Kind == link {
		target := make([]byte, unix.PathMax)
		length, err := unix.Readlinkat(dir, name, target)
		if err != nil {
			return state{}, err
		}
		found.setTarget(string(target[:length]))
	}
	return found, nil
}

func openFolderAt(dir int, name string) (int, error) {
	return unix.Openat(dir, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
}

func withFolderAt(dir int, name string, use func(*os.File) error) error {
	fd, err := openFolderAt(dir, name)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name) //nolint:gosec // descriptors are never negative
	return errors.Join(use(file), file.Close())
}

func countEntries(dir int, name string) (count int, err error) {
	err = withFolderAt(dir, name, func(file *os.File) error {
		names, err := file.Readdirnames(-1)
		count = len(names)
		return err
	})
	return count, err
}

// rename moves an entry to a free name.
func rename(from, to string) error {
	return betweenParents(from, to, func(fromDir int, from string, toDir int, to string) error {
		return renameAt(fromDir, from, toDir, to, noReplace)
	})
}

// swap exchanges two entries in one instant.
func swap(a, b string) error {
	return betweenParents(a, b, func(aDir int, a string, bDir int, b string) error {
		return renameAt(aDir, a, bDir, b, exchange)
	})
}

func betweenParents(a, b string, use func(aDir int, a string, bDir int, b string) error) error {
	return inParent(a, func(aDir int, a string) error {
		return inParent(b, func(bDir int, b string) error { return use(aDir, a, bDir, b) })
	})
}

// unlinkAt removes a file, a link or an empty folder.
func unlinkAt(dir int, name string, k kind) error {
	if k == folder {
		return unix.Unlinkat(dir, name, unix.AT_REMOVEDIR)
	}
	return unix.Unlinkat(dir, name, 0)
}

func setMode(path string, mode uint32) error {
	return withEntry(path, func(file *os.File) error { return unix.Fchmod(descriptor(file), mode) })
}

func setModified(dir int, name string, nanoseconds int64) error {
	at := unix.NsecToTimespec(nanoseconds)
	return unix.UtimesNanoAt(dir, name, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW)
}

func descriptor(file *os.File) int { return int(file.Fd()) } //nolint:gosec // descriptors fit an int

// createAt makes a new entry as want describes it, but for its time, and a folder's owner and mode.
func createAt(dir int, name string, want state, content source) error {
	switch want.Kind {
	case link:
		return unix.Symlinkat(want.Target, dir, name)
	case folder:
		return unix.Mkdirat(dir, name, 0o700)
	default:
		fd, err := unix.Openat(dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
		if err != nil {
			return err
		}
		file := os.NewFile(uintptr(fd), name) //nolint:gosec // descriptors are never negative
		if err = content.copyTo(file, want); err == nil {
			err = dress(file, want)
		}
		return errors.Join(err, file.Close())
	}
}

// dress gives a new file its owner and mode. Only root may give a file away,
// so for others it stays their own, and then it must not be setuid.
func dress(file *os.File, want state) error {
	if want.Owned && file.Chown(int(want.User), int(want.Group)) != nil {
		want.Mode &= permissions
	}
	return unix.Fchmod(descriptor(file), want.Mode)
}

// flush makes files or folders durable. Those that are gone need nothing.
func flush(paths []string) error {
	synced := map[uint64]bool{}
	sync := func(file *os.File) error {
		if len(paths) <= fewFiles {
			return file.Sync()
		}
		var stat unix.Stat_t
		if err := unix.Fstat(descriptor(file), &stat); err != nil {
			return err
		}
		if device := stateOf(&stat).Device; !synced[device] {
			synced[device] = true
			return syncFileSystem(descriptor(file))
		}
		return nil
	}
	for _, path := range paths {
		if err := withEntry(path, sync); err != nil && !absent(err) && !errors.Is(err, unix.ELOOP) {
			return err
		}
	}
	return nil
}

func fileSource(path string) source {
	return func() (io.ReadCloser, error) { return openEntry(path) }
}
