// Package weblink gives a URL its one normal form, and tells whether the owner typed it.
package weblink

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"albert/internal/egress"
	"albert/internal/gate"
	"albert/internal/hostname"
)

const maxLinkBytes = 4000

// Link is an http or https URL in its one normal form: an ASCII host in lower
// case, no usual port, no fragment. What is gated, shown and sent is this form.
type Link struct{ url url.URL }

// Parse reads a URL, taking https where it has no scheme. Its errors repeat none of it.
func Parse(raw string) (Link, error) {
	raw, _, _ = strings.Cut(strings.TrimSpace(raw), "#")
	if len(raw) > maxLinkBytes {
		return Link{}, fmt.Errorf("the URL is longer than %d bytes", maxLinkBytes)
	}
	if !HasScheme(raw) {
		raw = "https://" + raw
	}
	u, err := url.Parse(raw)
	switch {
	case err != nil:
		return Link{}, errors.New("the URL is malformed; write it like https://example.com/page")
	case u.Scheme != "http" && u.Scheme != "https":
		return Link{}, errors.New("only http and https URLs can be fetched")
	case u.User != nil:
		return Link{}, errors.New("a URL may not hold a user name or password")
	}
	if u.Host, err = normalAuthority(u); err != nil {
		return Link{}, err
	}
	if u.Path == "" {
		u.Path = "/"
	}
	u.RawQuery = escapeQuery(u.RawQuery)
	return Link{*u}, nil
}

// HasScheme tells "mailto:ada" from "localhost:8080".
func HasScheme(raw string) bool {
	scheme, rest, found := strings.Cut(raw, ":")
	return found && !strings.ContainsAny(scheme, "./?[") && (rest == "" || rest[0] < '0' || rest[0] > '9')
}

func normalAuthority(u *url.URL) (string, error) {
	host, err := normalHost(u.Hostname())
	if err != nil || u.Port() == "" {
		return host, err
	}
	port, ok := hostname.Port(u.Port())
	switch {
	case !ok:
		return "", errors.New("the URL's port must be from 1 to 65535")
	case port == egress.DefaultPort(u.Scheme):
		return host, nil
	}
	return host + ":" + port, nil
}

var errHost = errors.New("the URL's host is neither a host name nor an IP address in its usual form")

func normalHost(host string) (string, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		switch address = address.Unmap(); {
		case address.Zone() != "":
			return "", errHost
		case address.Is6():
			return "[" + address.String() + "]", nil
		}
		return address.String(), nil
	}
	// Real hosts have underscores and double hyphens, which the strict profile refuses.
	profile := idna.New(idna.MapForLookup(), idna.BidiRule(), idna.VerifyDNSLength(true), idna.StrictDomainName(false), idna.CheckHyphens(false))
	name, err := profile.ToASCII(strings.TrimSuffix(host, "."))
	if err != nil || !utf8.ValidString(host) || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return "", errHost
	}
	// Some resolvers read 0x7f.1 and 2130706433 as addresses. No top-level domain starts with a digit.
	if last := name[strings.LastIndexByte(name, '.')+1:]; last == "" || '0' <= last[0] && last[0] <= '9' {
		return "", errHost
	}
	return name, nil
}

// escapeQuery escapes what a request line cannot hold, and leaves the rest as written.
func escapeQuery(query string) string {
	var escaped strings.Builder
	for _, b := range []byte(query) {
		if b <= ' ' || b > '~' || b == '"' || b == '<' || b == '>' {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

func (l Link) String() string { return l.url.String() }

// URL gives a copy of the link's parts.
func (l Link) URL() *url.URL { return &l.url }

// Site is the link's host, with its port unless that is the usual one.
func (l Link) Site() gate.Destination { return gate.Destination{Kind: gate.Site, Name: l.url.Host} }

// HostPort is what a request for the link dials.
func (l Link) HostPort() string { return egress.Destination(&l.url) }

// Literal reports whether the host shows by itself where it leads: an IP address, or localhost.
func (l Link) Literal() bool {
	return l.url.Hostname() == "localhost" || net.ParseIP(l.url.Hostname()) != nil
}

// Resolve reads the target of a redirect from l.
func (l Link) Resolve(location string) (Link, error) {
	target, err := l.url.Parse(location)
	if err != nil || location == "" {
		return Link{}, errors.New("the URL is malformed")
	}
	return Parse(target.String())
}

// Twin reports whether two links are on one site, give or take "www.".
func (l Link) Twin(other Link) bool {
	return strings.TrimPrefix(l.url.Host, "www.") == strings.TrimPrefix(other.url.Host, "www.")
}

// Secure reports whether the link is an https one.
func (l Link) Secure() bool { return l.url.Scheme == "https" }
