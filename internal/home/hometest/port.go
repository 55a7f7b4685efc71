package hometest

import (
	"errors"
	"fmt"
	"syscall"
)

// ReservedAddress gives a loopback address at which a test's server can listen,
// with SO_REUSEADDR as servers do. Until one does, it refuses connections.
//
// A socket stays bound to it for the life of this process, so Linux gives the
// port to no other test. It would, once a listener had been opened and closed.
func ReservedAddress() (string, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return "", err
	}
	syscall.CloseOnExec(socket)
	unbound := errors.Join(
		syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}),
		syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1),
	)
	bound, err := syscall.Getsockname(socket)
	if err := errors.Join(unbound, err); err != nil {
		return "", errors.Join(err, syscall.Close(socket))
	}
	return fmt.Sprint("127.0.0.1:", bound.(*syscall.SockaddrInet4).Port), nil
}
