package seatbelt

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/change"
)

// maxText is the largest file in which paths are translated back.
const maxText = 1 << 20

// differ turns a copy into changes. No command is running, so nothing moves under it.
type differ struct {
	mirror mirror
	root   *os.Root
	quota  quota
	// propose is for the exchange folder; verbatim for the cache, whose users check its content.
	propose, verbatim bool
	changes           []change.Change
}

// tree compares a place in the mirror with what it held. Paths start with onHost.
func (d *differ) tree(place, onHost string, before *entry) error {
	dir, err := openFolder(d.mirror.root + place)
	if err == nil {
		defer dir.close()
		err = d.children(dir, onHost, before)
	}
	if err != nil {
		return fmt.Errorf("read the command's changes: %w", err)
	}
	return nil
}

func (d *differ) children(dir folder, onHost string, before *entry) error {
	names, err := dir.names()
	if err != nil {
		return err
	}
	// Deletions go first: on most Macs, "a" must be gone before "A" can be made.
	for _, name := range sorted(before.children) {
		if _, stays := slices.BinarySearch(names, name); !stays {
			d.remove(onHost+"/"+name, before.children[name])
		}
	}
	for _, name := range names {
		old := before.children[name]
		if old == nil {
			old = &entry{frozen: before.frozen}
		}
		if err := d.entry(dir, name, onHost+"/"+name, old); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes only what the command could see and change.
func (d *differ) remove(path string, old *entry) {
	if !old.frozen && !old.keeps {
		d.changes = append(d.changes, change.Change{Op: change.Delete, Path: path})
		return
	}
	for _, name := range sorted(old.children) {
		d.remove(path+"/"+name, old.children[name])
	}
}

func (d *differ) entry(dir folder, name, path string, old *entry) error {
	stat, err := dir.lstat(name)
	now := stampOf(&stat)
	switch {
	case err != nil:
		return err
	case now.kind == unix.S_IFDIR:
		return d.folder(dir, name, path, old, now)
	case old.frozen, now == old.stamp:
		return nil
	case old.keeps:
		return fmt.Errorf("%q cannot be replaced, because it holds hidden or read-only files", path)
	}
	next := change.Change{Op: change.Special, Path: path, Propose: d.propose}
	if err := d.quota.take(now.size); err != nil {
		return err
	}
	switch now.kind {
	case unix.S_IFREG:
		next.Op, next.Mode, next.Size, next.Modified = change.Write, now.mode, now.size, time.Unix(now.modified.Unix())
		err = d.content(dir, name, &next)
	case unix.S_IFLNK:
		next.Op = change.Symlink
		next.Target, err = dir.readlink(name)
		next.Target = string(d.mirror.outward([]byte(next.Target)))
	}
	d.changes = append(d.changes, next)
	return err
}

func (d *differ) folder(parent folder, name, path string, old *entry, now stamp) error {
	if now.mode&0o500 != 0o500 {
		if err := parent.chmod(name, 0o700); err != nil {
			return err
		}
	}
	dir, err := parent.enter(name)
	if err != nil {
		return err
	}
	defer dir.close()
	// In the exchange folder, directories only spell out the way to a file.
	if d.propose || old.frozen {
		return d.children(dir, path, old)
	}
	at, isNew := len(d.changes), old.stamp.kind != unix.S_IFDIR
	d.changes = append(d.changes, change.Change{Op: change.Mkdir, Path: path, Mode: now.mode, Emptied: isNew && old.stamp.kind != 0})
	if err := d.children(dir, path, old); err != nil {
		return err
	}
	if isNew {
		return d.quota.take(0)
	}
	if len(d.changes) == at+1 && now.mode == old.stamp.mode {
		d.changes = d.changes[:at]
	}
	return nil
}

// content sets how a written file is read.
func (d *differ) content(dir folder, name string, c *change.Change) error {
	if c.Mode&0o400 == 0 {
		if err := dir.chmod(name, 0o400); err != nil {
			return err
		}
	}
	inner := relative(dir.path[len(d.mirror.root):] + "/" + name)
	c.Open = func() (io.ReadCloser, error) { return d.root.Open(inner) }
	if d.verbatim || c.Size > maxText {
		return nil
	}
	text, err := d.root.ReadFile(inner)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return err
	}
	c.Size = int64(len(d.mirror.outward(text)))
	c.Open = func() (io.ReadCloser, error) {
		text, err := d.root.ReadFile(inner)
		return io.NopCloser(bytes.NewReader(d.mirror.outward(text))), err
	}
	return nil
}
