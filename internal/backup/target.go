package backup

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"albert/internal/layer"
	"albert/internal/setup"
)

const ageMagic = "age-encryption.org/v1\n"

// CheckTarget gives the real path of a new backup, or says why it cannot go
// there. It may replace only another age file.
func CheckTarget(sealed *setup.Sealed, name string) (string, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return "", fmt.Errorf("there is no folder %s; make it first", filepath.Dir(path))
	}
	path = filepath.Join(dir, filepath.Base(path))
	if own, err := filepath.EvalSymlinks(sealed.Dir); err != nil || layer.Within(path, own) {
		return "", errors.New("a backup in Albert's home would be lost with it; name a file elsewhere")
	}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return path, nil
	case err != nil:
		return "", err
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder; name a file, such as %s", path, filepath.Join(path, "albert.age"))
	case !info.Mode().IsRegular() || info.Size() > 0 && !isAge(path):
		return "", fmt.Errorf("%s exists and is not an earlier backup; choose another name", path)
	}
	return path, nil
}

func isAge(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(ageMagic))))
	return string(start) == ageMagic
}
