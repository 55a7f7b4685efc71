package libsystem

import (
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// OpenExact opens a clean, absolute path that holds no link and is spelled as
// the disk spells it. A Mac also finds a file under other letter case, another
// Unicode form, /System/Volumes/Data and /.vol, none of which a rule about its
// path would match. Under those names it is absent.
func OpenExact(path string, flags int) (int, error) {
	fd, err := unix.Open(path, flags|unix.O_CLOEXEC|unix.O_NOFOLLOW_ANY, 0)
	if err != nil || pathOf(fd) == path || isOtherName(fd, path) {
		return fd, err
	}
	_ = unix.Close(fd)
	return -1, unix.ENOENT
}

func pathOf(fd int) string {
	var path [unix.PathMax]byte
	if system().fcntl(int32(fd), unix.F_GETPATH, &path[0], 0, 0, 0, 0, 0, &path[0]) != 0 {
		return ""
	}
	return unix.ByteSliceToString(path[:])
}

// isOtherName allows for hard links, of which the kernel reports any one.
func isOtherName(fd int, path string) bool {
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG || stat.Nlink < 2 {
		return false
	}
	dir, err := OpenExact(filepath.Dir(path), unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return false
	}
	defer unix.Close(dir)
	return Spelled(dir, filepath.Base(path))
}

// Spelled reports whether the disk spells the last element of name, which is
// absolute or lies in dir, exactly so.
func Spelled(dir int, name string) bool {
	var answer struct {
		_    [12]byte // its length, and where the name lies
		name [unix.PathMax]byte
	}
	wanted := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_NAME}
	if system().getattrlistat(int32(dir), name, &wanted, unsafe.Pointer(&answer), unsafe.Sizeof(answer), unix.FSOPT_NOFOLLOW) == 0 &&
		unix.ByteSliceToString(answer.name[:]) == filepath.Base(name) {
		return true
	}
	// A hard link or a volume's root can give another name than its folder has for it.
	fd, err := unix.Openat(dir, filepath.Dir(name), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	parent := os.NewFile(uintptr(fd), filepath.Dir(name))
	defer parent.Close()
	names, _ := parent.Readdirnames(0)
	return slices.Contains(names, filepath.Base(name))
}
