package egress

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"code.dny.dev/ssrf"
	"golang.org/x/net/idna"

	"albert/internal/hostname"
)

// ErrRefused means that Albert would not connect. Trying again cannot help.
var ErrRefused = errors.New("connection not allowed")

// A rule decides whether destination, a host:port, may be reached at address.
type rule func(destination string, address netip.Addr) error

// Destination is the host:port that a request for an http or https URL dials.
func Destination(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), DefaultPort(u.Scheme)))
}

// Site is a configured URL's host as the gate knows it, with its port unless that is 443.
func Site(u *url.URL) string {
	host, port := splitHost(Destination(u))
	return strings.TrimSuffix(net.JoinHostPort(host, strconv.Itoa(port)), ":443")
}

// normalHost spells a configured host as it is dialled, and as a link to it would be.
func normalHost(host string) string {
	if strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		if ascii, err := idna.Lookup.ToASCII(host); err == nil {
			host = ascii
		}
	}
	return hostname.Normal(host)
}

// DefaultPort is the port of an address that names none.
func DefaultPort(scheme string) string {
	if scheme == "http" {
		return "80"
	}
	return "443"
}

func publicOr(allowed []string) rule {
	allowed = slices.Clone(allowed)
	return func(destination string, address netip.Addr) error {
		named := func(entry string) bool { return same(entry, destination) }
		if isPublic(address) || slices.ContainsFunc(allowed, named) {
			return nil
		}
		return refuse(destination, address.String()+" is a local or reserved address, and this host and port are not configured")
	}
}

func onlyLocal(allowed string) rule {
	return func(destination string, address netip.Addr) error {
		if !same(allowed, destination) {
			return refuse(destination, "it is not the configured host and port")
		}
		if !isLocal(address) {
			return refuse(destination, address.String()+" is neither on this machine nor on a private network")
		}
		return nil
	}
}

// asNamed admits a local address only where the destination itself shows it,
// so the owner who reads the destination knows where it leads.
func asNamed(destination string, address netip.Addr) error {
	host, _, _ := net.SplitHostPort(destination)
	address = address.Unmap()
	switch {
	case same(host, "localhost"):
		if !address.IsLoopback() {
			return refuse(destination, address.String()+" is not on this machine")
		}
		return nil
	case isPublic(address):
		return nil
	case !isLocal(address) || address.IsUnspecified():
		return refuse(destination, address.String()+" is a reserved address")
	case host != address.String():
		return refuse(destination, "this name leads to "+address.String()+", a local address, which must be granted as that address")
	}
	return nil
}

// same ignores ASCII case only: Unicode folding would equate different hosts.
func same(a, b string) bool { return len(a) == len(b) && strings.EqualFold(a, b) }

func isPublic(address netip.Addr) bool {
	if ssrf.IPv6NAT64Prefix.Contains(address) {
		// On an IPv6-only network this is how every IPv4 host is reached.
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsValid() && ssrf.New().SafeAddr(address.Unmap()) == nil
}

func isLocal(address netip.Addr) bool {
	address = address.Unmap()
	// Mesh VPNs number their machines from the shared address space.
	shared := netip.PrefixFrom(netip.AddrFrom4([4]byte{100, 64}), 10)
	// A connection to 0.0.0.0, which servers print as their address, stays on this machine.
	return address.IsLoopback() || address.IsUnspecified() || address.IsPrivate() || shared.Contains(address)
}

func refuse(destination, why string) error {
	return fmt.Errorf("%w to %q: %s", ErrRefused, destination, why)
}
