package hometest

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

// SmallDisk mounts a file system of 2 MiB that only the calling goroutine can
// see. fill leaves no room on it until free is called.
func SmallDisk(t testing.TB) (dir string, fill func() (free func())) {
	t.Helper()
	dir = t.TempDir()
	runtime.LockOSThread() // Never unlocked, so the thread and its mounts end with the test.
	if err := syscall.Unshare(syscall.CLONE_NEWNS); err != nil {
		t.Skipf("mounting a small disk needs root (or `unshare -Ur go test`): %v", err)
	}
	if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
		t.Skipf("mounts cannot be kept private here: %v", err)
	}
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=2m"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return dir, func() func() {
		ballast := filepath.Join(dir, "ballast")
		if err := os.WriteFile(ballast, make([]byte, 3<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk gave %v", err)
		}
		return func() { _ = os.Remove(ballast) }
	}
}
