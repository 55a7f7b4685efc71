package registry

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"albert/internal/hostname"
	"albert/internal/mail/address"
	"albert/internal/visible"
)

// MaxAccounts bounds the accounts. Each is named in the tools' schemas.
const MaxAccounts = 20

// The ways to log in to an account.
const (
	PasswordAuth = "password"
	GoogleAuth   = "google"
)

// Account is a mail or calendar account. Its credential is in the secret store.
type Account struct {
	Name     string `json:"name"`
	Address  string `json:"address"`
	Username string `json:"username"`
	// IMAP and SMTP are host:port, and CalDAV is a URL. Each is empty if unused.
	IMAP   string `json:"imap,omitempty"`
	SMTP   string `json:"smtp,omitempty"`
	CalDAV string `json:"caldav,omitempty"`
	Auth   string `json:"auth"`
	// ClientID is the owner's OAuth client at Google.
	ClientID string `json:"client_id,omitempty"`
	// Issuer, when set, is a server that stands in for Google's.
	Issuer string `json:"issuer,omitempty"`
}

// Check refuses an account that could not be used, or only unsafely.
func (a Account) Check() error {
	if err := CheckOwner(a.Name); err != nil {
		return err
	}
	normal, err := address.Normal(a.Address)
	switch {
	case err != nil:
		return err
	case normal != a.Address:
		return fmt.Errorf("write the address as %s", normal)
	case a.Username == "" || len(a.Username) > 256 || visible.Line(a.Username) != a.Username:
		return errors.New("the user name must be one line of 1 to 256 bytes")
	case a.IMAP == "" && a.CalDAV == "":
		return errors.New("it needs an IMAP server, a CalDAV URL or both")
	case a.IMAP == "" && a.SMTP != "":
		return errors.New("an SMTP server needs an IMAP server, where sent mail is kept")
	case a.Auth != PasswordAuth && a.Auth != GoogleAuth:
		return fmt.Errorf("auth must be %q or %q", PasswordAuth, GoogleAuth)
	case a.Auth == GoogleAuth && a.ClientID == "":
		return errors.New("signing in with Google needs the ID of an OAuth client of the Desktop type")
	}
	return a.CheckServers()
}

// CheckServers is the part of Check that is about the servers' addresses.
func (a Account) CheckServers() error {
	return errors.Join(
		checkMailServer("IMAP", a.IMAP, "imap.example.com:993"), checkMailServer("SMTP", a.SMTP, "smtp.example.com:465"),
		checkAccountURL("CalDAV URL", a.CalDAV), checkAccountURL("issuer", a.Issuer),
	)
}

func checkMailServer(kind, hostPort, example string) error {
	if hostPort == "" {
		return nil
	}
	host, port, _ := net.SplitHostPort(hostPort)
	if _, ok := hostname.Port(port); !ok || host == "" || strings.Trim(strings.ToLower(host), "abcdefghijklmnopqrstuvwxyz0123456789.-_:") != "" {
		return fmt.Errorf("write the %s server as host:port, such as %s", kind, example)
	}
	return nil
}

// checkAccountURL does not quote the URL, which may hold a password.
func checkAccountURL(kind, text string) error {
	if text == "" {
		return nil
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "":
		return fmt.Errorf("write the %s in full, such as https://dav.example.com/", kind)
	case u.User != nil:
		return fmt.Errorf("the %s must hold no user name or password", kind)
	case u.Scheme != "https" && (u.Scheme != "http" || !hostname.IsLoopback(u.Hostname())):
		return fmt.Errorf("the %s must start with https://; only a loopback address may do without TLS", kind)
	}
	return nil
}

func checkAccounts(accounts []Account) error {
	if len(accounts) > MaxAccounts {
		return fmt.Errorf("there can be %d accounts; make room with `albert account remove`", MaxAccounts)
	}
	names := newNameList("account", errListedTwice)
	for _, a := range accounts {
		if err := names.add(a.Name, a.Check()); err != nil {
			return err
		}
	}
	return nil
}
