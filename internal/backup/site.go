package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/home"
)

// stageName lies inside the new home, which may be a mount point of its own.
const stageName = "restore.tmp"

// site is a vacant home folder, locked, with the stage where a restore is built.
type site struct {
	dir, stage string
	made       madeFolders
	unlock     func()
}

// CheckVacant refuses a home folder that holds anything of value.
func CheckVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name != stageName && name != "lost+found" && !strings.HasSuffix(name, ".lock") {
			return fmt.Errorf("%s is not empty, and a restore overwrites nothing; move it away, or set ALBERT_HOME to a new folder", dir)
		}
	}
	return nil
}

func claim(dir string) (s *site, err error) {
	if err := CheckVacant(dir); err != nil {
		return nil, err
	}
	s = &site{dir: dir, stage: filepath.Join(dir, stageName)}
	if err = s.made.add(dir, 0o700); err == nil {
		s.unlock, err = home.TryLock(s.lockFile())
	}
	if err != nil {
		s.made.remove()
		return nil, err
	}
	if err := errors.Join(removeStage(s.stage), os.Mkdir(s.stage, 0o700)); err != nil {
		s.leave()
		return nil, err
	}
	return s, nil
}

func (s *site) lockFile() string { return filepath.Join(s.dir, "restore.lock") }

// moveIn moves the config last: until it is there, Albert finds no set-up.
func (s *site) moveIn() error {
	entries, err := os.ReadDir(s.stage)
	if err := errors.Join(err, CheckVacant(s.dir)); err != nil {
		return err
	}
	move := func(name string) error { return os.Rename(filepath.Join(s.stage, name), filepath.Join(s.dir, name)) }
	for _, entry := range entries {
		if entry.Name() == home.Config {
			continue
		}
		if err := move(entry.Name()); err != nil {
			return err
		}
	}
	if err := errors.Join(os.Chmod(s.dir, 0o700), home.SyncDir(s.dir)); err != nil {
		return err
	}
	if err := move(home.Config); err != nil {
		return err
	}
	s.made = nil
	return home.SyncDir(s.dir)
}

// leave removes the stage, and unless moveIn succeeded, every folder that was made.
func (s *site) leave() {
	_ = removeStage(s.stage) // The next restore tries again.
	_ = os.Remove(s.lockFile())
	s.unlock()
	s.made.remove()
}

func removeStage(stage string) error {
	_ = os.Remove(filepath.Join(stage, home.Quarantine)) // It is empty, but cannot be listed.
	return os.RemoveAll(stage)
}

// madeFolders are folders that did not exist, outermost first.
type madeFolders []string

func (m *madeFolders) add(dir string, mode fs.FileMode) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := m.add(filepath.Dir(dir), mode); err != nil {
		return err
	}
	if err := os.Mkdir(dir, mode); err != nil {
		return err
	}
	*m = append(*m, dir)
	return nil
}

// remove takes away those that are still empty.
func (m madeFolders) remove() {
	for _, dir := range slices.Backward(m) {
		_ = os.Remove(dir)
	}
}
