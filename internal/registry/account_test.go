package registry

import (
	"strings"
	"testing"
)

func TestAccountsAreChecked(t *testing.T) {
	for _, tc := range []struct {
		edit func(*Account)
		want string
	}{
		{func(*Account) {}, ""},
		{func(a *Account) { a.IMAP, a.SMTP, a.CalDAV = "", "", "http://[::1]:5232/" }, ""},
		{func(a *Account) { a.Name = "work" }, "listed twice"},
		{func(a *Account) { a.Name = "a.b" }, "lower-case letters"},
		{func(a *Account) { a.Address = "Ada@example.com" }, "write the address as ada@example.com"},
		{func(a *Account) { a.Username = "ada\x01auth=x" }, "one line"},
		{func(a *Account) { a.IMAP = "imap.test" }, "host:port"},
		{func(a *Account) { a.SMTP = "smtps://smtp.test:465" }, "host:port"},
		{func(a *Account) { a.IMAP = "" }, "needs an IMAP server"},
		{func(a *Account) { a.CalDAV = "http://dav.test/" }, "https://"},
		{func(a *Account) { a.CalDAV = "http://127.0.0.1.evil.test/" }, "https://"},
		{func(a *Account) { a.CalDAV = "https://ada:hunter2@dav.test/" }, "no user name or password"},
		{func(a *Account) { a.Issuer = "http://issuer.test" }, "https://"},
		{func(a *Account) { a.Auth = GoogleAuth }, "OAuth client"},
	} {
		work := Account{Name: "work", Address: "ada@example.com", Username: "ada", IMAP: "imap.test:993", SMTP: "smtp.test:465", Auth: PasswordAuth}
		edited := work
		edited.Name = "home"
		tc.edit(&edited)
		_, err := Update(nil, func(file *File) error {
			file.Accounts = []Account{work, edited}
			return nil
		})
		if (err == nil) != (tc.want == "") || err != nil && (!strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%+v gave %v, want %q", edited, err, tc.want)
		}
	}
}
