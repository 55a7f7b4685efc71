package workspace

import (
	"bytes"
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"albert/internal/layer"
)

// The reasons why Open refuses a path, each inside an *fs.PathError.
var (
	ErrHidden  = errors.New("it is hidden, and no approval opens it")
	ErrSpecial = errors.New("it is a pipe, socket or device, not a file")
	ErrLink    = errors.New("it leads through a link that loops or has just changed")
)

// openFlags keep a pipe from blocking the open that finds out what it is.
const openFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY

// Open opens a resolved file or folder for reading. The kernel follows no link
// on the way, so what opens is the very path that was judged.
func (v *View) Open(p layer.Path) (*os.File, error) {
	if p.Layer == layer.Hidden || v.Of(p.Name).Layer == layer.Hidden {
		return nil, &fs.PathError{Op: "open", Path: p.Name, Err: ErrHidden}
	}
	fd, stat, err := openPlain(p.Name)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), p.Name)
	if hasOtherNames(&stat) && v.linkedSecrets().closes(inodeOf(&stat), v.layers.Guards(p.Name)) {
		_ = file.Close()
		return nil, &fs.PathError{Op: "open", Path: p.Name, Err: ErrHidden}
	}
	return file, nil
}

// openPlain opens a regular file or a folder, through no link.
func openPlain(name string) (fd int, stat unix.Stat_t, err error) {
	for fd, err = openNoLinks(name); errors.Is(err, unix.EINTR); {
		fd, err = openNoLinks(name)
	}
	switch {
	case errors.Is(err, unix.ELOOP):
		err = ErrLink
	case errors.Is(err, unix.ENXIO):
		err = ErrSpecial
	case err == nil:
		if err = unix.Fstat(fd, &stat); err == nil && !isRegular(&stat) && stat.Mode&unix.S_IFMT != unix.S_IFDIR {
			err = ErrSpecial
		}
		if err == nil {
			return fd, stat, nil
		}
		_ = unix.Close(fd)
	}
	return -1, stat, &fs.PathError{Op: "open", Path: name, Err: err}
}

// readDir lists a folder, through no link and in no order.
func readDir(name string) ([]fs.DirEntry, error) {
	fd, _, err := openPlain(name)
	if err != nil {
		return nil, err
	}
	dir := os.NewFile(uintptr(fd), name)
	defer dir.Close()
	return dir.ReadDir(-1)
}

// readFile reads a regular file of at most limit bytes, through no link.
func readFile(name string, limit int64) ([]byte, error) {
	fd, stat, err := openPlain(name)
	if err != nil {
		return nil, err
	}
	content := &Content{Size: stat.Size, fd: fd}
	defer content.Close()
	if stat.Size > limit {
		return nil, unix.EFBIG
	}
	buffer := bytes.NewBuffer(make([]byte, 0, stat.Size+bytes.MinRead))
	_, err = buffer.ReadFrom(content)
	return buffer.Bytes(), err
}

// inode identifies a file under all of its names.
type inode struct{ device, number uint64 }

func inodeOf(stat *unix.Stat_t) inode {
	return inode{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is narrower on some systems
}

func isRegular(stat *unix.Stat_t) bool { return stat.Mode&unix.S_IFMT == unix.S_IFREG }

func hasOtherNames(stat *unix.Stat_t) bool { return isRegular(stat) && stat.Nlink > 1 }

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) }

// join is filepath.Join for a clean folder and one element.
func join(dir, element string) string {
	if dir == "/" {
		return dir + element
	}
	return dir + "/" + element
}
