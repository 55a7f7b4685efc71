package mailwatch

import (
	"context"
	"strings"
	"time"

	"albert/api"
	"albert/internal/mail"
	"albert/internal/mail/address"
	"albert/internal/registry"
	"albert/internal/visible"
)

// Configure gives the settings that the owner asks for an inbox, if they can be used.
func (w *Watcher) Configure(ctx context.Context, inbox Inbox, given api.MailIntake) (none registry.Intake, _ error) {
	wasWatched := inbox.Watches()
	inbox.Server, inbox.Senders, inbox.TrustedContacts = strings.ToLower(strings.TrimSpace(given.Server)), nil, given.TrustedContacts
	for _, sender := range given.Senders {
		normal, err := address.Normal(sender)
		if err != nil {
			return none, api.Invalid("%v", err)
		}
		inbox.Senders = append(inbox.Senders, normal)
	}
	switch {
	case !inbox.Watches():
		inbox.Since = time.Time{}
	case inbox.Server == "":
		return none, missingChecker(ctx, inbox.Client)
	case !wasWatched:
		inbox.Since = time.Now()
		if err := w.Look(ctx, inbox); err != nil {
			return none, api.Invalid("nothing was saved: %v", err)
		}
	}
	return inbox.Intake, nil
}

// missingChecker only suggests a name: on a server that checks nothing, senders wrote them all.
func missingChecker(ctx context.Context, client *mail.Client) error {
	const missing = "name the server that checks your senders: the first word of the topmost Authentication-Results header of a mail from outside"
	listed, _, _ := client.List(ctx, mail.Filter{}, mail.MaxListed) // without them there is just no suggestion
	counts, commonest := map[string]int{}, ""
	for _, one := range listed {
		if name := one.Checker(); name != "" {
			if counts[name]++; counts[name] > counts[commonest] {
				commonest = name
			}
		}
	}
	if commonest == "" {
		return api.Invalid("%s (--server); none was found in your inbox", missing)
	}
	return api.Invalid("%s (--server); %d of your last %d mails have %q", missing, counts[commonest], len(listed), visible.Clip(commonest, 80))
}
