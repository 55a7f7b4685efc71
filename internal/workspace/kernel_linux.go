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

// watch fails unless every change to the entries of dir will be noticed.
func (w *watcher) watch(dir string) error {
	const events = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
	id, err := unix.InotifyAddWatch(w.fd, dir, events)
	if isAbsent(err) || errors.Is(err, unix.EACCES) {
		return nil // a folder that is gone or closed to us is not listed either
	}
	if err != nil {
		return err
	}
	if known, ok := w.dirs[int32(id)]; ok && known != dir || changesUnseen(dir) {
		return errors.ErrUnsupported
	}
	w.dirs[int32(id)] = dir
	return nil
}

// forget stops watching the folders whose names no longer hold.
func (w *watcher) forget(stale func(dir string) bool) {
	for id, dir := range w.dirs {
		if stale(dir) {
			_, _ = unix.InotifyRmWatch(w.fd, uint32(id)) // it fails if the folder has gone
			delete(w.dirs, id)
		}
	}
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
// Moved holds the old names of folders. If complete is false, the paths do not
// tell the whole story.
func (w *watcher) changes() (paths, moved []string, complete bool) {
	for w != nil {
		n, err := unix.Read(w.fd, w.buffer)
		if err != nil {
			return paths, moved, errors.Is(err, unix.EAGAIN)
		}
		for events := w.buffer[:n]; len(events) > 0; {
			id, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")
			events = events[end:]
			switch dir, watched := w.dirs[id]; {
			case mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) != 0:
				return nil, nil, false
			case !watched:
			case mask&unix.IN_IGNORED != 0:
				delete(w.dirs, id)
			case len(name) == 0:
				paths = append(paths, dir)
			case mask&unix.IN_ISDIR != 0 && mask&unix.IN_MOVED_FROM != 0:
				moved = append(moved, join(dir, string(name)))
			default:
				paths = append(paths, join(dir, string(name)))
			}
		}
	}
	return nil, nil, false
}

func (w *watcher) close() {
	if w != nil {
		_ = unix.Close(w.fd)
	}
}
