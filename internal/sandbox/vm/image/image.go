// Package image builds and checks the files that every virtual machine boots
// from. They hold Debian's packages and nothing of Albert's or the owner's.
package image

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	kernelFile = "vmlinux"
	rootFile   = "root.squashfs"
	baseFile   = "initramfs.cpio"
)

// ErrChanged means that an image's files are not the ones that were pinned.
var ErrChanged = errors.New("its files have changed since it was built")

// Image is a folder that Build filled, and the hash that its files must have.
type Image struct{ Dir, Hash string }

// Kernel is the path of the kernel, an uncompressed ELF file.
func (i Image) Kernel() string { return filepath.Join(i.Dir, kernelFile) }

// Root is the path of the root file system.
func (i Image) Root() string { return filepath.Join(i.Dir, rootFile) }

// Files lists the paths of all that the hash covers.
func (i Image) Files() []string {
	return []string{filepath.Join(i.Dir, baseFile), i.Root(), i.Kernel()}
}

// Verify reads every file, and fails unless together they have the pinned hash.
func (i Image) Verify() error {
	hash, err := Sum(i.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the VM image %.12s is missing; run `albert sandbox build-image`", i.Hash)
	}
	if err == nil && hash != i.Hash {
		err = ErrChanged
	}
	if err != nil {
		return fmt.Errorf("the VM image in %q cannot be used: %w; run `albert sandbox build-image`", i.Dir, err)
	}
	return nil
}

// Sum is the hash of the image in dir. There, `sha256sum * | sha256sum` prints the same.
func Sum(dir string) (string, error) {
	list := sha256.New()
	for _, name := range (Image{Dir: dir}).Files() {
		content := sha256.New()
		if err := copyFile(content, name); err != nil {
			return "", err
		}
		fmt.Fprintf(list, "%x  %s\n", content.Sum(nil), filepath.Base(name))
	}
	return fmt.Sprintf("%x", list.Sum(nil)), nil
}

func copyFile(w io.Writer, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// readable lets a jailed monitor, which runs as another user, read a file through a link.
const readable = 0o644

// create makes a new file, and has fill write it.
func create(name string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, readable)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Chmod(readable), file.Close())
}
