package libsystem

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Confine puts this process under a Seatbelt profile, for good.
func Confine(profile string) error {
	var reason *byte
	if system().sandboxInit(profile, 0, &reason) != 0 {
		return fmt.Errorf("apply a Seatbelt profile: %s", unix.BytePtrToString(reason))
	}
	return nil
}

// MayRead reports whether the sandbox of a process, if it has one, lets it read
// an existing file.
func MayRead(pid int, file string) bool {
	const byPath, unlogged = 1, 0x40000000
	path, err := unix.BytePtrFromString(file)
	return err == nil && system().sandboxCheck(int32(pid), "file-read-data", byPath|unlogged, path, 0, 0, 0, 0, path) == 0
}

// KeepDescriptors keeps those that this process inherited from reaching its children.
func KeepDescriptors() error {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
	return err
}
