package account

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"albert/internal/mail/address"
	"albert/internal/registry"
)

// provider is a mail service whose servers follow from an address.
type provider struct {
	domains    string
	imap, smtp string
	// caldav has ADDRESS where the owner's address goes.
	caldav string
	// oauthCalendar means that the calendar takes no password.
	oauthCalendar bool
}

const googleDomain = "gmail.com"

var providers = []provider{
	{googleDomain + " googlemail.com", "imap.gmail.com:993", "smtp.gmail.com:465", "https://apidata.googleusercontent.com/caldav/v2/ADDRESS/user", true},
	{"fastmail.com fastmail.fm", "imap.fastmail.com:993", "smtp.fastmail.com:465", "https://caldav.fastmail.com/dav/principals/user/ADDRESS/", false},
	{"icloud.com me.com mac.com", "imap.mail.me.com:993", "smtp.mail.me.com:587", "https://caldav.icloud.com/", false},
	{"yahoo.com ymail.com yahoo.co.uk", "imap.mail.yahoo.com:993", "smtp.mail.yahoo.com:465", "", false},
	{"aol.com", "imap.aol.com:993", "smtp.aol.com:465", "", false},
	{"gmx.net gmx.de gmx.at gmx.ch", "imap.gmx.net:993", "mail.gmx.net:465", "", false},
	{"gmx.com", "imap.gmx.com:993", "mail.gmx.com:465", "", false},
	{"web.de", "imap.web.de:993", "smtp.web.de:587", "", false},
	{"mailbox.org", "imap.mailbox.org:993", "smtp.mailbox.org:465", "https://dav.mailbox.org/caldav/", false},
	{"posteo.de posteo.net", "posteo.de:993", "posteo.de:465", "", false},
	{"zoho.com zohomail.com", "imap.zoho.com:993", "smtp.zoho.com:465", "", false},
	// Proton's own bridge, on this machine.
	{"proton.me protonmail.com pm.me", "127.0.0.1:1143", "127.0.0.1:1025", "", false},
}

// Suggest gives the usual settings for a normal address and a way to log in.
// The servers are empty if the provider is unknown. It looks nothing up.
func Suggest(normal, auth string) registry.Account {
	suggested := registry.Account{Name: nameFor(normal), Address: normal, Username: normal, Auth: auth}
	domain := address.Domain(normal)
	if auth == registry.GoogleAuth {
		domain = googleDomain // it hosts other domains too
	}
	for _, p := range providers {
		if !slices.Contains(strings.Fields(p.domains), domain) {
			continue
		}
		suggested.IMAP, suggested.SMTP = p.imap, p.smtp
		if !p.oauthCalendar || auth == registry.GoogleAuth {
			suggested.CalDAV = strings.ReplaceAll(p.caldav, "ADDRESS", url.PathEscape(normal))
		}
	}
	return suggested
}

func nameFor(normal string) string {
	name, _, _ := strings.Cut(address.Domain(normal), ".")
	if registry.CheckOwner(name) != nil {
		return "mail"
	}
	return name
}

// KeepsSentMail reports whether the SMTP server is known to file what it sends.
func (a *Account) KeepsSentMail() bool {
	host, _, _ := net.SplitHostPort(strings.ToLower(a.SMTP))
	return slices.Contains([]string{"smtp.gmail.com", "smtp.googlemail.com", "smtp.office365.com", "smtp.zoho.com"}, host)
}
