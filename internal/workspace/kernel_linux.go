package workspace

import (
	"bytes"
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"
)

func openNoLinks(name string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{Flags: openFlags, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// watcher learns from inotify which names came and went. A nil one knows nothing.
type watcher struct {
	fd     int
	dirs   map[int32]string
	buffer []byte
}

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, dirs: map[int32]string{}, buffer: make([]byte, 16<<10)}
}

// watch reports whether every change to the entries of dir will be noticed.
func (w *watcher) watch(dir string) bool {
	const events = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
	id, err := unix.InotifyAddWatch(w.fd, dir, events)
	if err != nil {
		// A folder that is gone or closed to us is not listed either.
		return isAbsent(err) || errors.Is(err, unix.EACCES)
	}
	if known, ok := w.dirs[int32(id)]; ok && known != dir {
		return false
	}
	w.dirs[int32(id)] = dir
	return !changesUnseen(dir)
}

// changesUnseen reports whether dir can change without this kernel's knowledge.
func changesUnseen(dir string) bool {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return true
	}
	switch uint32(stat.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.FUSE_SUPER_MAGIC, unix.V9FS_MAGIC, unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC:
		return true
	default:
		return false
	}
}

// changes returns the paths that came or went since the last call. The kernel
// queues an event before the change returns, so none that is finished is missed.
// If complete is false, the paths do not tell the whole story.
func (w *watcher) changes() (paths []string, complete bool) {
	for w != nil {
		n, err := unix.Read(w.fd, w.buffer)
		if err != nil {
			return paths, errors.Is(err, unix.EAGAIN)
		}
		for events := w.buffer[:n]; len(events) > 0; {
			id, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")
			events = events[end:]
			switch {
			case mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) != 0, mask&unix.IN_ISDIR != 0 && mask&unix.IN_MOVED_FROM != 0:
				return nil, false
			case mask&unix.IN_IGNORED != 0:
				delete(w.dirs, id)
			case len(name) == 0:
				paths = append(paths, w.dirs[id])
			default:
				paths = append(paths, join(w.dirs[id], string(name)))
			}
		}
	}
	return nil, false
}

func (w *watcher) close() {
	if w != nil {
		_ = unix.Close(w.fd)
	}
}
