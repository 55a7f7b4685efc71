package vm

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/guest/vmguest"
	"albert/internal/home/hometest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/parser"
	"albert/internal/sandbox/sandboxtest"
)

const standInName = "vm-stand-in"

var must = hometest.Must

func TestMain(m *testing.M) {
	parser.Main()
	sandboxtest.Main()
	if os.Args[0] == standInName {
		fmt.Fprintln(os.Stderr, standIn())
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// standIn is the real guest, with this computer for its image and its kernel.
func standIn() error {
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return err
	}
	return vmguest.ServeWith(os.Stdin, func([]byte, time.Time) error { return nil })
}

// processes is a monitor whose machines are stand-ins, in namespaces of their own.
type processes struct{}

func (processes) Name() string { return "processes" }
func (processes) Close() error { return nil }

func (processes) Start(context.Context, int) (Machine, error) {
	ours, theirs := socketPair()
	defer theirs.Close()
	uid, gid := os.Getuid(), os.Getgid()
	child := &exec.Cmd{Path: "/proc/self/exe", Args: []string{standInName}, Stdin: theirs, SysProcAttr: &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT},
	}}
	if err := child.Start(); err != nil {
		return nil, err
	}
	return process{ours, sync.OnceFunc(func() { _, _, _ = ours.Close(), child.Process.Kill(), child.Wait() })}, nil
}

type process struct {
	*os.File
	kill func()
}

func (p process) Close() error {
	p.kill()
	return nil
}

func socketPair() (ours, theirs *os.File) {
	pair := hometest.Value(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0))
	return os.NewFile(uintptr(pair[0]), "ours"), os.NewFile(uintptr(pair[1]), "theirs")
}

func needFUSE(t testing.TB) {
	if err := unix.Access("/dev/fuse", unix.R_OK|unix.W_OK); err != nil {
		t.Skipf("a stand-in for a machine needs /dev/fuse (%v); the tests on QEMU do not", err)
	}
}

func TestConformance(t *testing.T) {
	needFUSE(t)
	sandboxtest.Run(t, func(home string) sandbox.Backend { return New(home, processes{}) })
}
