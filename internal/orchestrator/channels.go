package orchestrator

import (
	"net/http"

	"albert/api"
	"albert/internal/channel"
	"albert/internal/channel/messengers"
	"albert/internal/channel/whatsapp"
	"albert/internal/gate"
	"albert/internal/server"
)

// courier takes messages for the owner's phone. Call it while features open.
func (c *core) courier() *channel.Courier {
	if c.post == nil {
		var names []gate.Channel
		for _, one := range c.registry.Channels {
			names = append(names, gate.Channel(one.Messenger))
		}
		c.post = channel.NewCourier(c.db, c.dispatcher.Alerts, names...)
	}
	return c.post
}

// switchboard runs the messengers.
type switchboard struct {
	core    *core
	server  *server.Server
	courier *channel.Courier
	lines   map[api.Messenger]*channel.Line
}

func channels(c *core) (feature, error) {
	b := &switchboard{core: c, courier: c.courier(), lines: map[api.Messenger]*channel.Line{}}
	return feature{start: b.start, routes: func(s *server.Server, mux *http.ServeMux) {
		b.server = s
		s.ServeChannels(mux, c.registry.Channels, b.courier, b.lines)
	}}, nil
}

func (b *switchboard) start() (func(), error) {
	if !b.core.stays {
		return func() {}, nil
	}
	var stops []func()
	for _, settings := range b.core.registry.Channels {
		options := channel.Options{
			Name: gate.Channel(settings.Messenger), Channel: messengers.Open(settings, b.core.sealed.Secrets.Get), Listen: settings.Listen,
			Courier: b.courier, Agent: b.core.agent, Undo: b.server.Undo, Warn: b.core.warn,
			Reminders: channel.Reminders{List: b.core.reminders, Cancel: b.core.scheduler.CancelReminder},
		}
		if settings.Messenger == api.WhatsApp {
			options.Window = whatsapp.Window
		}
		line, stop := channel.Start(options)
		b.lines[settings.Messenger], stops = line, append(stops, stop)
	}
	return func() {
		for _, stop := range stops {
			stop()
		}
	}, nil
}
