package secret

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"albert/internal/hostname"
)

const (
	maxName  = 64
	maxValue = 256 << 10
)

// No error here quotes its input, which may be a secret typed in the wrong place.

// CheckName returns an error unless name can be the name of a secret.
func CheckName(name string) error {
	if len(name) > maxName || !isWord(name) {
		return fmt.Errorf("a secret's name has 1 to %d letters, digits, '_', '-' and '.', "+
			"and starts with neither of the last two; for example GITHUB_TOKEN", maxName)
	}
	return nil
}

func isWord(text string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
	return text != "" && text[0] != '-' && text[0] != '.' && strings.Trim(text, allowed) == ""
}

func checkValue(v Value) error {
	if strings.TrimSpace(v.Reveal()) == "" {
		return errors.New("the secret is empty; nothing was changed")
	}
	if len(v.Reveal()) > maxValue {
		return fmt.Errorf("the secret is larger than %d KiB; nothing was changed", maxValue>>10)
	}
	return nil
}

// normalHosts returns the hosts in lower case, sorted and without repeats.
func normalHosts(hosts []string) ([]string, error) {
	var normal []string
	for i, host := range hosts {
		host = strings.ToLower(strings.TrimSpace(host))
		if !isHost(host) {
			return nil, fmt.Errorf("host number %d is not a host name; write it like api.example.com "+
				"or api.example.com:8443, with no scheme, path or wildcard", i+1)
		}
		normal = append(normal, host)
	}
	slices.Sort(normal)
	return slices.Compact(normal), nil
}

func isHost(host string) bool {
	if name, port, err := net.SplitHostPort(host); err == nil {
		if _, ok := hostname.Port(port); !ok {
			return false
		}
		host = name
	}
	_, err := netip.ParseAddr(host)
	return err == nil || isWord(host)
}
