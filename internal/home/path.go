package home

import (
	"errors"
	"io/fs"
	"os"
	"strings"
)

// IsFolder reports whether a path leads to a folder, through links too.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Absent reports whether nothing has that name, not even a broken link.
func Absent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Expand replaces a leading ~ with the user's home folder, if that is known.
func Expand(path string) string {
	if user, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+"/", "~/") {
		return user + path[1:]
	}
	return path
}
