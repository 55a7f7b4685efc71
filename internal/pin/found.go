package pin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// found is an entry of an open folder. Opening it gives that very entry or
// fails: a source can lie in a workspace, where a running call could swap a
// name that was checked for a link to a hidden file.
type found struct {
	fs.FileInfo
	in *os.Root
}

func find(in *os.Root, name string) (found, error) {
	info, err := in.Lstat(name)
	return found{info, in}, err
}

// openReal opens a folder whose full path must still have no link in it.
func openReal(dir string) (*os.Root, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	opened, statErr := root.Stat(".")
	resolved, linkErr := filepath.EvalSymlinks(dir)
	now, nowErr := os.Lstat(dir)
	if errors.Join(statErr, linkErr, nowErr) != nil || resolved != dir || !os.SameFile(opened, now) {
		return nil, errors.Join(replaced(dir), root.Close())
	}
	return root, nil
}

func replaced(name string) error {
	return fmt.Errorf("%s was replaced while it was copied; try again", name)
}

func (f found) path() string { return filepath.Join(f.in.Name(), f.Name()) }

func (f found) check(opened fs.FileInfo, err error) error {
	if err == nil && (!os.SameFile(f.FileInfo, opened) || f.Mode().Type() != opened.Mode().Type()) {
		return replaced(f.path())
	}
	return err
}

func (f found) enter() (*os.Root, error) {
	root, err := f.in.OpenRoot(f.Name())
	if err != nil {
		return nil, err
	}
	if err := f.check(root.Stat(".")); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return root, nil
}

func (f found) open() (*os.File, fs.FileInfo, error) {
	if !f.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is a pipe, socket or device; remove it", f.path())
	}
	// It may have become a pipe since it was found.
	file, err := f.in.OpenFile(f.Name(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err := f.check(info, err); err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}
