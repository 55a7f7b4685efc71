package guest

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

const landlockWrites = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
	unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
	unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
	unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
	unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK

// fenceWrites lets this thread write only to devices and beneath the given
// folders. It is a second wall behind the read-only mounts, which do not need
// it, so a kernel without Landlock goes without.
func fenceWrites(folders []string) error {
	const firstWithRenames = 2
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || version < firstWithRenames {
		return nil
	}
	handled := uint64(landlockWrites) // the first field of landlock_ruleset_attr; the rest are optional
	rules, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return fmt.Errorf("create Landlock rules: %w", errno)
	}
	defer closeAll(int(rules))
	for _, folder := range append([]string{"/dev"}, folders...) {
		if err := allowWrites(rules, folder); err != nil && !absent(err) {
			return fmt.Errorf("add a Landlock rule for %q: %w", folder, err)
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rules, 0, 0); errno != 0 {
		return fmt.Errorf("enforce Landlock rules: %w", errno)
	}
	return nil
}

func allowWrites(rules uintptr, folder string) error {
	fd, err := openPath(folder)
	if err != nil {
		return err
	}
	defer closeAll(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: landlockWrites, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, rules, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
