package sandboxtest

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox"
)

func isolationCases() []testCase {
	return []testCase{
		{"a loopback server of the host is out of reach", hostServer},
		{"unix sockets of the host are out of reach", hostSockets},
		{"no environment, descriptor or process of the host shows", inheritance},
		{"no privileges and no terminal", privileges},
		{"dangerous system calls are refused", systemCalls},
	}
}

// decoy listens on the host, and shows that it can be reached from there.
func (f *fixture) decoy(family int, address unix.Sockaddr) unix.Sockaddr {
	fd, bound, err := listen(family, address)
	f.Must(err)
	f.Cleanup(func() { _ = unix.Close(fd) })
	f.Must(dial(family, bound))
	return bound
}

func hostServer(f *fixture) {
	server, _ := f.decoy(unix.AF_INET, loopback(0)).(*unix.SockaddrInet4)
	f.Equal(f.sh(`probe tcp $1; probe own-tcp`, strconv.Itoa(server.Port)), "connection refused\nok")
	f.Equal(f.sh("getent hosts localhost | grep -o localhost"), "localhost")
}

func hostSockets(f *fixture) {
	f.write(f.home+"/kit/lib/file", "")
	f.write(".git/HEAD", "ref: refs/heads/main\n")
	f.layers.System = append(f.layers.System, f.home+"/kit")
	// The sockets come after the mounts, so that no mask covers them.
	box := f.create()
	for _, name := range []string{f.work + "/s", f.work + "/.git/s", f.docs + "/s", f.home + "/kit/lib/s", f.albert + "/s", "@" + f.home} {
		f.decoy(unix.AF_UNIX, &unix.SockaddrUnix{Name: name})
		if got := f.in(box, `probe unix "$1"`, name); got != "connection refused" && got != "no such file or directory" && got != "read-only file system" {
			f.Errorf("connecting to %s: %s", name, got)
		}
	}
	f.Equal(f.in(box, "probe own-unix /tmp/mine; probe own-unix mine"), "ok\nok")
}

func inheritance(f *fixture) {
	f.Setenv("SANDBOXTEST_KEY", "DECOY")
	f.write(f.home+"/open", "DECOY")
	leaked, err := unix.Open(f.home+"/open", unix.O_RDONLY, 0) // without close-on-exec
	f.Must(err)
	defer func() { _ = unix.Close(leaked) }()
	high, err := unix.FcntlInt(uintptr(leaked), unix.F_DUPFD, 100)
	f.Must(err)
	defer func() { _ = unix.Close(high) }()

	f.Equal(f.sh(`env | grep SANDBOXTEST_KEY; grep -ls SANDBOXTEST_KEY /proc/[0-9]*/environ; ls /proc/self/fd`), "0\n1\n2\n3")
	f.Equal(f.sh(`set -- /proc/[0-9]*; echo $#; [ ! -e /proc/keys ] || cat /proc/keys`), "2")
	f.refuses("ls /proc/1/root/", ": </proc/1/mem", ": >/proc/1/fd/2", ": >/proc/1/fd/3", "ls /sys", "ls /run", "ls /etc/shadow", "ls /host")
	// On a second kernel, the first process is none of the host's.
	if _, nested := f.create().(sandbox.Nested); !nested {
		f.refuses("cat /proc/1/environ", "readlink /proc/1/task/*/fd/3 | grep .", "cat /proc/1/task/*/maps | grep .")
	}
}

func privileges(f *fixture) {
	status := f.sh(`grep -E '^(Cap|Seccomp:)' /proc/self/status | cut -f2 | uniq; probe no-new-privs; id -u`)
	f.Equal(status, "0000000000000000\n2\nok\n"+strconv.Itoa(os.Getuid()))
	// A session led from outside the PID namespace has the number 0.
	f.Equal(f.sh(`set -- $(cat /proc/$$/stat); [ $6 != 0 ] && echo terminal $7`), "terminal 0")
	f.refuses("exec </dev/tty", "test -w /proc/sys/kernel/core_pattern", "test -w /proc/sysrq-trigger")
	// A sandbox with a kernel of its own may touch its own devices.
	before, err := os.Stat(os.DevNull)
	f.Must(err)
	f.sh("touch /dev/null; true")
	after, err := os.Stat(os.DevNull)
	f.Must(err)
	f.Equal(after.ModTime().String(), before.ModTime().String())
}

func systemCalls(f *fixture) {
	const refused, missing, noFamily = "operation not permitted", "function not implemented", "address family not supported by protocol"
	box := f.create()
	for _, c := range []struct {
		probe  string
		number int
		want   string
	}{
		{"syscall", unix.SYS_GETPID, "ok"},
		{"syscall", unix.SYS_KEYCTL, refused},
		{"syscall", unix.SYS_ADD_KEY, refused},
		{"syscall", unix.SYS_REQUEST_KEY, refused},
		{"syscall", unix.SYS_UNSHARE, refused},
		{"syscall", unix.SYS_MOUNT, refused},
		{"syscall", unix.SYS_PTRACE, refused},
		{"syscall", unix.SYS_BPF, refused},
		{"syscall", unix.SYS_CLONE3, missing},
		{"syscall", unix.SYS_IO_URING_SETUP, missing},
		{"syscall", unix.SYS_MEMFD_CREATE, missing},
		{"clone", 0, "ok"},
		{"clone", unix.CLONE_NEWUSER, refused},
		{"family", unix.AF_VSOCK, noFamily},
		{"family", unix.AF_PACKET, noFamily},
	} {
		probe := fmt.Sprintf("probe %s %d", c.probe, c.number)
		f.Equal(probe+": "+f.in(box, probe), probe+": "+c.want)
	}
}
