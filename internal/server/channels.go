package server

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/channel"
	"albert/internal/channel/messengers"
	"albert/internal/gate"
	"albert/internal/registry"
	"albert/internal/secret"
)

// channelDesk serves the routes that set messengers up.
type channelDesk struct {
	*Server
	saved   []registry.Channel
	courier *channel.Courier
	lines   map[api.Messenger]*channel.Line
}

// ServeChannels adds the routes that set messengers up. By the first request, lines must hold those that run.
func (s *Server) ServeChannels(mux *http.ServeMux, saved []registry.Channel, courier *channel.Courier, lines map[api.Messenger]*channel.Line) {
	d := &channelDesk{s, saved, courier, lines}
	List(mux, api.ListChannels, d.list)
	Handle(mux, api.AddChannel, d.add)
	Handle(mux, api.PairChannel, d.pair)
	Act(mux, api.RemoveChannel, d.remove)
}

func (d *channelDesk) list() ([]api.Channel, error) {
	shown := []api.Channel{}
	for _, settings := range d.saved {
		state, err := d.courier.State(gate.Channel(settings.Messenger))
		if err != nil {
			return nil, err
		}
		state.Settings, state.Account = settings.ChannelSettings, settings.Account
		if line := d.lines[settings.Messenger]; line != nil {
			state.Running, state.Problem = true, line.Problem()
		}
		shown = append(shown, state)
	}
	return shown, nil
}

func (d *channelDesk) find(name string) (registry.Channel, error) {
	for _, settings := range d.saved {
		if string(settings.Messenger) == strings.ToLower(name) {
			return settings, nil
		}
	}
	return registry.Channel{}, api.NotFound("that messenger is not set up; `albert channel add` sets one up")
}

func (d *channelDesk) allBut(messenger api.Messenger) []registry.Channel {
	return slices.DeleteFunc(slices.Clone(d.saved), func(c registry.Channel) bool { return c.Messenger == messenger })
}

func (d *channelDesk) add(ctx context.Context, given api.NewChannel) (api.AddedChannel, error) {
	settings, secrets, err := messengers.Read(given)
	if err == nil {
		settings.Account, err = d.try(ctx, settings, secrets)
	}
	if err != nil {
		return api.AddedChannel{}, api.Invalid("nothing was saved: %v", err)
	}
	name := string(settings.Messenger)
	// A new token keeps the pairing, which means nothing to another bot.
	earlier, missing := d.find(name)
	if missing == nil && (earlier.Server != settings.Server || earlier.Account != settings.Account || earlier.PhoneID != settings.PhoneID) {
		return api.AddedChannel{}, api.Conflict("%s is set up as %s at %s; run `albert channel remove %s` first", name, earlier.Account, earlier.Server, name)
	}
	if err := d.recorded("secret", "set the tokens of the channel "+name, nil, func() (err error) {
		if missing != nil {
			err = d.courier.Forget(gate.Channel(name))
		}
		for secretName, value := range secrets {
			err = errors.Join(err, d.Sealed.Secrets.Set(secretName, value, nil))
		}
		return err
	}); err != nil {
		return api.AddedChannel{}, err
	}
	added := api.AddedChannel{Account: settings.Account, VerifyToken: secrets.VerifyToken()}
	return added, d.sealChannels("saved the channel "+name, append(d.allBut(settings.Messenger), settings))
}

// try checks the settings beside the other channels', and then the token.
func (d *channelDesk) try(ctx context.Context, settings registry.Channel, secrets messengers.Secrets) (account string, err error) {
	if err := registry.CheckChannels(append(d.allBut(settings.Messenger), settings)); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	return messengers.Open(settings, func(name string) (secret.Value, error) { return secrets[name], nil }).Account(ctx)
}

func (d *channelDesk) sealChannels(summary string, channels []registry.Channel) error {
	return d.editRegistry(summary, func(file *registry.File) error {
		file.Channels = channels
		return nil
	})
}

func (d *channelDesk) pair(_ context.Context, name api.Ref) (api.PairingCode, error) {
	settings, err := d.find(name.ID)
	if err != nil {
		return api.PairingCode{}, err
	}
	return d.courier.NewCode(gate.Channel(settings.Messenger))
}

// remove unpairs first, so the phone is shut out even if the log or the rest fails.
func (d *channelDesk) remove(given api.Ref) error {
	settings, err := d.find(given.ID)
	if err != nil {
		return err
	}
	name := string(settings.Messenger)
	unrecorded := d.Dispatcher.Audit.Commit(audit.Entry{Kind: "channel", Summary: "unpaired " + name}, nil)
	if err := errors.Join(unrecorded, d.courier.Forget(gate.Channel(name))); err != nil {
		return err
	}
	if err := d.sealChannels("removed the channel "+name, d.allBut(settings.Messenger)); err != nil {
		return err
	}
	for _, secretName := range messengers.SecretNames(settings.Messenger) {
		err = errors.Join(err, d.Sealed.Secrets.Discard(secretName))
	}
	return err
}
