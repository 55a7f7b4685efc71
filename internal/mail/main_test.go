package mail

import (
	"os"
	"strings"
	"testing"

	"albert/internal/account"
	. "albert/internal/alberttest"
	"albert/internal/mail/mailtest"
	"albert/internal/registry"
	"albert/internal/sandbox/parser"
	"albert/internal/secret"
)

func TestMain(m *testing.M) {
	parser.Main()
	os.Exit(m.Run())
}

func clientOf(settings registry.Account, password string) *Client {
	return NewClient(account.Unsaved(settings, account.Credentials{Secret: secret.New(password)}))
}

func open(t testing.TB) (*mailtest.Mailbox, *Client) {
	box := mailtest.New(t)
	return box, clientOf(box.Account(), mailtest.Password)
}

// scripted is a client whose servers are both at one address.
func scripted(address string) *Client {
	return clientOf(registry.Account{Name: "home", Address: "ada@example.com", Username: "ada", IMAP: address, SMTP: address}, mailtest.Password)
}

func list(t testing.TB, c *Client, filter Filter) []Summary {
	t.Helper()
	listed, _, err := c.List(t.Context(), filter, MaxListed)
	Must(t, err)
	return listed
}

func subjects(listed []Summary) string {
	var all []string
	for _, one := range listed {
		all = append(all, one.Subject)
	}
	return strings.Join(all, ",")
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	WantIn(t, err.Error(), parts...)
	WantNotIn(t, err.Error(), mailtest.Password, mailtest.AccessToken)
}
