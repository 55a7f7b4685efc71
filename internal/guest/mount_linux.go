package guest

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"

	"golang.org/x/sys/unix"
)

// access is a set of mount flags. mount and mount_setattr number these alike.
type access uint64

const (
	writable  access = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	runnable  access = writable | unix.MOUNT_ATTR_RDONLY
	reference access = runnable | unix.MOUNT_ATTR_NOEXEC
	device    access = reference &^ unix.MOUNT_ATTR_NODEV
)

// openPath follows no link, so a path that was swapped for one leads nowhere.
func openPath(name string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// byDescriptor names an open path without any character that mount options would misread.
func byDescriptor(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// absent reports whether an error means that a path leads to nothing this user could reach.
func absent(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.EACCES)
}

// mountNew mounts a new file system on a folder, which it makes if need be.
func mountNew(kind, point string, flags access, options string) error {
	if err := os.MkdirAll(point, 0o755); err != nil {
		return err
	}
	target, err := openPath(point)
	if err != nil {
		return err
	}
	defer closeAll(target)
	return unix.Mount(kind, byDescriptor(target), kind, uintptr(flags), options)
}

// bind shows source at point, which must exist.
func bind(source, point string, flags access) error {
	from, err := openPath(source)
	if err != nil {
		return err
	}
	defer closeAll(from)
	to, err := openPath(point)
	if err != nil {
		return err
	}
	defer closeAll(to)
	tree, err := unix.OpenTree(from, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH)
	if err != nil {
		return err
	}
	defer closeAll(tree)
	if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: uint64(flags)}); err != nil {
		return err
	}
	return unix.MoveMount(tree, "", to, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

// bindFile is bind for a point that may have to be made first.
func bindFile(source, point string, flags access) error {
	if err := os.MkdirAll(path.Dir(point), 0o755); err != nil {
		return err
	}
	if err := unix.Mknod(point, unix.S_IFREG, 0); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return bind(source, point, flags)
}

// restrict adds flags to the mount at point.
func restrict(point string, flags access) error {
	return unix.MountSetattr(unix.AT_FDCWD, point, 0, &unix.MountAttr{Attr_set: uint64(flags)})
}

// mkdirExactly is not subject to the umask, which stays the owner's for the commands' sake.
func mkdirExactly(name string, mode uint32) error {
	if err := unix.Mkdir(name, 0o700); err != nil {
		return err
	}
	return unix.Chmod(name, mode&0o7777)
}
