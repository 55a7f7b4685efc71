package broker

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"albert/internal/egress"
	"albert/internal/hostname"
)

const maxHostLength = 253

// site is a host in its one spelling. With no port it stands for 80 and 443.
type site struct{ host, port string }

func parseSite(text string) (parsed site, ok bool) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host = text
		if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			host = text[1 : len(text)-1]
		}
	} else if port, ok = hostname.Port(port); !ok {
		return site{}, false
	}
	parsed = site{hostname.Normal(host), port}
	if address, err := netip.ParseAddr(host); err == nil {
		return parsed, address.Zone() == ""
	}
	return parsed, isName(strings.TrimSuffix(host, "."))
}

// isName refuses what some resolvers read as an address, such as 127.1 or 0x7f000001.
func isName(host string) bool {
	const digits = "0123456789"
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_." + digits
	labels := strings.Split(host, ".")
	last := strings.ToLower(labels[len(labels)-1])
	return len(host) <= maxHostLength && strings.Trim(host, allowed) == "" && !slices.Contains(labels, "") &&
		strings.Trim(last, digits) != "" && !strings.HasPrefix(last, "0x")
}

// parseTarget reads the authority of a URL, and fills in its scheme's port.
func parseTarget(scheme, authority string) (site, bool) {
	target, ok := parseSite(authority)
	target.port = cmp.Or(target.port, egress.DefaultPort(scheme))
	return target, ok && (scheme == "http" || scheme == "https")
}

func (s site) String() string {
	return strings.TrimSuffix(net.JoinHostPort(s.host, s.port), ":")
}

// authority is how a URL of that scheme writes the site.
func (s site) authority(scheme string) string {
	if s.port == egress.DefaultPort(scheme) {
		s.port = ""
	}
	return s.String()
}

// loopback can be told from the name, because the dialer holds a name to its word.
func (s site) loopback() bool { return hostname.IsLoopback(s.host) }

type sites []site

func parseSites(hosts []string) (all sites, err error) {
	for _, host := range hosts {
		parsed, ok := parseSite(strings.TrimSpace(host))
		if !ok {
			return nil, fmt.Errorf("%.80q is not a host; write it in ASCII like example.com or example.com:8443, "+
				"with no scheme, path or wildcard", host)
		}
		all = all.with(parsed)
	}
	return all, nil
}

func (all sites) with(more ...site) sites {
	for _, s := range more {
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

func (all sites) cover(target site) bool {
	web := target.port == "80" || target.port == "443"
	return slices.Contains(all, target) || web && slices.Contains(all, site{host: target.host})
}
