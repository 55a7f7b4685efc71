package egress

import (
	"context"
	"net"
	"net/netip"
)

// Dial connects to a host:port that the owner configured, whatever its address.
func Dial(ctx context.Context, hostPort string) (net.Conn, error) {
	return publicOr([]string{hostPort}).dial(ctx, "tcp", hostPort)
}

// DialGranted connects to a host:port that the owner granted to one call. A
// name leads only to a public address, and localhost only to loopback. A
// private address must be granted as that address. No closed host is reached.
func (c Closed) DialGranted(ctx context.Context, hostPort string) (net.Conn, error) {
	open := c.visit(true, resolve)
	return rule(func(destination string, address netip.Addr) error {
		if err := asNamed(destination, address); err != nil {
			return err
		}
		return open(destination, address)
	}).dial(ctx, "tcp", hostPort)
}

// Local reports whether the other end of conn is on this machine, so that what
// is sent in clear crosses no network.
func Local(conn net.Conn) bool {
	remote, ok := conn.RemoteAddr().(*net.TCPAddr)
	return ok && remote.IP.IsLoopback()
}
