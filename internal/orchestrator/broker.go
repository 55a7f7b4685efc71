package orchestrator

import (
	"net/url"

	"albert/internal/egress"
	"albert/internal/egress/broker"
)

// broker opens the proxies of calls that were granted hosts or credentials.
func (c *core) broker() *broker.Broker {
	b := broker.New(c.sealed.Secrets)
	b.Closed = c.closedHosts()
	return b
}

// closedHosts lists every host:port that is configured for some purpose, and so
// is closed to addresses that a model chooses.
func (c *core) closedHosts() (closed egress.Closed) {
	config, file := c.sealed.Config, c.registry
	urls := append([]string{config.BaseURL}, c.webOrigins...)
	if file.Search != nil {
		urls = append(urls, file.Search.URL)
	}
	for _, account := range file.Accounts {
		closed, urls = append(closed, account.IMAP, account.SMTP), append(urls, account.CalDAV)
	}
	for _, channel := range file.Channels {
		urls = append(urls, channel.Server, channel.Webhook, "http://"+channel.Listen)
	}
	for _, server := range file.Servers {
		urls = append(urls, server.URL)
	}
	for _, address := range urls {
		if u, err := url.Parse(address); err == nil && u.Host != "" {
			closed = append(closed, egress.Destination(u))
		}
	}
	return closed
}
