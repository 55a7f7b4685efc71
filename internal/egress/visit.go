package egress

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
)

// ErrClosed is the refusal of a host that the owner configured for another purpose.
var ErrClosed = fmt.Errorf("%w: the host is set up for another purpose", ErrRefused)

// Closed lists the host:ports that the owner configured for other purposes.
type Closed []string

// Client is for one visit to a host:port that a model or a stranger chose. It
// reaches public addresses, loopback and private ones only if local is set, and
// no closed host under any name. It keeps no connection.
func (c Closed) Client(local bool) *http.Client {
	client := newClient(c.visit(local, resolve))
	client.Transport.(*http.Transport).DisableKeepAlives = true
	return client
}

// Dialer connects under the same rules as Client.
func (c Closed) Dialer(local bool) func(ctx context.Context, hostPort string) (net.Conn, error) {
	return func(ctx context.Context, hostPort string) (net.Conn, error) {
		return c.visit(local, resolve).dial(ctx, "tcp", hostPort)
	}
}

// Names reports whether a host:port is on the list by that very name.
func (c Closed) Names(destination string) bool {
	host, port := splitHost(destination)
	return slices.ContainsFunc(c, func(entry string) bool {
		closedHost, closedPort := splitHost(entry)
		return closedPort == port && closedHost == host
	})
}

func (c Closed) visit(local bool, lookup func(host string) []netip.Addr) rule {
	return func(destination string, address netip.Addr) error {
		switch {
		case c.Names(destination):
			return ErrClosed
		case isPublic(address): // many sites share one public address
			return nil
		case !local || !isLocal(address):
			return refuse(destination, address.String()+" is a local or reserved address")
		}
		_, port := splitHost(destination)
		leadsThere := func(closed netip.Addr) bool { return sameMachine(closed, address) }
		for _, entry := range c {
			if host, closedPort := splitHost(entry); closedPort == port {
				if addresses := lookup(host); len(addresses) == 0 || slices.ContainsFunc(addresses, leadsThere) {
					return ErrClosed
				}
			}
		}
		return nil
	}
}

func splitHost(hostPort string) (host string, port int) {
	host, digits, _ := net.SplitHostPort(hostPort)
	port, _ = strconv.Atoi(digits)
	return normalHost(host), port
}

func sameMachine(a, b netip.Addr) bool {
	a, b = a.Unmap(), b.Unmap()
	here := func(address netip.Addr) bool { return address.IsLoopback() || address.IsUnspecified() }
	return a == b || here(a) && here(b)
}

func resolve(host string) []netip.Addr {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host) // with none, the rule refuses
	return addresses
}
