package orchestrator

import (
	"albert/internal/egress/broker"
	"albert/internal/registry"
)

// broker opens the proxies of calls that were granted hosts or credentials.
func (c *core) broker() *broker.Broker {
	b := broker.New(c.sealed.Secrets)
	file, _ := registry.Parse(c.sealed.Files.Tools) // no core starts with a registry that does not parse
	b.Closed = c.closedHosts(file)
	return b
}
