package server

import (
	"context"
	"net/http"
	"slices"

	"albert/api"
	"albert/internal/channel/mailwatch"
	"albert/internal/registry"
	"albert/internal/visible"
)

// intakeDesk serves the routes of the mail watcher.
type intakeDesk struct {
	*Server
	inboxes []mailwatch.Inbox
	watcher *mailwatch.Watcher
}

// ServeMailWatcher adds the routes that say whose mail is watched for, in any of the inboxes.
func (s *Server) ServeMailWatcher(mux *http.ServeMux, inboxes []mailwatch.Inbox, w *mailwatch.Watcher) {
	d := intakeDesk{s, inboxes, w}
	List(mux, api.ListMailIntakes, d.list)
	List(mux, api.ListMailArrivals, w.Arrivals)
	Handle(mux, api.SetMailIntake, func(ctx context.Context, in api.MailIntake) (api.None, error) {
		return api.None{}, d.set(ctx, in)
	})
	Handle(mux, api.CheckMail, func(ctx context.Context, _ api.None) (api.None, error) {
		if len(w.Inboxes) == 0 {
			return api.None{}, api.Conflict("no account is watched; see `albert mail watch --help`")
		}
		return api.None{}, w.Run(ctx)
	})
}

func (d intakeDesk) list() ([]api.MailIntake, error) {
	shown := []api.MailIntake{}
	for _, i := range d.inboxes {
		shown = append(shown, api.MailIntake{Account: i.Account, Server: i.Server, Senders: i.Senders, TrustedContacts: i.TrustedContacts})
	}
	return shown, nil
}

func (d intakeDesk) set(ctx context.Context, given api.MailIntake) error {
	at := slices.IndexFunc(d.inboxes, func(inbox mailwatch.Inbox) bool { return inbox.Account == given.Account })
	if at < 0 {
		return api.NotFound("there is no mail account %q; see `albert account list`", visible.Clip(given.Account, 40))
	}
	intake, err := d.watcher.Configure(ctx, d.inboxes[at], given)
	if err != nil {
		return err
	}
	return d.editRegistry("set how the mail of "+intake.Account+" is checked and watched", func(file *registry.File) error {
		file.Intakes = slices.DeleteFunc(file.Intakes, func(i registry.Intake) bool { return i.Account == intake.Account })
		if intake.Server != "" {
			file.Intakes = append(file.Intakes, intake)
		}
		return nil
	})
}
