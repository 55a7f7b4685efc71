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
	to      string
	files   int
	bytes   int64
	leftOut []string
}

func (c *copier) copyAll(ctx context.Context) error {
	parent, err := openReal(filepath.Dir(c.Path))
	if err != nil {
		return err
	}
	defer parent.Close()
	source, err := find(parent, filepath.Base(c.Path))
	if err != nil {
		return err
	}
	if !source.IsDir() {
		return c.copyFile(source, c.to)
	}
	return c.copyEntry(ctx, ".", source)
}

func (c *copier) copyFolder(ctx context.Context, name string, folder found) error {
	root, err := folder.enter()
	if err != nil {
		return err
	}
	defer root.Close()
	entries, err := fs.ReadDir(root.FS(), ".")
	if err := errors.Join(err, os.MkdirAll(filepath.Join(c.to, name), 0o700)); err != nil {
		return err
	}
	for _, listed := range entries {
		entry, err := find(root, listed.Name())
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if err := c.copyEntry(ctx, path.Join(name, entry.Name()), entry); err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) copyEntry(ctx context.Context, name string, entry found) error {
	from, to := filepath.Join(c.Path, name), filepath.Join(c.to, name)
	if c.files++; c.files > c.MaxFiles {
		return fmt.Errorf("%s holds more than %d files, which is the limit", c.Path, c.MaxFiles)
	}
	switch {
	case entry.Mode().Type() == fs.ModeSymlink && c.Link == nil:
		return fmt.Errorf("%s is a link; put a copy of its target there, or remove it", from)
	case path.Base(name) == ".git" || c.Hidden(from):
		c.leftOut = append(c.leftOut, name)
		return nil
	case entry.IsDir():
		return c.copyFolder(ctx, name, entry)
	case entry.Mode().Type() == fs.ModeSymlink:
		if target := c.Link(from); target != "" {
			return os.Symlink(target, to)
		}
		c.leftOut = append(c.leftOut, name)
		return nil
	}
	return c.copyFile(entry, to)
}

func (c *copier) copyFile(entry found, to string) error {
	from, info, err := entry.open()
	if err != nil {
		return err
	}
	defer from.Close()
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
