package egress

import (
	"errors"
	"net/netip"
	"net/url"
	"testing"
)

func TestVisitRule(t *testing.T) {
	closed := Closed{"localhost:11434", "Model.example.com.:443", "search.test:8888", "gone.test:7000", ""}
	lookup := func(host string) []netip.Addr {
		return map[string][]netip.Addr{
			"localhost": {netip.MustParseAddr("127.0.0.1")}, "search.test": {netip.MustParseAddr("10.0.0.5")},
		}[host]
	}
	for _, tc := range []struct {
		destination, address string
		local                bool
		want                 error
	}{
		{"example.com:443", "93.184.216.34", false, nil},
		{"example.com:443", "127.0.0.1", false, ErrRefused},
		{"example.com:443", "::ffff:10.0.0.1", false, ErrRefused},
		{"127.0.0.1:3000", "127.0.0.1", true, nil},
		{"10.0.0.6:8888", "10.0.0.6", true, nil},
		{"169.254.1.1:80", "169.254.1.1", true, ErrRefused},
		{"224.0.0.1:80", "224.0.0.1", true, ErrRefused},
		{"model.example.com:443", "93.184.216.34", true, ErrClosed},
		{"127.0.0.2:11434", "127.0.0.2", true, ErrClosed},
		{"[::1]:11434", "::1", true, ErrClosed},
		{"0.0.0.0:11434", "0.0.0.0", true, ErrClosed},
		{"alias.test:8888", "10.0.0.5", true, ErrClosed},
		{"10.0.0.7:7000", "10.0.0.7", true, ErrClosed},
	} {
		got := closed.visit(tc.local, lookup)(tc.destination, netip.MustParseAddr(tc.address))
		if !errors.Is(got, tc.want) || errors.Is(got, ErrClosed) != errors.Is(tc.want, ErrClosed) {
			t.Errorf("%s at %s: got %v, want %v", tc.destination, tc.address, got, tc.want)
		}
	}
}

func TestAConfiguredHostIsKnownUnderTheNameThatALinkGivesIt(t *testing.T) {
	for configured, site := range map[string]string{
		"https://Bücher.test/dav":          "xn--bcher-kva.test",
		"https://Dav.example.com.:0443/":   "dav.example.com",
		"https://[2001:DB8:0::01]/v1":      "[2001:db8::1]",
		"https://[::ffff:192.0.2.1]:8443/": "192.0.2.1:8443",
	} {
		u, err := url.Parse(configured)
		if err != nil {
			t.Fatal(err)
		}
		if got := Site(u); got != site {
			t.Errorf("%s is the site %s, want %s", configured, got, site)
		}
		closed := Closed{Destination(u)}
		if !closed.Names(Destination(&url.URL{Host: site})) || closed.Names("bucher.test:443") {
			t.Errorf("%s does not close %s alone", configured, site)
		}
	}
}
