package egress

import (
	"context"
	"net"
)

// Dial connects to a host:port that the owner configured, whatever its address.
func Dial(ctx context.Context, hostPort string) (net.Conn, error) {
	return publicOr([]string{hostPort}).dial(ctx, "tcp", hostPort)
}

// DialGranted connects to a host:port that the owner granted to one call. A
// name leads only to a public address, and localhost only to loopback. A
// private address must be granted as that address.
func DialGranted(ctx context.Context, hostPort string) (net.Conn, error) {
	return rule(asNamed).dial(ctx, "tcp", hostPort)
}

// Local reports whether the other end of conn is on this machine, so that what
// is sent in clear crosses no network.
func Local(conn net.Conn) bool {
	remote, ok := conn.RemoteAddr().(*net.TCPAddr)
	return ok && remote.IP.IsLoopback()
}
