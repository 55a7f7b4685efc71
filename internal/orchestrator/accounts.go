package orchestrator

import (
	"net/http"

	"albert/internal/account"
	"albert/internal/server"
)

// accounts gives the owner's mail and calendar accounts, in the order of adding.
func (c *core) accounts() (opened []*account.Account) {
	for _, settings := range c.registry.Accounts {
		opened = append(opened, account.Open(settings, c.sealed.Secrets))
	}
	return opened
}

func accountRoutes(c *core) (feature, error) {
	return feature{routes: func(s *server.Server, mux *http.ServeMux) {
		c.stops = append(c.stops, s.ServeAccounts(mux, c.registry.Accounts))
	}}, nil
}
