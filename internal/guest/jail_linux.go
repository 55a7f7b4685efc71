package guest

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// showLasting lets commands write straight to a folder of Albert's own.
func showLasting(dir, point string) error {
	if err := errors.Join(os.MkdirAll(hostDir+dir, 0o700), os.MkdirAll(rootDir+point, 0o755)); err != nil {
		return err
	}
	return bind(hostDir+dir, rootDir+point, writable)
}

// openTerminal returns the master and the device of a new pseudo-terminal.
func openTerminal() ([]int, error) {
	const flags = unix.O_RDWR | unix.O_NOCTTY | unix.O_CLOEXEC
	master, err := unix.Open("/dev/pts/ptmx", flags|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0); err != nil {
		closeAll(master)
		return nil, err
	}
	device, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(master), unix.TIOCGPTPEER, flags)
	if errno != 0 {
		closeAll(master)
		return nil, errno
	}
	return []int{master, int(device)}, nil
}
