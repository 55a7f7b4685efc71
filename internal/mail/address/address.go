// Package address gives a mail address the one spelling that the gate judges,
// the card shows and the envelope carries.
package address

import (
	"fmt"
	"net/mail"
	"strings"

	"golang.org/x/net/idna"

	"albert/internal/visible"
)

const (
	maxText    = 1000
	maxAddress = 254
	maxMailbox = 64
	letters    = "abcdefghijklmnopqrstuvwxyz0123456789"
	// Quotes, "%", "!" and "=?" are left out: some servers read a second address in them.
	mailboxMarks = "._+-'=&#"
)

// Normal reads one address, with or without a display name, and gives it bare,
// in lower case and in ASCII.
func Normal(text string) (string, error) {
	if normal, ok := normalise(text); ok {
		return normal, nil
	}
	return "", fmt.Errorf("%q is not one plain mail address, such as ada@example.com", visible.Clip(text, 80))
}

func normalise(text string) (string, bool) {
	if len(text) > maxText || strings.ContainsAny(strings.TrimSpace(text), "\r\n") {
		return "", false
	}
	parsed, err := mail.ParseAddress(strings.TrimSpace(text))
	if err != nil {
		return "", false
	}
	mailbox, domain, _ := strings.Cut(parsed.Address, "@")
	if strings.Trim(mailbox, letters+strings.ToUpper(letters)+mailboxMarks) != "" || len(mailbox) > maxMailbox ||
		!labelled(mailbox) || mailbox[0] == '-' {
		return "", false
	}
	domain, err = idna.Lookup.ToASCII(domain)
	if err != nil || strings.Trim(domain, letters+".-") != "" || !labelled(domain) || !strings.Contains(domain, ".") {
		return "", false
	}
	normal := strings.ToLower(mailbox) + "@" + domain
	return normal, len(normal) <= maxAddress
}

// labelled reports whether there is text before and after each dot.
func labelled(text string) bool { return !strings.Contains("."+text+".", "..") }

// Domain is the part of a normal address after its "@".
func Domain(normal string) string {
	_, domain, _ := strings.Cut(normal, "@")
	return domain
}
