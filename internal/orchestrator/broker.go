package orchestrator

import (
	"albert/internal/egress/broker"
)

// broker opens the proxies of calls that were granted hosts or credentials.
func (c *core) broker() *broker.Broker {
	b := broker.New(c.sealed.Secrets)
	b.Closed = c.closedHosts()
	return b
}
