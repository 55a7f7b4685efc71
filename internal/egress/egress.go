// Package egress is Albert's only way to the network. It judges the address
// that a socket is about to connect to, after name resolution, so no spelling
// of a host and no DNS answer leads anywhere else.
package egress

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

const (
	connectTimeout = 15 * time.Second
	idleTimeout    = 5 * time.Minute
	maxIdlePerHost = 8
	maxIdle        = 64
	maxHeaderBytes = 256 << 10
)

// Client reaches public addresses, and each allowed host:port whatever its
// address. It ignores proxy variables and returns redirects unfollowed. A
// refusal wraps ErrRefused. Requests have no deadline but their context's.
func Client(allowed ...string) *http.Client {
	return newClient(publicOr(allowed))
}

// LocalClient reaches only the given host:port, and only at a loopback or
// private address. It is for what must not cross the internet in clear.
func LocalClient(destination string) *http.Client {
	return newClient(onlyLocal(destination))
}

func newClient(check rule) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			DialContext:            check.dial,
			ForceAttemptHTTP2:      true,
			HTTP2:                  &http.HTTP2Config{SendPingTimeout: time.Minute},
			TLSHandshakeTimeout:    connectTimeout,
			IdleConnTimeout:        idleTimeout,
			MaxIdleConns:           maxIdle,
			MaxIdleConnsPerHost:    maxIdlePerHost,
			MaxResponseHeaderBytes: maxHeaderBytes,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (check rule) dial(ctx context.Context, network, destination string) (net.Conn, error) {
	dialer := net.Dialer{
		Timeout: connectTimeout,
		// Control runs before each connect(2), with the resolved address.
		Control: func(_, resolved string, _ syscall.RawConn) error {
			address, err := netip.ParseAddrPort(resolved)
			if err != nil {
				return refuse(destination, "its address cannot be read")
			}
			return check(destination, address.Addr())
		},
	}
	return dialer.DialContext(ctx, network, destination)
}
