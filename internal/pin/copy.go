package pin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

// Source is a folder or file to copy. Each .git in it is left out.
type Source struct {
	// Path has its links resolved.
	Path string
	// As, when set, is its name inside the copy. A file needs one.
	As       string
	MaxFiles int
	MaxBytes int64
	// Hidden says which paths to leave out.
	Hidden func(name string) bool
	// Link gives the target for the copy of a link, or none to leave it out.
	// Without it a link is refused.
	Link func(name string) string
}

// Copy is what Add made.
type Copy struct {
	Hash    string
	LeftOut []string
}

// Add copies a source. It runs nothing, and follows no link out of the source.
func (s Store) Add(ctx context.Context, source Source) (Copy, error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return Copy{}, err
	}
	draft, err := os.MkdirTemp(s.Dir, "draft")
	if err != nil {
		return Copy{}, err
	}
	defer os.RemoveAll(draft)
	c := copier{Source: source, to: filepath.Join(draft, source.As)}
	if err := c.copyAll(ctx); err != nil {
		return Copy{}, err
	}
	hash, err := sum(draft)
	if err != nil {
		return Copy{}, err
	}
	if _, damaged := s.Open(hash); damaged != nil {
		final := filepath.Join(s.Dir, hash)
		err = errors.Join(os.RemoveAll(final), os.Rename(draft, final))
	}
	return Copy{Hash: hash, LeftOut: c.leftOut}, err
}

type copier struct {
	Source
	root    *os.Root
	to      string
	files   int
	bytes   int64
	leftOut []string
}

func (c *copier) copyAll(ctx context.Context) error {
	info, err := os.Lstat(c.Path)
	if err != nil {
		return err
	}
	dir := c.Path
	if !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	if c.root, err = os.OpenRoot(dir); err != nil {
		return err
	}
	defer c.root.Close()
	if !info.IsDir() {
		return c.copyFile(info.Name(), c.to)
	}
	return fs.WalkDir(c.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		return c.copyEntry(name, entry)
	})
}

func (c *copier) copyEntry(name string, entry fs.DirEntry) error {
	from, to := filepath.Join(c.Path, name), filepath.Join(c.to, name)
	if c.files++; c.files > c.MaxFiles {
		return fmt.Errorf("%s holds more than %d files, which is the limit", c.Path, c.MaxFiles)
	}
	switch {
	case entry.Type() == fs.ModeSymlink && c.Link == nil:
		return fmt.Errorf("%s is a link; put a copy of its target there, or remove it", from)
	case path.Base(name) == ".git" || c.Hidden(from):
		if c.leftOut = append(c.leftOut, name); entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	case entry.IsDir():
		return os.MkdirAll(to, 0o700)
	case entry.Type() == fs.ModeSymlink:
		if target := c.Link(from); target != "" {
			return os.Symlink(target, to)
		}
		c.leftOut = append(c.leftOut, name)
		return nil
	case !entry.Type().IsRegular():
		return special(from)
	}
	return c.copyFile(name, to)
}

func special(name string) error {
	return fmt.Errorf("%s is a pipe, socket or device; remove it", name)
}

func (c *copier) copyFile(name, to string) error {
	// It may have become a pipe since it was listed.
	from, err := c.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return special(from.Name())
	}
	if c.bytes += info.Size(); c.bytes > c.MaxBytes {
		return fmt.Errorf("%s holds more than %d MB, which is the limit", c.Path, c.MaxBytes>>20)
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|info.Mode()&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.LimitReader(from, info.Size()))
	return errors.Join(err, file.Close())
}
