package egress

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

// These tests call the rules as functions. Nothing here opens a socket.

func TestAddresses(t *testing.T) {
	for _, tc := range []struct {
		public, local bool
		addresses     string
	}{
		{true, false, "11.0.0.1 172.32.0.1 100.128.0.1 2600::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1"},
		{false, true, `127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 0.0.0.0 :: 10.0.0.1 ::ffff:10.0.0.1
			172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 fd00::1`},
		{false, false, `169.254.169.254 ::ffff:169.254.169.254 fe80::1 fe80::1%eth0 fec0::1 0.1.2.3 192.0.0.192 192.0.2.1
			198.18.0.1 224.0.0.1 ff02::1 240.0.0.1 255.255.255.255 2001:db8::1 2001:db8::1%eth0
			::127.0.0.1 64:ff9b::127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1`},
	} {
		for text := range strings.FieldsSeq(tc.addresses) {
			address := netip.MustParseAddr(text)
			expect(t, "public "+text, publicOr(nil)("a.test:443", address), tc.public)
			expect(t, "local "+text, onlyLocal("a.test:443")("a.test:443", address), tc.local)
		}
	}
	expect(t, "no address", publicOr(nil)("a.test:443", netip.Addr{}), false)
}

func TestOnlyTheExactHostAndPortIsAllowed(t *testing.T) {
	private := netip.MustParseAddr("10.0.0.1")
	for destination, want := range map[string]bool{
		"desk.test:8080":      true,
		"DESK.test:8080":      true,
		"desk.test:8081":      false,
		"desk.test:80":        false,
		"a.desk.test:8080":    false,
		"10.0.0.1:8080":       false,
		"des\u212a.test:8080": false,
	} {
		expect(t, destination, publicOr([]string{"other.test:1", "desk.test:8080"})(destination, private), want)
		expect(t, destination, onlyLocal("desk.test:8080")(destination, private), want)
	}
}

func TestDestination(t *testing.T) {
	for text, want := range map[string]string{
		"https://a.test/x": "a.test:443", "http://a.test": "a.test:80", "http://[::1]:81/": "[::1]:81",
	} {
		u, err := url.Parse(text)
		if err != nil || Destination(u) != want {
			t.Errorf("%s: got %s, %v", text, Destination(u), err)
		}
	}
}

func expect(t *testing.T, what string, err error, allowed bool) {
	t.Helper()
	if allowed && err != nil || !allowed && !errors.Is(err, ErrRefused) {
		t.Errorf("%s: got %v, want allowed = %v", what, err, allowed)
	}
}

func TestAGrantLeadsOnlyWhereItsNameShows(t *testing.T) {
	for _, tc := range []struct {
		destination, address string
		allowed              bool
	}{
		{"a.test:443", "11.0.0.1", true},
		{"11.0.0.1:22", "11.0.0.1", true},
		{"localhost:3000", "127.0.0.1", true},
		{"localhost:3000", "::1", true},
		{"127.0.0.1:3000", "127.0.0.1", true},
		{"[::1]:3000", "::1", true},
		{"192.168.1.5:80", "::ffff:192.168.1.5", true},
		{"a.test:443", "127.0.0.1", false},
		{"a.test:443", "::ffff:10.0.0.1", false},
		{"a.test:443", "64:ff9b::10.0.0.1", false},
		{"localhost.a.test:443", "127.0.0.1", false},
		{"127.0.0.1.a.test:443", "127.0.0.1", false},
		{"localhost:80", "10.0.0.1", false},
		{"localhost:80", "11.0.0.1", false},
		{"0.0.0.0:80", "0.0.0.0", false},
		{"169.254.169.254:80", "169.254.169.254", false},
		{"[fe80::1]:80", "fe80::1", false},
	} {
		expect(t, tc.destination+" at "+tc.address, asNamed(tc.destination, netip.MustParseAddr(tc.address)), tc.allowed)
	}
}
