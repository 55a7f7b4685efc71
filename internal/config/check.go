package config

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"filippo.io/age"
	"github.com/bmatcuk/doublestar/v4"

	"albert/internal/hostname"
	"albert/internal/model/provider"
	"albert/internal/sandbox/backends"
	"albert/internal/zone"
)

// SecretStores lists the values that secret_store can take.
var SecretStores = []string{"keychain", "passphrase", "systemd", "file"}

// Providers lists the values that provider can take.
func Providers() []string {
	var names []string
	for _, preset := range provider.Presets() {
		names = append(names, preset.Name)
	}
	return names
}

// CheckURL says why address cannot be a server's base URL. It never quotes the
// address, which might hold a password.
func CheckURL(address string) error {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return errors.New("must be an http or https address, such as http://localhost:8080/v1")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return errors.New("must not hold a password, query or fragment; keys go in the secret store")
	}
	return nil
}

// CompleteURL adds the scheme that people leave out: http for this machine or a
// private address, else https. A bare word, which may be a key, is left as it is.
func CompleteURL(address string) string {
	u, err := url.Parse("//" + address)
	if err != nil || strings.Contains(address, "://") {
		return address
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	switch {
	case hostname.IsLoopback(u.Hostname()) || ip.IsPrivate():
		return "http://" + address
	case strings.Contains(u.Hostname(), ".") && (u.Port() != "" || u.Path != ""):
		return "https://" + address
	}
	return address
}

// check names the first key whose value cannot be used, and says why.
func (c Config) check() (key, problem string) {
	const most = 1<<31 - 1
	for _, p := range [][2]string{
		{"version", between(c.Version, 1, Version)},
		{"provider", oneOf(c.Provider, Providers())},
		{"base_url", address(c.BaseURL)},
		{"model", when(strings.TrimSpace(c.Model) == "", "is missing; name the agent's model")},
		{"context_tokens", when(c.ContextTokens != 0, between(c.ContextTokens, LeastContextTokens, most))},
		{"first_token_seconds", between(c.FirstTokenSeconds, 1, 86400)},
		{"workspaces", when(len(c.Workspaces) == 0, "must name at least one folder")},
		{"workspaces", absolute(c.Workspaces)},
		{"references", absolute(c.References)},
		{"hidden_patterns", globs(c.HiddenPatterns)},
		{"toolchains", absolute(c.Toolchains)},
		{"toolchain_bins", absolute(c.ToolchainBins)},
		{"secret_store", oneOf(c.SecretStore, SecretStores)},
		{"sandbox", oneOf(c.Sandbox, backends.Names())},
		{"isolation.program", program(c.Isolation.Program)},
		{"isolation.jailer", program(c.Isolation.Jailer)},
		{"isolation.image_hash", when(strings.Trim(c.Isolation.ImageHash, "0123456789abcdef") != "", "must be what `albert sandbox build-image` wrote")},
		{"quarantine_key", when(c.QuarantineKey != "", recipient(c.QuarantineKey))},
		{"time_zone", timeZone(c.TimeZone)},
		{"daily_tokens", between(c.DailyTokens, 1, most)},
		{"steps_per_turn", between(c.StepsPerTurn, 1, 10_000)},
		{"undo_mb", between(c.UndoMB, 1, most)},
		{"limits.memory_mb", between(c.Limits.MemoryMB, 0, most)},
		{"limits.processes", between(c.Limits.Processes, 0, most)},
		{"limits.disk_mb", between(c.Limits.DiskMB, 0, most)},
		{"web.port", between(c.Web.Port, 0, 65535)},
		{"web.issuer", when(c.Web.Issuer != "", address(c.Web.Issuer))},
		{"web.issuer", when(c.Web.Issuer != "" && (c.Web.ClientID == "" || c.Web.Subject == ""), "needs client_id and subject too")},
		{"web.issuer", when(c.Web.Issuer != "" && c.Web.Port == 0, "needs a fixed web.port, such as 25237, for its redirect address")},
	} {
		if p[1] != "" {
			return p[0], p[1]
		}
	}
	return "", ""
}

func timeZone(name string) string {
	_, err := zone.Load(name)
	return when(name != "" && err != nil, "must be an IANA name with its capitals, such as Europe/Berlin, or empty for this machine's")
}

func when(condition bool, problem string) string {
	if condition {
		return problem
	}
	return ""
}

func between(value, least, most int) string {
	return when(value < least || value > most, fmt.Sprintf("must be between %d and %d", least, most))
}

func oneOf(value string, choices []string) string {
	return when(!slices.Contains(choices, value), "must be one of: "+strings.Join(choices, ", "))
}

func address(value string) string {
	if err := CheckURL(value); err != nil {
		return err.Error()
	}
	return ""
}

func recipient(key string) string {
	_, err := age.ParseRecipients(strings.NewReader(key)) //nolint:staticcheck // takes every kind of key that the quarantine may have
	return when(err != nil, "must be the public key that `albert init` wrote, which starts with age1")
}

func absolute(paths []string) string {
	for _, path := range paths {
		if !filepath.IsAbs(path) && !strings.HasPrefix(path+"/", "~/") {
			return fmt.Sprintf("holds %q; write the whole path, starting with / or ~/", path)
		}
	}
	return ""
}

func program(path string) string {
	return when(path != "" && !filepath.IsAbs(path), "must be a whole path, starting with /")
}

func globs(patterns []string) string {
	for _, pattern := range patterns {
		if strings.TrimSpace(pattern) == "" || !doublestar.ValidatePattern(pattern) {
			return fmt.Sprintf("holds %q, which is not a pattern such as \"*.kdbx\" or \"private/**\"", pattern)
		}
	}
	return ""
}
