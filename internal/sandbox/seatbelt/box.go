package seatbelt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"albert/internal/change"
	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/sandbox/inside"
)

type box struct {
	layout
	family
	life context.Context
	end  context.CancelCauseFunc

	mu     sync.Mutex // held while a command runs or files are copied
	mirror mirror
	root   *os.Root
	before map[string]*entry // by place in the mirror
	// since and filled are the start and the end of the copying.
	since, filled time.Time
	free          int64 // on the disk, once filled
	ports         []int
	frozen        bool // by CopyOut
	strays        bool // a kill failed, so the folder is left for a sweep
}

func (b *box) usable() error {
	if b.frozen {
		return sandbox.ErrCopiedOut
	}
	return context.Cause(b.life)
}

// fill builds the mirror.
func (b *box) fill() (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.usable(); err != nil {
		return err
	}
	if b.root, err = os.OpenRoot(b.call.root()); err != nil {
		return err
	}
	b.mirror, b.since, b.before = newMirror(b.layout, b.call), change.Now(), map[string]*entry{inside.CacheDir: {}}
	if err := b.copyFolders(); err != nil {
		return fmt.Errorf("copy the workspace for the sandbox: %w", err)
	}
	for _, place := range b.scratch() {
		if !layer.WithinAny(place, b.copied) {
			err = errors.Join(err, b.root.MkdirAll(relative(place), 0o700))
		}
	}
	links := b.links()
	for _, place := range sorted(links) {
		// This fails below another link, which leads there already, and at a folder that holds a workspace.
		if b.root.MkdirAll(relative(filepath.Dir(place)), 0o700) == nil {
			_ = b.root.Symlink(links[place], relative(place))
		}
	}
	if err == nil {
		b.filled = change.Now()
		b.free, err = freeSpace(b.call)
	}
	return err
}

func (b *box) copyFolders() error {
	copyTo := func(place, from string, c *copier) (err error) {
		if err = b.root.MkdirAll(relative(place), 0o700); err == nil {
			b.before[place], err = c.tree(from, b.mirror.root+place)
		}
		return err
	}
	c := newCopier(b.life, b.layout, b.mirror)
	for _, path := range b.copied {
		if layer.WithinAny(path, b.masks) {
			return fmt.Errorf("%q is hidden", path)
		}
		if err := copyTo(path, path, c); err != nil {
			return err
		}
	}
	if b.Cache == "" {
		return nil
	}
	cache, err := filepath.EvalSymlinks(b.Cache)
	if err != nil {
		return err
	}
	return copyTo(inside.CacheDir, cache, newCopier(b.life, b.layout, b.mirror))
}

func (b *box) CopyIn(name string, content io.Reader) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.usable(); err != nil {
		return err
	}
	q := quota{limitMB: b.Limits.DiskMB}
	size, err := sandbox.WriteInput(b.root, relative(inside.InputDir), name, io.LimitReader(content, int64(q.limitMB)<<20+1))
	if err := errors.Join(err, q.take(size)); err != nil {
		return fmt.Errorf("copy %q into the sandbox: %w", name, err)
	}
	return nil
}

func (b *box) differ() *differ {
	b.frozen = true
	return &differ{mirror: b.mirror, root: b.root, quota: quota{limitMB: b.Limits.DiskMB}}
}

func (b *box) CopyOut() (change.Set, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.usable(); err != nil {
		return change.Set{}, err
	}
	d := b.differ()
	for _, path := range b.copied {
		if err := d.tree(path, path, b.before[path]); err != nil {
			return change.Set{}, err
		}
	}
	d.propose = true
	if err := d.tree(inside.ExchangeDir, "", &entry{}); err != nil {
		return change.Set{}, err
	}
	return change.Set{Changes: d.changes, Since: b.since}, nil
}

func (b *box) CopyOutCache() ([]change.Change, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := context.Cause(b.life); err != nil {
		return nil, err
	}
	d := b.differ()
	d.verbatim = true
	if err := d.tree(inside.CacheDir, "", b.before[inside.CacheDir]); err != nil {
		return nil, err
	}
	return d.changes, nil
}

func (b *box) LeftInHome() []string {
	home := relative(b.home)
	return sandbox.LeftIn(b.root, home, func(name string, entry fs.DirEntry) bool {
		return entry.IsDir() && (name == home+"/Library" || layer.WithinAny("/"+name, b.copied))
	})
}

func (b *box) Destroy() error {
	b.end(sandbox.ErrDestroyed)
	return nil
}

// clear waits for a running command, which ends with the box.
func (b *box) clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.root != nil {
		_ = b.root.Close()
	}
	if !b.strays {
		_ = b.call.remove() // a sweep tries again
	}
}
