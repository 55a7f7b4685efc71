package vmm

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"albert/internal/home"
)

// Several Alberts can share a state folder. Each holds a shared lock on every
// folder in it that it uses, so a folder with no lock is known to be left over.
const (
	runFolder       = "run"
	snapshotsFolder = "snapshots"
	processFile     = "process"
)

var errClosed = errors.New("the virtual machine monitor is closed")

// exclusively keeps a sweep from finding a folder between its making and its locking.
func (s *Store) exclusively(do func() error) error {
	for _, name := range []string{runFolder, snapshotsFolder} {
		if err := os.MkdirAll(filepath.Join(s.dir, name), 0o700); err != nil {
			return err
		}
	}
	release, err := home.WaitLock(filepath.Join(s.dir, "lock"))
	if err != nil {
		return err
	}
	defer release()
	return do()
}

func hold(dir string, how int) (*os.File, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), how|unix.LOCK_NB); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// newFolder makes a folder that Close waits for, until it is discarded.
func (s *Store) newFolder() (folder *os.File, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil, errClosed
	}
	err = s.exclusively(func() error {
		dir, err := os.MkdirTemp(filepath.Join(s.dir, runFolder), "")
		if err == nil {
			folder, err = hold(dir, unix.LOCK_SH)
		}
		return err
	})
	if err == nil {
		s.folders.Add(1)
	}
	return folder, err
}

func (s *Store) discard(folder *os.File) {
	_ = os.RemoveAll(folder.Name()) // whatever stays is swept up later
	_ = folder.Close()
	s.folders.Done()
}

// sweep removes what no Albert uses: monitors and folders that a crash left, and
// snapshots whose names do not start with current.
func (s *Store) sweep(current string) error {
	return s.exclusively(func() error {
		for _, kind := range []string{runFolder, snapshotsFolder} {
			entries, err := os.ReadDir(filepath.Join(s.dir, kind))
			if err != nil {
				return err
			}
			for _, entry := range entries {
				if !strings.HasPrefix(entry.Name(), current) {
					removeUnused(filepath.Join(s.dir, kind, entry.Name()))
				}
			}
		}
		return nil
	})
}

func removeUnused(dir string) {
	folder, err := hold(dir, unix.LOCK_EX)
	if err != nil {
		return
	}
	defer folder.Close()
	if orphan := recordedIn(dir); orphan != nil {
		_, _ = orphan.Kill(), orphan.Release()
	}
	_ = os.RemoveAll(dir) // the next sweep tries again
}

// Orphans lists the monitors that have outlived their Albert, in every store directly under stateDir.
func Orphans(stateDir string) (pids []int) {
	// A folder has been locked by the time that it has a record.
	records, _ := fs.Glob(os.DirFS(stateDir), filepath.Join("*", runFolder, "*", processFile))
	for _, record := range records {
		dir := filepath.Join(stateDir, filepath.Dir(record))
		folder, err := hold(dir, unix.LOCK_EX)
		if err != nil {
			continue
		}
		if orphan := recordedIn(dir); orphan != nil {
			pids = append(pids, orphan.Pid)
			_ = orphan.Release()
		}
		_ = folder.Close()
	}
	return pids
}

// recordedIn gives a folder's process, or nil if there is none or it is gone.
func recordedIn(dir string) *os.Process {
	recorded, _ := os.ReadFile(filepath.Join(dir, processFile)) // a snapshot has none
	number, _, _ := strings.Cut(string(recorded), " ")
	pid, err := strconv.Atoi(number)
	if err != nil {
		return nil
	}
	process, _ := os.FindProcess(pid) // never fails on Linux, and pins the process before the check
	if identity(pid) != string(recorded) {
		_ = process.Release()
		return nil
	}
	return process
}

// identity tells a process from every other that has had its number. It is empty if there is none.
func identity(pid int) string {
	const startTime = 19 // among the fields that follow the name
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= startTime {
		return ""
	}
	return fmt.Sprint(pid, " ", fields[startTime], " ", home.BootID())
}
