package seatbelt

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"albert/internal/libsystem"
	"albert/internal/sandbox"
)

// New returns the back end. No command can read albertHome, whatever the mounts say.
func New(albertHome string) sandbox.Backend {
	// Albert's home has a space in its path, which would break unquoted commands.
	return newBackend(albertHome, "/private/var/tmp", darwin{})
}

type darwin struct{}

func (darwin) launcher(p *profile) ([]string, error) {
	return append([]string{"/usr/bin/sandbox-exec"}, p.arguments()...), libsystem.KeepDescriptors()
}

func (darwin) processes() (pids []int, err error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
	for i := range all {
		pids = append(pids, int(all[i].Proc.P_pid))
	}
	return pids, err
}

// inside goes by the one thing that no process can shed or feign: only this
// call's profile tells its two marks apart.
func (darwin) inside(pid int, c call) bool {
	return !libsystem.MayRead(pid, c.closedMark()) && libsystem.MayRead(pid, c.openMark()) && c.marked()
}

func (darwin) usage(pid int) (int, int64) { return libsystem.Usage(pid) }

func (darwin) connected(pid, from, to int) bool { return libsystem.Connected(pid, from, to) }

func clone(from *os.File, to folder, name string) error {
	return unix.Fclonefileat(int(from.Fd()), to.fd, name, 0)
}

// unlock clears flags such as the Finder's "Locked", which keep an entry from being removed.
func unlock(dir folder, name string) {
	if stat, err := dir.lstat(name); err == nil && stat.Flags != 0 {
		wanted := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_FLAGS}
		_ = unix.Setattrlist(filepath.Join(dir.path, name), &wanted, make([]byte, 4), unix.FSOPT_NOFOLLOW) // removing it will tell
	}
}
