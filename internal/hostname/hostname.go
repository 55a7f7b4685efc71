// Package hostname spells hosts and ports, so that every guard compares the same text. It does no I/O.
package hostname

import (
	"net/netip"
	"strconv"
	"strings"
)

// Normal is the one spelling of an ASCII name or a bare IP address: lower case
// with no final dot, IPv6 at its shortest, and IPv4 never inside IPv6.
func Normal(host string) string {
	if strings.Contains(host, ":") {
		if address, err := netip.ParseAddr(host); err == nil {
			return address.Unmap().String()
		}
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

// Port reads a port from 1 to 65535, and gives it without leading zeros.
func Port(text string) (port string, ok bool) {
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil || number == 0 {
		return "", false
	}
	return strconv.FormatUint(number, 10), true
}

// IsLoopback reports whether a host is this machine by its very spelling,
// whatever DNS answers.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.ToLower(host) == "localhost" || err == nil && address.IsLoopback()
}
