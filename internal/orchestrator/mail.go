package orchestrator

import (
	"albert/internal/mail"
	mailtool "albert/internal/tool/mail"
)

func mailTools(c *core) (feature, error) {
	accounts, err := c.accounts()
	var clients []*mail.Client
	for _, a := range accounts {
		if a.IMAP != "" {
			clients = append(clients, mail.NewClient(a))
		}
	}
	if len(clients) == 0 {
		return feature{}, err
	}
	answers, err := c.reader()
	return feature{tools: mailtool.Tools(clients, answers)}, err
}
