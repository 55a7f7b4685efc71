package orchestrator

import (
	"albert/internal/channel"
	"albert/internal/gate"
	"albert/internal/registry"
)

// courier takes messages for the owner's phone. Call it while features open.
func (c *core) courier() *channel.Courier {
	if c.post == nil {
		file, _ := registry.Parse(c.sealed.Files.Tools) // a core opens only if this parses
		var names []gate.Channel
		for _, one := range file.Channels {
			names = append(names, gate.Channel(one.Messenger))
		}
		c.post = channel.NewCourier(c.db, c.dispatcher.Alerts, names...)
	}
	return c.post
}
