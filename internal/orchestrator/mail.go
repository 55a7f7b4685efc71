package orchestrator

import (
	"albert/internal/mail"
	mailtool "albert/internal/tool/mail"
)

func mailTools(c *core) (feature, error) {
	inboxes := c.inboxes()
	if len(inboxes) == 0 {
		return feature{}, nil
	}
	var clients []*mail.Client
	replies := &mailtool.Replies{Book: c.contacts(), Servers: map[string]string{}}
	for _, inbox := range inboxes {
		clients = append(clients, inbox.Client)
		if c.sealed.Constitution.Policy.AnswerContacts {
			replies.Servers[inbox.Account] = inbox.Server
		}
	}
	answers, err := c.reader()
	return feature{tools: mailtool.Tools(clients, answers, replies)}, err
}
