package home

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// ErrLocked means that an orchestrator holds the home folder.
var ErrLocked = errors.New("another Albert is running in this home folder")

// Lock claims the home folder until release is called or the process ends.
func Lock(dir string) (release func(), err error) {
	return TryLock(filepath.Join(dir, "orchestrator.lock"))
}

// TryLock takes the lock file at path, or returns ErrLocked at once.
func TryLock(path string) (release func(), err error) {
	return flock(path, syscall.LOCK_EX|syscall.LOCK_NB)
}

// WaitLock takes the lock file at path, and waits while another holds it.
func WaitLock(path string) (release func(), err error) {
	return flock(path, syscall.LOCK_EX)
}

func flock(path string, how int) (release func(), err error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, ErrLocked
		}
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return sync.OnceFunc(func() {
		// Closing is not enough: a child between fork and exec shares the lock.
		_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
		_ = file.Close()
	}), nil
}
