package seatbelt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// maxDepth bounds the descriptors and the time that a walk takes.
const maxDepth = 256

// folder is an open directory. Unlike os.Root it follows no link at all, and it
// never waits on a pipe.
type folder struct {
	fd    int
	path  string
	depth int
}

// openFolder opens a clean, absolute path in which nothing is a link.
func openFolder(path string) (folder, error) {
	dir, err := folder{fd: unix.AT_FDCWD}.enter(path)
	if err != nil {
		return folder{}, err
	}
	// The folders above may be closed to reading, so they are not opened one by one.
	resolved, _ := filepath.EvalSymlinks(path)
	var opened, named unix.Stat_t
	if resolved != path || unix.Fstat(dir.fd, &opened) != nil || unix.Lstat(path, &named) != nil || opened.Ino != named.Ino || opened.Dev != named.Dev {
		dir.close()
		return folder{}, fmt.Errorf("%q leads through a link", path)
	}
	return dir, nil
}

func (f folder) close() { _ = unix.Close(f.fd) }

func (f folder) failed(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: filepath.Join(f.path, name), Err: err}
}

func (f folder) openat(name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(f.fd, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY, 0o600)
		if !errors.Is(err, unix.EINTR) {
			return fd, f.failed("open", name, err)
		}
	}
}

func (f folder) enter(name string) (folder, error) {
	if f.depth > maxDepth {
		return folder{}, fmt.Errorf("folders are nested more than %d deep", maxDepth)
	}
	fd, err := f.openat(name, unix.O_RDONLY|unix.O_DIRECTORY)
	return folder{fd, filepath.Join(f.path, name), f.depth + 1}, err
}

func (f folder) open(name string, flags int) (*os.File, error) {
	fd, err := f.openat(name, flags)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), filepath.Join(f.path, name)), nil
}

func (f folder) names() ([]string, error) {
	dir, err := f.open(".", unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

func (f folder) lstat(name string) (stat unix.Stat_t, err error) {
	err = unix.Fstatat(f.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	return stat, f.failed("lstat", name, err)
}

func (f folder) readlink(name string) (string, error) {
	target := make([]byte, unix.PathMax)
	length, err := unix.Readlinkat(f.fd, name, target)
	return string(target[:max(length, 0)]), f.failed("readlink", name, err)
}

// chmod follows a link, so name must be known to be none, and no command may be running.
func (f folder) chmod(name string, mode fs.FileMode) error {
	return f.failed("chmod", name, unix.Fchmodat(f.fd, name, uint32(mode), 0))
}

// empty removes all that f holds, however locked or deeply nested.
func (f folder) empty() error {
	hoisted := 0
	for before := -1; before != hoisted; {
		before = hoisted
		if err := f.emptyInto(f, &hoisted); err != nil {
			return err
		}
	}
	return nil
}

// emptyInto moves folders that lie too deep up to top, for another pass.
func (f folder) emptyInto(top folder, hoisted *int) error {
	names, err := f.names()
	for _, name := range names {
		unlock(f, name)
		if stat, failed := f.lstat(name); failed != nil || kindOf(&stat) != unix.S_IFDIR {
			err = errors.Join(err, f.failed("remove", name, unix.Unlinkat(f.fd, name, 0)))
		} else {
			err = errors.Join(err, f.removeFolder(name, top, hoisted))
		}
	}
	return err
}

func (f folder) removeFolder(name string, top folder, hoisted *int) error {
	if err := f.chmod(name, 0o700); err != nil {
		return err
	}
	if f.depth >= maxDepth {
		*hoisted++
		return f.failed("move", name, unix.Renameat(f.fd, name, top.fd, fmt.Sprint("deep-", *hoisted)))
	}
	dir, err := f.enter(name)
	if err != nil {
		return err
	}
	defer dir.close()
	if err := dir.emptyInto(top, hoisted); err != nil {
		return err
	}
	return f.failed("remove", name, unix.Unlinkat(f.fd, name, unix.AT_REMOVEDIR))
}

func kindOf(stat *unix.Stat_t) int { return int(stat.Mode & unix.S_IFMT) }

func modeOf(stat *unix.Stat_t) fs.FileMode { return fs.FileMode(stat.Mode).Perm() }

// relative makes an absolute path a name for an os.Root.
func relative(path string) string { return strings.TrimPrefix(path, "/") }
