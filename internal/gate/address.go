package gate

import (
	"errors"
	"strconv"
	"strings"

	"albert/internal/hostname"
)

// Address is a destination taken apart, or a pattern for destinations:
// "example.com", "example.com:8443", "*.example.com", "ada@example.com" or
// "*@example.com".
type Address struct {
	kind             DestinationKind
	user, host, port string
}

// ParseAddress reads a pattern, and refuses one that no destination could match.
func ParseAddress(text string) (Address, error) {
	kind := Site
	if strings.Contains(text, "@") {
		kind = Recipient
	}
	a := addressOf(Destination{Kind: kind, Name: text})
	letters := "abcdefghijklmnopqrstuvwxyz0123456789-_."
	if strings.HasPrefix(text, "[") {
		letters = "abcdef0123456789:."
	}
	host := strings.TrimPrefix(a.host, "*.")
	if host == "" || host[0] == '.' || strings.Trim(host, letters) != "" {
		return Address{}, errors.New(`write only a host or a mail address in ASCII, such as ` +
			`"example.com", "example.com:8443", "*.example.com" or "ada@example.com"`)
	}
	if _, ok := hostname.Port(a.port); a.port != "" && !ok {
		return Address{}, errors.New(`write only a host and a port from 1 to 65535, with no "https://" and no path`)
	}
	if kind == Recipient && a.user != "*" && (a.user == "" || strings.ContainsAny(a.user, "*@<>, :/")) {
		return Address{}, errors.New(`write one mail address, such as "ada@example.com", or "*@example.com" for all at a domain`)
	}
	return a, nil
}

// Kind tells a site from a recipient.
func (a Address) Kind() DestinationKind { return a.kind }

func addressOf(d Destination) Address {
	a := Address{kind: d.Kind, host: strings.ToLower(d.Name)}
	if at := strings.LastIndexByte(a.host, '@'); d.Kind == Recipient && at >= 0 {
		a.user, a.host = a.host[:at], a.host[at+1:]
	}
	colon := strings.LastIndexByte(a.host, ':')
	if d.Kind == Site && colon > 0 && (a.host[colon-1] == ']' || strings.Count(a.host, ":") == 1) {
		a.host, a.port = a.host[:colon], a.host[colon+1:]
		if number, err := strconv.Atoi(a.port); err == nil {
			a.port = strconv.Itoa(number) // "0443" is 443
		}
	}
	a.host = hostname.Normal(strings.Trim(a.host, "[]"))
	return a
}

// names reports whether the pattern stands for exactly this destination. With
// no port, a site means the web's own ports.
func (a Address) names(to Address) bool {
	domain, open := strings.CutPrefix(a.host, "*.")
	return (a.host == to.host || open && beneath(to.host, domain)) &&
		a.kind == to.kind &&
		(a.user == to.user || a.user == "*" && to.user != "") &&
		(a.port == to.port || a.port == "" && webPort(to.port))
}

// spans is the wide reading: a domain takes in its subdomains, ports and
// mailboxes, and a mailbox its "+tag" forms.
func (a Address) spans(to Address) bool {
	domain := strings.TrimPrefix(a.host, "*.")
	if domain != to.host && !beneath(to.host, domain) {
		return false
	}
	if a.kind == Recipient {
		untagged, _, _ := strings.Cut(to.user, "+")
		return to.kind == Recipient && (a.user == "*" || a.user == to.user || a.user == untagged)
	}
	return a.port == "" || a.port == to.port || to.port == "" && webPort(a.port)
}

func beneath(host, domain string) bool {
	rest, found := strings.CutSuffix(host, domain)
	return found && strings.HasSuffix(rest, ".")
}

func webPort(port string) bool { return port == "80" || port == "443" }
