package change

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"albert/internal/home/hometest"
)

func TestATreeWithALockedFileStaysWhole(t *testing.T) {
	const immutable = 0x10
	f := newFixture(t, "d/a", "d/e/locked")
	file := hometest.Value(os.Open(f.at("d/e/locked")))
	defer file.Close()
	flags, _ := unix.IoctlGetInt(descriptor(file), unix.FS_IOC_GETFLAGS)
	if err := unix.IoctlSetPointerInt(descriptor(file), unix.FS_IOC_SETFLAGS, flags|immutable); err != nil {
		t.Skipf("only root can lock a file, and not on every file system: %v", err)
	}
	defer func() { f.check(unix.IoctlSetPointerInt(descriptor(file), unix.FS_IOC_SETFLAGS, flags)) }()
	before := f.snapshot()
	f.fails(unix.EPERM, errorOf(f.Apply(f.plan(f.remove("d")))))
	f.unchangedFrom(before)
}

func TestAMountPointIsFastened(t *testing.T) {
	f := newFixture(t)
	f.fails(unix.EXDEV, fastened(unix.AT_FDCWD, "/proc"))
	f.check(fastened(unix.AT_FDCWD, f.at(".")))
}
