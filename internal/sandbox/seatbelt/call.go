package seatbelt

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// callPattern ends in what keeps Spotlight out of a folder.
const callPattern = "albert-*.noindex"

// call is the private folder of one sandbox.
type call string

// root mirrors the owner's paths. It holds all that a command can write.
func (c call) root() string { return string(c) + "/r" }

// The call's commands can read the open mark, but not the closed one.
func (c call) openMark() string   { return string(c) + "/open" }
func (c call) closedMark() string { return string(c) + "/closed" }

func (c call) marked() bool {
	return unix.Access(c.openMark(), unix.R_OK) == nil && unix.Access(c.closedMark(), unix.R_OK) == nil
}

// newCall makes a folder, which no sweep touches until lock is closed.
func newCall(callsDir string) (c call, lock folder, err error) {
	dir, err := os.MkdirTemp(callsDir, callPattern)
	if err != nil {
		return "", folder{}, err
	}
	c = call(dir)
	if lock, err = c.lock(); err == nil {
		if err = errors.Join(os.Mkdir(c.root(), 0o700), os.WriteFile(c.closedMark(), nil, 0o600), os.WriteFile(c.openMark(), nil, 0o600)); err != nil {
			lock.close()
		}
	}
	if err != nil {
		_ = os.RemoveAll(dir)
	}
	return c, lock, err
}

func (c call) lock() (folder, error) {
	dir, err := openFolder(string(c))
	if err != nil {
		return folder{}, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(dir.fd, &stat); err == nil && (int(stat.Uid) != os.Geteuid() || modeOf(&stat) != 0o700) {
		err = os.ErrPermission
	}
	if err == nil {
		err = unix.Flock(dir.fd, unix.LOCK_EX|unix.LOCK_NB)
	}
	if err != nil {
		dir.close()
	}
	return dir, err
}

// remove takes the marks last, so that a sweep finishes what a crash left.
func (c call) remove() error {
	root, err := openFolder(c.root())
	if err == nil {
		err = root.empty()
		root.close()
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.RemoveAll(string(c))
}

// sweep ends the commands, and removes the folders, of an Albert that died.
func sweep(callsDir string, k kernel) {
	dirs, _ := filepath.Glob(filepath.Join(callsDir, callPattern)) // the pattern is well formed
	for _, dir := range dirs {
		c := call(dir)
		if !c.marked() {
			continue // it is being made, or is not Albert's
		}
		if lock, err := c.lock(); err == nil {
			if (family{k, c}).kill() == nil {
				_ = c.remove() // the next sweep tries again
			}
			lock.close()
		}
	}
}
