package buildcache

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"

	"albert/internal/change"
)

// entryCost is counted for each entry, so that many small ones are bounded too.
const entryCost = 4 << 10

var errFull = errors.New("the build cache is full")

// save applies a call's writes to a shelf of that size, and returns the new size.
func (s *Shelf) save(written []change.Change, size int64) (int64, error) {
	if err := os.RemoveAll(s.Dir + sizeSuffix); err != nil {
		return 0, err
	}
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	for _, c := range written {
		name := "." + c.Path
		old, err := root.Lstat(name)
		if err == nil && old.IsDir() && c.Op == change.Mkdir && !c.Emptied {
			continue
		}
		if err == nil {
			size -= measure(root, name, old)
			if err := root.RemoveAll(name); err != nil {
				return 0, err
			}
		}
		if c.Op == change.Delete || c.Op == change.Special {
			continue
		}
		if size += entryCost + c.Size; size > s.cache.limit {
			return 0, errFull
		}
		if err := create(root, name, c); err != nil {
			return 0, err
		}
	}
	return size, os.WriteFile(s.Dir+sizeSuffix, strconv.AppendInt(nil, size, 10), 0o600)
}

func create(root *os.Root, name string, c change.Change) error {
	if c.Op == change.Mkdir {
		return root.Mkdir(name, 0o700)
	}
	if c.Op == change.Symlink {
		return root.Symlink(c.Target, name)
	}
	content, err := c.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|c.Mode&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close(), root.Chtimes(name, c.Modified, c.Modified))
}

// measure returns what was counted for an entry and all that it holds.
func measure(root *os.Root, name string, info fs.FileInfo) int64 {
	if info.Mode().IsRegular() {
		return entryCost + info.Size()
	}
	size := int64(entryCost)
	if !info.IsDir() {
		return size
	}
	dir, err := root.Open(name)
	if err != nil {
		return size
	}
	entries, _ := dir.Readdir(0) // what is missed stays counted
	_ = dir.Close()
	for _, entry := range entries {
		size += measure(root, name+"/"+entry.Name(), entry)
	}
	return size
}
