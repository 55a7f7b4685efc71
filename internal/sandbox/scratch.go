package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteInput is CopyIn for a back end whose inside.InputDir is folder, below scratch.
func WriteInput(scratch *os.Root, folder, name string, content io.Reader) (size int64, err error) {
	input, err := scratch.OpenRoot(folder)
	if err != nil {
		return 0, err
	}
	defer input.Close()
	if err := input.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return 0, err
	}
	// Exclusive, because an earlier command may have left a pipe under this name.
	file, err := input.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err = io.Copy(file, content)
	return size, errors.Join(err, file.Close())
}

// MostLeft is how many names LeftInHome gives.
const MostLeft = 3

// LeftIn is LeftInHome for a back end whose $HOME is home, below scratch. It
// passes over the files and folders that are no work of a command's.
func LeftIn(scratch *os.Root, home string, passOver func(name string, entry fs.DirEntry) bool) (names []string) {
	const mostEntries = 200
	entries := 0
	_ = fs.WalkDir(scratch.FS(), home, func(name string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case len(names) == MostLeft || entries > mostEntries:
			return fs.SkipAll
		case err != nil:
			return fs.SkipDir
		case entry.Name()[0] == '.' || passOver(name, entry):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			names = append(names, "~"+name[len(home):])
		}
		return nil
	})
	return names
}
