package orchestrator

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/channel/mailwatch"
	"albert/internal/mail"
	"albert/internal/mail/address"
	"albert/internal/registry"
	"albert/internal/server"
	"albert/internal/visible"
)

const mailWatchInterval = 2 * time.Minute

// inboxes gives each account that has mail, with its settings for incoming mail.
func (c *core) inboxes() (inboxes []mailwatch.Inbox) {
	for _, a := range c.accounts() {
		if a.IMAP != "" {
			inboxes = append(inboxes, mailwatch.Inbox{Intake: c.registry.IntakeOf(a.Account), Client: mail.NewClient(a)})
		}
	}
	return inboxes
}

// intakeDesk serves the routes of the mail watcher.
type intakeDesk struct {
	inboxes []mailwatch.Inbox
	watcher *mailwatch.Watcher
}

func mailWatcher(c *core) (feature, error) {
	inboxes := c.inboxes()
	watched := slices.DeleteFunc(slices.Clone(inboxes), func(inbox mailwatch.Inbox) bool { return !inbox.Watches() })
	w := &mailwatch.Watcher{Inboxes: watched, DB: c.db, Book: c.contacts()}
	if len(watched) > 0 {
		answers, err := c.reader()
		if err != nil {
			return feature{}, err
		}
		w.Answer, w.Deliver = answers.Answer, c.courier().Deliver
		c.housekeeping("mail-watcher", mailWatchInterval, w.Run)
	}
	d := intakeDesk{inboxes, w}
	return feature{routes: func(s *server.Server, mux *http.ServeMux) {
		w.Agent = s.Agent
		server.List(mux, api.ListMailIntakes, d.list)
		server.List(mux, api.ListMailArrivals, w.Arrivals)
		server.Handle(mux, api.SetMailIntake, func(ctx context.Context, in api.MailIntake) (api.None, error) {
			return api.None{}, d.set(ctx, s, in)
		})
		server.Handle(mux, api.CheckMail, func(ctx context.Context, _ api.None) (api.None, error) {
			if len(watched) == 0 {
				return api.None{}, api.Conflict("no account is watched; see `albert mail watch --help`")
			}
			return api.None{}, w.Run(ctx)
		})
	}}, nil
}

func (d intakeDesk) list() ([]api.MailIntake, error) {
	shown := []api.MailIntake{}
	for _, i := range d.inboxes {
		shown = append(shown, api.MailIntake{Account: i.Account, Server: i.Server, Senders: i.Senders, TrustedContacts: i.TrustedContacts})
	}
	return shown, nil
}

func (d intakeDesk) set(ctx context.Context, s *server.Server, given api.MailIntake) error {
	at := slices.IndexFunc(d.inboxes, func(inbox mailwatch.Inbox) bool { return inbox.Account == given.Account })
	if at < 0 {
		return api.NotFound("there is no mail account %q; see `albert account list`", visible.Clip(given.Account, 40))
	}
	inbox := d.inboxes[at]
	wasWatched := inbox.Watches()
	inbox.Server, inbox.Senders, inbox.TrustedContacts = strings.ToLower(strings.TrimSpace(given.Server)), nil, given.TrustedContacts
	for _, sender := range given.Senders {
		normal, err := address.Normal(sender)
		if err != nil {
			return api.Invalid("%v", err)
		}
		inbox.Senders = append(inbox.Senders, normal)
	}
	switch {
	case !inbox.Watches():
		inbox.Since = time.Time{}
	case inbox.Server == "":
		return missingChecker(ctx, inbox.Client)
	case !wasWatched:
		inbox.Since = time.Now()
		if err := d.watcher.Look(ctx, inbox); err != nil {
			return api.Invalid("nothing was saved: %v", err)
		}
	}
	return s.EditRegistry("set how the mail of "+inbox.Account+" is checked and watched", func(file *registry.File) error {
		file.Intakes = slices.DeleteFunc(file.Intakes, func(i registry.Intake) bool { return i.Account == inbox.Account })
		if inbox.Server != "" {
			file.Intakes = append(file.Intakes, inbox.Intake)
		}
		return nil
	})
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
