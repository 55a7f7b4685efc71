package mailwatch

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"albert/api"
	"albert/internal/mail"
)

const (
	maxMailBytes = 10 << 20
	maxAge       = 7 * 24 * time.Hour
	// clockSkew is how far the server's clock may run behind.
	clockSkew = 5 * time.Minute
)

// admits reports whether the owner lets mail from that address start a conversation.
func (w *Watcher) admits(inbox Inbox, sender string) bool {
	if slices.Contains(inbox.Senders, sender) {
		return true
	}
	_, trust := w.Book.TrustOf(sender)
	return inbox.TrustedContacts && trust == api.TrustTrusted
}

// objection says why a mail in an admitted sender's name must not reach a model.
func (i Inbox) objection(one mail.Summary, now time.Time) error {
	if _, err := one.Sender(i.Server); err != nil {
		return err
	}
	switch {
	case one.Automatic:
		return errors.New("a program or a list sent it")
	case one.Size > maxMailBytes:
		return fmt.Errorf("it is larger than %d MB", maxMailBytes>>20)
	case one.Received.Before(i.Since.Add(-clockSkew)) || now.Sub(one.Received) > maxAge:
		return errors.New("it is old") // a mail that is moved to the inbox looks new but for this
	case !slices.ContainsFunc(slices.Concat(one.To, one.Cc), i.isOwner):
		// Whoever got a signed mail can send it on, and it still passes DMARC.
		return errors.New("none of your addresses is in its To or Cc")
	}
	return nil
}

func (i Inbox) isOwner(person mail.Person) bool {
	return person.Address == i.Client.Address || slices.Contains(i.Senders, person.Address)
}
