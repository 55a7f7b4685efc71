package vmguest

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// openVsock takes the host's one connection. A snapshot keeps a listening socket
// but no connection, so it is taken during the wait.
func openVsock() (io.ReadWriteCloser, error) {
	listener, err := unix.Socket(unix.AF_VSOCK, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(listener)
	if err := unix.Bind(listener, &unix.SockaddrVM{CID: unix.VMADDR_CID_ANY, Port: VsockPort}); err != nil {
		return nil, err
	}
	if err := unix.Listen(listener, 1); err != nil {
		return nil, err
	}
	announce()
	for {
		conn, _, err := unix.Accept4(listener, unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK)
		if err == nil {
			return os.NewFile(uintptr(conn), "vsock"), nil
		}
		if !errors.Is(err, unix.EINTR) {
			return nil, err
		}
	}
}
