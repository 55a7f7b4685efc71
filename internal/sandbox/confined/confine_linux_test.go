package confined

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// Go code stands in for input that has taken over its process.
func TestConfinementHoldsAgainstNativeCode(t *testing.T) {
	const variable = "ALBERT_TEST_DECOY"
	if decoy := os.Getenv(variable); decoy != "" {
		fmt.Print(escapes(decoy))
		os.Exit(0)
	}
	decoy := filepath.Join(t.TempDir(), "decoy")
	if err := os.WriteFile(decoy, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = []string{variable + "=" + decoy}
	if out, err := child.CombinedOutput(); err != nil || string(out) != "[]" {
		t.Errorf("the confined process could: %s (%v)", out, err)
	}
}

func escapes(decoy string) (worked []string) {
	// The child of Listen is the least confined, and holds a socket.
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return []string{err.Error()}
	}
	locked, confined, opened := make(chan struct{}), make(chan struct{}), make(chan error)
	second := func(_ any, err error) error { return err }
	go func() {
		runtime.LockOSThread()
		close(locked)
		<-confined
		opened <- second(unix.Open(decoy, unix.O_RDONLY, 0))
	}()
	<-locked
	if err := confine(32, 10, true); err != nil {
		return []string{err.Error()}
	}
	close(confined)
	for name, err := range map[string]error{
		"open":                    second(unix.Open(decoy, unix.O_RDONLY, 0)),
		"open on an older thread": <-opened,
		"stat":                    unix.Stat(decoy, new(unix.Stat_t)),
		"make a folder":           unix.Mkdir(decoy+".d", 0o700),
		"make a socket":           second(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)),
		"signal":                  unix.Kill(os.Getpid(), 0),
		"map 8 GB":                second(unix.Mmap(-1, 0, 8<<30, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)),
	} {
		if err == nil {
			worked = append(worked, name)
		}
	}
	if err := unix.Connect(socket, &unix.SockaddrUnix{Name: decoy}); !errors.Is(err, unix.EPERM) {
		worked = append(worked, "connect")
	}
	if err := unix.Exec(decoy+".missing", nil, nil); !errors.Is(err, unix.EPERM) {
		worked = append(worked, "exec")
	}
	if pid, _, errno := unix.RawSyscall(unix.SYS_CLONE, uintptr(unix.SIGCHLD), 0, 0); errno == 0 {
		if pid == 0 {
			unix.Exit(0)
		}
		worked = append(worked, "fork")
	}
	return worked
}
