package namespaces

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"albert/internal/change"
	"albert/internal/guest"
	"albert/internal/sandbox"
)

// maxDepth bounds the descriptors and the time that reading a change set takes.
const maxDepth = 256

func (b *box) CopyOut() (change.Set, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.usable(); err != nil {
		return change.Set{}, err
	}
	b.frozen = true
	c := collector{box: b, room: int64(b.base.Limits.DiskMB) << 20}
	for i, root := range b.workspaces {
		if err := c.tree(guest.UpperFolder(i), root); err != nil {
			return change.Set{}, err
		}
	}
	c.propose = true
	if err := c.tree(guest.ExchangeFolder, ""); err != nil {
		return change.Set{}, err
	}
	return change.Set{Changes: c.changes, Since: b.since}, nil
}

func (b *box) CopyOutCache() ([]change.Change, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.frozen = true
	c := collector{box: b, room: int64(b.base.Limits.DiskMB) << 20}
	if err := cmp.Or(context.Cause(b.life), c.tree(guest.CacheFolder, "")); err != nil {
		return nil, err
	}
	return c.changes, nil
}

func (b *box) LeftInHome() []string {
	// An empty file may be only a mount point.
	return sandbox.LeftIn(b.scratch, guest.HomeFolder, func(_ string, entry fs.DirEntry) bool {
		info, err := entry.Info()
		return !entry.IsDir() && (err != nil || info.Size() == 0)
	})
}

// collector turns folders of the scratch file system into changes. No command
// is running, so nothing moves under it.
type collector struct {
	box     *box
	propose bool
	room    int64 // what is left of the disk limit; sparse and linked files count in full
	changes []change.Change
}

// place is one entry, by its name in its folder, in the scratch file system and on the host.
type place struct {
	parent              *os.Root
	name, inner, onHost string
	depth               int
}

func (c *collector) tree(folder, onHost string) error {
	err := c.entry(place{parent: c.box.scratch, name: folder, inner: folder, onHost: onHost})
	if err != nil {
		return fmt.Errorf("read the command's changes: %w", cmp.Or(context.Cause(c.box.life), err))
	}
	return nil
}

func (c *collector) entry(at place) error {
	if len(c.changes) > change.MaxPaths {
		return fmt.Errorf("it changed more than %d paths", change.MaxPaths)
	}
	info, err := at.parent.Lstat(at.name)
	if err != nil {
		return err
	}
	next := change.Change{Op: change.Special, Path: at.onHost, Propose: c.propose}
	switch mode := info.Mode(); {
	case mode.IsDir():
		return c.folder(at, mode.Perm())
	case mode.IsRegular():
		if c.room -= info.Size(); c.room < 0 {
			return c.box.base.Limits.DiskPassed()
		}
		next.Op, next.Mode, next.Size, next.Modified = change.Write, mode.Perm(), info.Size(), info.ModTime()
		next.Open = func() (io.ReadCloser, error) { return c.box.scratch.Open(at.inner) }
		// Another name of the same file may still have to show its mode, so it is unlocked only when read.
		if mode&0o400 == 0 {
			next.Open = func() (io.ReadCloser, error) { return openLocked(c.box.scratch, at.inner) }
		}
	case mode.Type() == fs.ModeSymlink:
		next.Op = change.Symlink
		next.Target, err = at.parent.Readlink(at.name)
	case isWhiteout(info) && !c.propose:
		next.Op = change.Delete
	}
	c.changes = append(c.changes, next)
	return err
}

func (c *collector) folder(at place, mode fs.FileMode) error {
	if at.depth > maxDepth {
		return fmt.Errorf("folders are nested more than %d deep", maxDepth)
	}
	if mode&0o500 != 0o500 {
		if err := at.parent.Chmod(at.name, 0o700); err != nil {
			return err
		}
	}
	dir, err := at.parent.OpenRoot(at.name)
	if err != nil {
		return err
	}
	defer dir.Close()
	names, opaque, err := list(dir)
	if err != nil {
		return err
	}
	// In the exchange folder, directories only spell out the way to a file.
	if at.depth > 0 && !c.propose {
		c.changes = append(c.changes, change.Change{Op: change.Mkdir, Path: at.onHost, Mode: mode, Emptied: opaque})
	}
	for _, name := range names {
		if err := c.entry(place{dir, name, at.inner + "/" + name, at.onHost + "/" + name, at.depth + 1}); err != nil {
			return err
		}
	}
	return nil
}

// list also reports whether the overlay marked dir as hiding the folder below it.
func list(dir *os.Root) (names []string, opaque bool, err error) {
	file, err := dir.Open(".")
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	// One name more than a set may hold is enough to refuse it.
	if names, err = file.Readdirnames(change.MaxPaths + 2); err != nil && !errors.Is(err, io.EOF) {
		return nil, false, err
	}
	slices.Sort(names)
	var mark [1]byte
	_, err = unix.Fgetxattr(int(file.Fd()), "user.overlay.opaque", mark[:])
	if errors.Is(err, unix.ENODATA) || errors.Is(err, unix.ENOTSUP) {
		err = nil
	}
	return names, mark[0] == 'y', err
}

func isWhiteout(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.Mode()&fs.ModeCharDevice != 0 && stat.Rdev == 0
}

// openLocked opens a file that the command made unreadable.
func openLocked(root *os.Root, name string) (io.ReadCloser, error) {
	if err := root.Chmod(name, 0o400); err != nil {
		return nil, err
	}
	return root.Open(name)
}
