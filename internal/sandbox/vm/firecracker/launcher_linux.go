package firecracker

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox/backends"
	"albert/internal/sandbox/vm/vmm"
)

// A jailed machine's user and group are drawn from a range that lies above
// accounts, subordinate ids and systemd's containers.
const firstUser, users = 0x7000_0000, 0x0f00_0000

// launcher starts Firecracker, under the jailer unless that is empty.
type launcher struct {
	store           *vmm.Store
	program, jailer string
}

// launcher fails unless this computer can run Firecracker as it is configured.
func (m *Monitor) launcher(store *vmm.Store) (l launcher, err error) {
	l.store = store
	// The jailer names its folders after the real path.
	if l.program, err = backends.Locate(cmp.Or(m.options.Program, name)); err != nil {
		return l, fmt.Errorf("the firecracker program is missing (%w); install release 1.16 of Firecracker and its jailer", err)
	}
	if m.privileged {
		if l.jailer, err = backends.Locate(cmp.Or(m.options.Jailer, filepath.Join(filepath.Dir(l.program), "jailer"))); err != nil {
			return l, fmt.Errorf("as root, Firecracker runs only under its jailer (%w); install the one of the same release", err)
		}
	} else if m.options.Jailer != "" {
		return l, errors.New("a jailer is configured, and only root can use it; run Albert as root, or remove the setting to run Firecracker as yourself")
	}
	if err := unix.Access(m.kvmDevice, unix.R_OK|unix.W_OK); err != nil {
		return l, fmt.Errorf("cannot use %s (%w); turn on virtualisation and join the kvm group, or choose another sandbox", m.kvmDevice, err)
	}
	return l, nil
}

// command says how to run Firecracker in the private folder dir, and where its files go.
func (l launcher) command(dir string) (*exec.Cmd, folder) {
	arguments := []string{"--api-sock", apiSocket, "--level", "Error"}
	if l.jailer == "" {
		cmd := exec.Command(l.program, arguments...)
		cmd.Dir = dir
		return cmd, folder{dir, os.Geteuid(), os.Getegid()}
	}
	const id = "albert"
	user := firstUser + rand.IntN(users)
	// A process that changes its user loses its death signal. So a shell stays
	// root, as the first process of a PID namespace: when it dies, with Albert or
	// by Close, the kernel kills the jailed process, whatever that has done.
	cmd := exec.Command("/bin/sh", append([]string{
		"-c", `"$@"; exit $?`, "albert-jailer", l.jailer, "--id", id, "--exec-file", l.program, "--chroot-base-dir", dir,
		"--uid", strconv.Itoa(user), "--gid", strconv.Itoa(user), "--",
	}, arguments...)...)
	cmd.Dir = dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC}
	return cmd, folder{filepath.Join(dir, filepath.Base(l.program), id, "root"), user, user}
}
