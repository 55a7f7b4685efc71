package quarantine

import (
	"errors"
	"net"
	"syscall"
)

// peerUser gives the user id at the other end of a Unix socket.
func peerUser(conn net.Conn) (uint32, error) {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return 0, err
	}
	var peer *syscall.Ucred
	failure := raw.Control(func(fd uintptr) {
		peer, err = syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	})
	if err = errors.Join(failure, err); err != nil {
		return 0, err
	}
	return peer.Uid, nil
}
