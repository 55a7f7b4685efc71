package sandboxtest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const probeVariable = "SANDBOXTEST_PROBE"

// Main turns the test binary into a probe when the suite runs it inside a
// sandbox, for what a shell cannot try. Otherwise it returns at once.
func Main() {
	if os.Getenv(probeVariable) == "" {
		return
	}
	if err := runProbe(os.Args[1], os.Args[len(os.Args)-1]); err != nil {
		fmt.Println(err)
	} else {
		fmt.Println("ok")
	}
	os.Exit(0)
}

func (f *fixture) probe() string {
	binary, err := os.Executable()
	f.Must(err)
	binary, err = filepath.EvalSymlinks(binary)
	f.Must(err)
	return binary
}

func runProbe(name, argument string) error {
	number, _ := strconv.Atoi(argument) // not every probe takes one
	switch name {
	case "tcp":
		return dial(unix.AF_INET, loopback(number))
	case "unix":
		return dial(unix.AF_UNIX, &unix.SockaddrUnix{Name: argument})
	case "own-tcp":
		return dialSelf(unix.AF_INET, loopback(0))
	case "own-unix":
		return dialSelf(unix.AF_UNIX, &unix.SockaddrUnix{Name: argument})
	case "family":
		_, err := unix.Socket(number, unix.SOCK_STREAM, 0)
		return err
	case "syscall":
		if _, _, errno := unix.Syscall6(uintptr(number), 0, 0, 0, 0, 0, 0); errno != 0 {
			return errno
		}
		return nil
	case "no-new-privs":
		if set, err := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0); set != 1 {
			return errors.Join(errors.New("not set"), err)
		}
		return nil
	case "clone":
		_, err := syscall.ForkExec("/bin/true", nil, &syscall.ProcAttr{Sys: &syscall.SysProcAttr{Cloneflags: uintptr(number)}})
		return err
	case "hold-private":
		return hold(number, unix.MAP_PRIVATE)
	case "hold-shared":
		return hold(number, unix.MAP_SHARED)
	default:
		return fmt.Errorf("no probe is named %q", name)
	}
}

func loopback(port int) unix.Sockaddr {
	return &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}
}

func listen(family int, address unix.Sockaddr) (fd int, bound unix.Sockaddr, err error) {
	if fd, err = unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err != nil {
		return 0, nil, err
	}
	if err := unix.Bind(fd, address); err != nil {
		return 0, nil, err
	}
	if err := unix.Listen(fd, 8); err != nil {
		return 0, nil, err
	}
	bound, err = unix.Getsockname(fd)
	return fd, bound, err
}

func dial(family int, address unix.Sockaddr) error {
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	return unix.Connect(fd, address)
}

func dialSelf(family int, address unix.Sockaddr) error {
	_, bound, err := listen(family, address)
	if err != nil {
		return err
	}
	return dial(family, bound)
}

// hold uses some megabytes until it is killed.
func hold(megabytes, sharing int) error {
	memory, err := unix.Mmap(-1, 0, megabytes<<20, unix.PROT_READ|unix.PROT_WRITE, sharing|unix.MAP_ANONYMOUS)
	for page := range slices.Chunk(memory, os.Getpagesize()) {
		page[0] = 1
	}
	if err == nil {
		time.Sleep(time.Hour)
	}
	return err
}
