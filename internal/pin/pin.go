// Package pin keeps copies of other people's code in Albert's home, where no
// call can change them. Each copy is named by the hash of all that is in it.
package pin

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// ErrChanged means that a copy is missing, or no longer fits its hash.
var ErrChanged = errors.New("its pinned copy is missing or was changed")

// Store is a folder of copies, which is made when the first one is.
type Store struct{ Dir string }

// Open checks a copy against its hash, and gives its real path.
func (s Store) Open(hash string) (string, error) {
	dir, err := filepath.EvalSymlinks(filepath.Join(s.Dir, hash))
	if err != nil {
		return "", ErrChanged
	}
	if found, err := sum(dir); err != nil || found != hash {
		return "", ErrChanged
	}
	return dir, nil
}

// Sweep removes every copy but the given ones. None of the others may be in use.
func (s Store) Sweep(keep []string) (err error) {
	entries, _ := os.ReadDir(s.Dir) // with no folder there is nothing to remove
	for _, entry := range entries {
		if !slices.Contains(keep, entry.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.Dir, entry.Name())))
		}
	}
	return err
}

// sum covers each entry's name, kind, content and whether it can be run.
func sum(dir string) (string, error) {
	all, buffer := sha256.New(), make([]byte, 64<<10)
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		var content string
		switch entry.Type() {
		case fs.ModeSymlink:
			content, err = os.Readlink(name)
		case 0:
			content, err = sumFile(name, buffer)
		}
		fmt.Fprintf(all, "%q %v %q\n", name[len(dir):], entry.Type(), content)
		return err
	})
	return hex.EncodeToString(all.Sum(nil)), err
}

func sumFile(name string, buffer []byte) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	content := sha256.New()
	_, err = io.CopyBuffer(content, io.LimitReader(file, info.Size()+1), buffer)
	return fmt.Sprintf("%x %t", content.Sum(nil), info.Mode()&0o100 != 0), err
}
