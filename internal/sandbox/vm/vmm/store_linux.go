package vmm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"albert/internal/guest/vmguest"
	"albert/internal/home"
	"albert/internal/sandbox/vm/image"
)

const self = "/proc/self/exe"

// Store keeps one monitor's snapshots and processes. It is safe for concurrent use.
type Store struct {
	dir     string
	image   image.Image
	life    context.Context
	end     context.CancelCauseFunc
	mu      sync.Mutex // orders additions to folders before Close's wait
	folders sync.WaitGroup

	turn      chan struct{} // a lock that a caller can give up on; it guards the rest
	verified  string        // the versions of the image's files when they last had the right hash
	snapshots map[string]*os.File
}

// NewStore does no work. The folder must be private, and each kind of monitor needs its own.
func NewStore(dir string, from image.Image) *Store {
	s := &Store{dir: dir, image: from, turn: make(chan struct{}, 1), snapshots: map[string]*os.File{}}
	s.life, s.end = context.WithCancelCause(context.Background())
	return s
}

// Recipe says how to take a snapshot.
type Recipe struct {
	// Program is the monitor's path, and Settings any choice of the caller's
	// that a snapshot depends on.
	Program, Settings string
	MemoryMB          int
	// Take boots a machine with initramfs, saves it in the empty folder dir, and ends it.
	Take func(ctx context.Context, dir, initramfs string) error
}

// Snapshot checks the image, and returns the folder that the recipe filled, now
// or on an earlier occasion. Call it for each machine. Nothing may change the folder.
func (s *Store) Snapshot(ctx context.Context, r Recipe) (dir string, err error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	if s.life.Err() != nil {
		return "", errClosed
	}
	if err := s.Verify(); err != nil {
		return "", err
	}
	// After a reboot the processor may be another, and unsynced files may be torn.
	key := sha256.Sum256(fmt.Appendln(nil, s.image.Hash, versions(self, r.Program), r.Settings, home.BootID()))
	generation := fmt.Sprintf("%x-", key[:8])
	dir = filepath.Join(s.dir, snapshotsFolder, fmt.Sprint(generation, r.MemoryMB))
	if _, err := os.Stat(dir); err == nil && s.snapshots[dir] != nil {
		return dir, nil
	}
	if err := s.sweep(generation); err != nil {
		return "", err
	}
	if err = s.exclusively(func() error { return s.keep(dir) }); errors.Is(err, fs.ErrNotExist) {
		err = s.take(ctx, r, dir)
	}
	return dir, err
}

func (s *Store) keep(dir string) error {
	folder, err := hold(dir, unix.LOCK_SH)
	if err == nil {
		s.snapshots[dir] = folder
	}
	return err
}

func (s *Store) take(ctx context.Context, r Recipe, dir string) error {
	folder, err := s.newFolder()
	if err != nil {
		return err
	}
	defer s.discard(folder)
	draft, initramfs := filepath.Join(folder.Name(), "snapshot"), filepath.Join(folder.Name(), "initramfs")
	if err := errors.Join(os.Mkdir(draft, 0o700), s.WriteInitramfs(initramfs)); err != nil {
		return err
	}
	limited, cancel := context.WithTimeoutCause(ctx, Patience, fmt.Errorf("it was not ready after %s", Patience))
	defer cancel()
	if err := r.Take(limited, draft, initramfs); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return Unavailable(fmt.Errorf("boot a virtual machine: %w", err))
	}
	return s.exclusively(func() error {
		if err := os.Rename(draft, dir); err != nil && !errors.Is(err, fs.ErrExist) { // another Albert's is as good
			return err
		}
		return s.keep(dir)
	})
}

// WriteInitramfs makes a new file from which the running binary starts as a machine's first process.
func (s *Store) WriteInitramfs(name string) error {
	return s.image.WriteInitramfs(name, self, vmguest.InitPath)
}

// Verify checks the image against its hash, the first time and whenever a file has been touched.
func (s *Store) Verify() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := versions(s.image.Files()...)
	if now != s.verified {
		if err := s.image.Verify(); err != nil {
			return Unavailable(err)
		}
		s.verified = now
	}
	return nil
}

// versions differs once one of the files has been written, replaced or removed.
func versions(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		var stat unix.Stat_t
		_ = unix.Stat(name, &stat) // a missing file has the zero version
		fmt.Fprintln(&all, stat.Dev, stat.Ino, stat.Size, stat.Ctim)
	}
	return all.String()
}

// Close kills every process and waits until nothing of them is left. Snapshots stay.
func (s *Store) Close() error {
	s.mu.Lock()
	s.end(errClosed)
	s.mu.Unlock()
	s.folders.Wait()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	for _, folder := range s.snapshots {
		_ = folder.Close()
	}
	clear(s.snapshots)
	return nil
}
