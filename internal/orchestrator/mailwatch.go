package orchestrator

import (
	"net/http"
	"slices"
	"time"

	"albert/internal/channel/mailwatch"
	"albert/internal/mail"
	"albert/internal/server"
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
	return feature{routes: func(s *server.Server, mux *http.ServeMux) {
		w.Agent = s.Agent
		s.ServeMailWatcher(mux, inboxes, w)
	}}, nil
}
