package firecracker

import (
	"errors"
	"os"
	"path/filepath"
)

// folder holds all the files of one Firecracker. Under the jailer it is that
// process's root and is its to change, so once a command or script has run
// nothing in it is opened by name.
type folder struct {
	dir      string
	uid, gid int
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

// link shares files of Albert's with the machine.
func (f folder) link(from string, names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.Link(filepath.Join(from, name), f.path(name)))
	}
	return err
}

// create makes a drive of zeros that belongs to the machine.
func (f folder) create(name string, size int64) (*os.File, error) {
	file, err := os.OpenFile(f.path(name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(file.Truncate(size), file.Chown(f.uid, f.gid)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f folder) blank(name string, size int64) error {
	file, err := f.create(name, size)
	if err != nil {
		return err
	}
	return file.Close()
}

// takeOut moves a file that Firecracker wrote to dir, and makes it Albert's.
func (f folder) takeOut(name, dir string) error {
	kept := filepath.Join(dir, name)
	if err := os.Rename(f.path(name), kept); err != nil {
		return err
	}
	return errors.Join(os.Lchown(kept, os.Geteuid(), os.Getegid()), os.Chmod(kept, everyoneReads))
}
