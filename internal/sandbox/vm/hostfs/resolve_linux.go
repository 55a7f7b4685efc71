package hostfs

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/text/unicode/norm"

	"albert/internal/layer"
)

// Masks are paths that do not exist for the guest. A nil one hides nothing.
type Masks struct {
	// names outlast the owner replacing a file, and inodes its being renamed or linked.
	names  map[string]bool
	inodes map[inode]bool
}

type inode struct{ device, number uint64 }

// NewMasks hides clean, absolute paths, and what is there now under any other name.
func NewMasks(paths []string) *Masks {
	m := &Masks{names: map[string]bool{}, inodes: map[inode]bool{}}
	for _, name := range paths {
		m.names[fold(name)] = true
		var stat unix.Stat_t
		if unix.Lstat(name, &stat) == nil {
			m.inodes[inode{stat.Dev, stat.Ino}] = true
		}
	}
	return m
}

// fold gives one spelling to the names that some file system takes for the same.
func fold(name string) string {
	return layer.Fold(strings.ToUpper(norm.NFD.String(name)))
}

func (m *Masks) hide(name string, stat *unix.Stat_t) bool {
	return m != nil && (m.inodes[inode{stat.Dev, stat.Ino}] || m.names[fold(name)])
}

// Share is a folder, file or link that the guest may read, less its masks.
type Share struct {
	// Path is clean and absolute, and leads through no link.
	Path  string
	Masks *Masks
}

// Check reports why the guest could not see the share, if so.
func (s Share) Check() (isFolder bool, err error) {
	at, err := s.find("")
	if err != nil {
		return false, err
	}
	defer at.close()
	return at.is(unix.S_IFDIR), nil
}

// place is an entry that the guest may see. Its descriptor can neither read nor write.
type place struct {
	fd   int
	path string
	stat unix.Stat_t
}

func (p place) close()              { _ = unix.Close(p.fd) }
func (p place) is(kind uint32) bool { return p.stat.Mode&unix.S_IFMT == kind }

// find walks down from the root, one name at a time, so that each folder on the
// way is checked against the masks and the kernel never resolves a link.
func (s Share) find(below string) (place, error) {
	name := s.Path + below
	if below != "" && below[0] != '/' || !filepath.IsAbs(name) || filepath.Clean(name) != name {
		return place{}, unix.EINVAL
	}
	if len(name) >= unix.PathMax {
		return place{}, unix.ENAMETOOLONG
	}
	fd, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return place{}, err
	}
	at := place{fd: fd}
	for element := range strings.SplitSeq(name[1:], "/") {
		next, err := s.step(at, element)
		at.close()
		if err != nil {
			return place{}, err
		}
		at = next
	}
	return at, nil
}

// step fails with ENOTDIR if parent is a link.
func (s Share) step(parent place, name string) (place, error) {
	fd, err := unix.Openat(parent.fd, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return place{}, err
	}
	at := place{fd: fd, path: parent.path + "/" + name}
	if unix.Fstat(fd, &at.stat) != nil || s.Masks.hide(at.path, &at.stat) || !at.isPlain(parent) {
		at.close()
		return place{}, unix.ENOENT
	}
	return at, nil
}

// isPlain is false for pipes, sockets and devices, and for a /proc or /sys that
// is mounted in a shared folder: its "regular files" include Albert's own memory.
func (p place) isPlain(parent place) bool {
	if p.stat.Dev != parent.stat.Dev {
		var system unix.Statfs_t
		if unix.Fstatfs(p.fd, &system) != nil || system.Type == unix.PROC_SUPER_MAGIC || system.Type == unix.SYSFS_MAGIC {
			return false
		}
	}
	return p.is(unix.S_IFREG) || p.is(unix.S_IFDIR) || p.is(unix.S_IFLNK)
}
