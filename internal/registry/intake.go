package registry

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"albert/internal/mail/address"
)

const maxSenders = 50

// Intake says how an account's senders are checked, and whose mail starts a conversation.
type Intake struct {
	Account string `json:"account"`
	// Mailbox is the account's Mailbox when the owner said so. Another account
	// that comes to have the name does not inherit these settings.
	Mailbox string `json:"mailbox"`
	// Server opens the Authentication-Results that the account's own server adds.
	Server          string   `json:"server"`
	Senders         []string `json:"senders,omitempty"`
	TrustedContacts bool     `json:"trusted_contacts,omitempty"`
	// Since is when the watcher was turned on.
	Since time.Time `json:"since,omitzero"`
}

// Watches reports whether anyone is admitted.
func (i Intake) Watches() bool { return len(i.Senders) > 0 || i.TrustedContacts }

// Mailbox tells one mailbox from any other.
func (a Account) Mailbox() string { return a.Username + " at " + a.IMAP }

// IntakeOf gives an account's settings. With none, no sender counts.
func (f File) IntakeOf(a Account) Intake {
	if at := slices.IndexFunc(f.Intakes, func(i Intake) bool { return i.Account == a.Name && i.Mailbox == a.Mailbox() }); at >= 0 {
		return f.Intakes[at]
	}
	return Intake{Account: a.Name, Mailbox: a.Mailbox()}
}

func checkIntakes(intakes []Intake) error {
	for _, i := range intakes {
		switch {
		case i.Server == "" || len(i.Server) > 253 || strings.Trim(i.Server, "abcdefghijklmnopqrstuvwxyz0123456789.-_") != "":
			return errors.New("the server that checks senders needs a name in lower case, such as mx.example.com")
		case len(i.Senders) > maxSenders:
			return fmt.Errorf("the mail watcher takes %d addresses for an account; use trusted contacts for more", maxSenders)
		case i.Watches() && i.Since.IsZero():
			return errors.New(`a watched account needs "since", the time from which its mail counts`)
		}
		for _, sender := range i.Senders {
			if normal, _ := address.Normal(sender); normal != sender || sender == "" {
				return fmt.Errorf("the admitted sender %q is not one bare mail address in lower case", sender)
			}
		}
	}
	return nil
}
