package guest

import "golang.org/x/sys/unix"

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer closeAll(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}

// listen opens a free loopback port. The socket stays in the sandbox's network
// namespace whoever holds it, so the host can accept on it with no relay.
func listen() (sockets []int, port int, err error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, 0, err
	}
	var bound unix.Sockaddr
	err = steps(
		step{"bind", func() error { return unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}) }},
		step{"listen", func() error { return unix.Listen(fd, unix.SOMAXCONN) }},
		step{"read the port", func() (err error) { bound, err = unix.Getsockname(fd); return err }},
	)
	address, ok := bound.(*unix.SockaddrInet4)
	if !ok {
		closeAll(fd)
		return nil, 0, err
	}
	return []int{fd}, address.Port, nil
}
