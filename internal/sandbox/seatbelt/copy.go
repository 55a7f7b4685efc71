package seatbelt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// entry is what the copy held at one name before any command ran.
type entry struct {
	stamp    stamp
	children map[string]*entry
	// frozen entries are read-only, and never come back as changes.
	frozen bool
	// keeps marks a folder that holds, at any depth, something frozen or left out.
	keeps bool
}

// stamp tells one version of a file from the next. No program can set the ctime back.
type stamp struct {
	kind              int
	mode              fs.FileMode
	inode             uint64
	size              int64
	modified, changed unix.Timespec
}

func stampOf(stat *unix.Stat_t) stamp {
	return stamp{kindOf(stat), modeOf(stat), stat.Ino, stat.Size, stat.Mtim, stat.Ctim}
}

// copier makes a filtered copy, one file at a time, so that a hidden file is never in it.
type copier struct {
	life   context.Context
	mirror mirror
	layers map[string]access
	masks  map[string]bool // in lower case
	room   int64           // for files that cannot be cloned
}

func newCopier(life context.Context, l layout, m mirror) *copier {
	c := &copier{life: life, mirror: m, layers: l.layers, masks: map[string]bool{}, room: int64(l.Limits.DiskMB) << 20}
	for _, mask := range l.masks {
		c.masks[strings.ToLower(mask)] = true
	}
	return c
}

// tree fills the empty folder at to.
func (c *copier) tree(from, to string) (*entry, error) {
	source, err := openFolder(from)
	if err != nil {
		return nil, err
	}
	defer source.close()
	target, err := openFolder(to)
	if err != nil {
		return nil, err
	}
	defer target.close()
	top := &entry{frozen: c.layers[from] != writable}
	return top, c.children(source, target, top)
}

func (c *copier) children(from, to folder, parent *entry) error {
	names, err := from.names()
	if err != nil {
		return err
	}
	parent.children = make(map[string]*entry, len(names))
	for _, name := range names {
		child, err := c.entry(from, to, name, parent.frozen)
		switch {
		case errors.Is(err, errLeftOut), errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist):
			parent.keeps = true
		case err != nil:
			return err
		default:
			parent.children[name] = child
			parent.keeps = parent.keeps || child.keeps || child.frozen
		}
	}
	return context.Cause(c.life)
}

var errLeftOut = errors.New("left out of the copy")

func (c *copier) entry(from, to folder, name string, frozen bool) (*entry, error) {
	path := from.path + "/" + name
	if c.masks[strings.ToLower(path)] {
		return nil, errLeftOut
	}
	if a, declared := c.layers[path]; declared {
		frozen = a != writable
	}
	stat, err := from.lstat(name)
	if err != nil {
		return nil, err
	}
	e := &entry{frozen: frozen}
	switch kindOf(&stat) {
	case unix.S_IFDIR:
		err = c.folder(from, to, name, modeOf(&stat), e)
	case unix.S_IFREG:
		err = c.file(from, to, name)
	case unix.S_IFLNK:
		err = c.link(from, to, name)
	default:
		err = errLeftOut
	}
	if err == nil {
		stat, err = to.lstat(name)
		e.stamp = stampOf(&stat)
	}
	return e, err
}

func (c *copier) folder(from, to folder, name string, mode fs.FileMode, e *entry) error {
	source, err := from.enter(name)
	if err != nil {
		return err
	}
	defer source.close()
	if err := unix.Mkdirat(to.fd, name, 0o700); err != nil {
		return to.failed("mkdir", name, err)
	}
	target, err := to.enter(name)
	if err != nil {
		return err
	}
	defer target.close()
	if err := c.children(source, target, e); err != nil {
		_ = unix.Unlinkat(to.fd, name, unix.AT_REMOVEDIR) // or one that is left out would come back as new
		return err
	}
	return to.chmod(name, mode)
}

func (c *copier) link(from, to folder, name string) error {
	target, err := from.readlink(name)
	if err != nil {
		return err
	}
	return to.failed("link", name, unix.Symlinkat(c.mirror.path(target), to.fd, name))
}

func (c *copier) file(from, to folder, name string) error {
	source, err := from.open(name, unix.O_RDONLY)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return errLeftOut // it was replaced just now
	}
	if clone(source, to, name) == nil {
		return nil
	}
	if c.room -= info.Size(); c.room < 0 {
		return fmt.Errorf("%q cannot be cloned, and copying it would pass the disk limit; move the workspace to the start-up disk, or raise limits.disk_mb", source.Name())
	}
	return copyContent(source, info, to, name)
}

func copyContent(source *os.File, info fs.FileInfo, to folder, name string) error {
	target, err := to.open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, io.LimitReader(source, info.Size()))
	at := unix.NsecToTimespec(info.ModTime().UnixNano())
	err = errors.Join(err, target.Chmod(info.Mode().Perm()), target.Close(), unix.UtimesNanoAt(to.fd, name, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW))
	if err != nil {
		_ = unix.Unlinkat(to.fd, name, 0) // or half a file would come back as a change
	}
	return err
}
