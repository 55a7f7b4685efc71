package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// WriteFile replaces a file with one of mode 0600. After a crash or a failure
// the file holds the old data or the new, never a part.
func WriteFile(path string, data []byte) error {
	if err := replace(path, data); err != nil {
		return WriteError(path, err)
	}
	return nil
}

// RemoveLeftovers deletes the copies of a file that crashes in WriteFile left
// beside it. The caller must be its only writer.
func RemoveLeftovers(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // what stays is removed next time
	for _, entry := range entries {
		if digits, ok := strings.CutPrefix(entry.Name(), "."+filepath.Base(path)+"."); ok && strings.Trim(digits, "0123456789") == "" {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

func replace(path string, data []byte) error {
	dir := filepath.Dir(path)
	temp, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err == nil {
		err = temp.Sync()
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
		return err
	}
	return SyncDir(dir)
}

// SyncDir makes the names in a folder survive a power loss.
func SyncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// WriteError describes a failure to write what, with the remedy for a full disk.
func WriteError(what string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if DiskFull(err) {
		return fmt.Errorf("write %s: the disk is full (%w); free some space and try again", what, err)
	}
	return fmt.Errorf("write %s: %w", what, err)
}

// DiskFull reports whether a write failed for want of room.
func DiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
