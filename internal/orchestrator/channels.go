package orchestrator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/channel"
	"albert/internal/channel/telegram"
	"albert/internal/channel/whatsapp"
	"albert/internal/gate"
	"albert/internal/registry"
	"albert/internal/secret"
	"albert/internal/server"
)

// A channel's secrets are named by its messenger and one of these.
const (
	channelToken        = "-token"
	channelAppSecret    = "-app-secret"
	channelWebhookToken = "-webhook-token"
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

// switchboard runs the messengers, and serves the routes that set them up.
type switchboard struct {
	core    *core
	server  *server.Server
	courier *channel.Courier
	saved   []registry.Channel
	lines   map[api.Messenger]*channel.Line
}

func messengers(c *core) (feature, error) {
	b := &switchboard{core: c, courier: c.courier(), saved: c.registry.Channels, lines: map[api.Messenger]*channel.Line{}}
	return feature{start: b.start, routes: func(s *server.Server, mux *http.ServeMux) {
		b.server = s
		server.List(mux, api.ListChannels, b.list)
		server.Handle(mux, api.AddChannel, b.add)
		server.Handle(mux, api.PairChannel, b.pair)
		server.Act(mux, api.RemoveChannel, b.remove)
	}}, nil
}

func openMessenger(settings registry.Channel, get func(name string) (secret.Value, error)) channel.Channel {
	named := func(suffix string) channel.Secret {
		return func() (secret.Value, error) { return get(string(settings.Messenger) + suffix) }
	}
	remote := channel.NewRemote(settings.Server, named(channelToken))
	if settings.Messenger == api.WhatsApp {
		return &whatsapp.Number{Remote: remote, ID: settings.PhoneID, AppSecret: named(channelAppSecret), VerifyToken: named(channelWebhookToken)}
	}
	return &telegram.Bot{Remote: remote, Name: settings.Account, WebhookURL: settings.Webhook, WebhookToken: named(channelWebhookToken)}
}

func (b *switchboard) start() (func(), error) {
	if !b.core.stays {
		return func() {}, nil
	}
	var stops []func()
	for _, settings := range b.saved {
		options := channel.Options{
			Name: gate.Channel(settings.Messenger), Channel: openMessenger(settings, b.core.sealed.Secrets.Get), Listen: settings.Listen,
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

func (b *switchboard) list() ([]api.Channel, error) {
	shown := []api.Channel{}
	for _, settings := range b.saved {
		state, err := b.courier.State(gate.Channel(settings.Messenger))
		if err != nil {
			return nil, err
		}
		state.Settings, state.Account = settings.ChannelSettings, settings.Account
		if line := b.lines[settings.Messenger]; line != nil {
			state.Running, state.Problem = true, line.Problem()
		}
		shown = append(shown, state)
	}
	return shown, nil
}

func (b *switchboard) find(name string) (registry.Channel, error) {
	for _, settings := range b.saved {
		if string(settings.Messenger) == strings.ToLower(name) {
			return settings, nil
		}
	}
	return registry.Channel{}, api.NotFound("that messenger is not set up; `albert channel add` sets one up")
}

func (b *switchboard) allBut(messenger api.Messenger) []registry.Channel {
	return slices.DeleteFunc(slices.Clone(b.saved), func(c registry.Channel) bool { return c.Messenger == messenger })
}

func (b *switchboard) add(ctx context.Context, given api.NewChannel) (api.AddedChannel, error) {
	settings, secrets, err := readNewChannel(given)
	if err == nil {
		settings.Account, err = b.try(ctx, settings, secrets)
	}
	if err != nil {
		return api.AddedChannel{}, api.Invalid("nothing was saved: %v", err)
	}
	name := string(settings.Messenger)
	// A new token keeps the pairing, which means nothing to another bot.
	earlier, missing := b.find(name)
	if missing == nil && (earlier.Server != settings.Server || earlier.Account != settings.Account || earlier.PhoneID != settings.PhoneID) {
		return api.AddedChannel{}, api.Conflict("%s is set up as %s at %s; run `albert channel remove %s` first", name, earlier.Account, earlier.Server, name)
	}
	if err := b.server.Recorded("secret", "set the tokens of the channel "+name, nil, func() (err error) {
		if missing != nil {
			err = b.courier.Forget(gate.Channel(name))
		}
		for secretName, value := range secrets {
			err = errors.Join(err, b.core.sealed.Secrets.Set(secretName, value, nil))
		}
		return err
	}); err != nil {
		return api.AddedChannel{}, err
	}
	added := api.AddedChannel{Account: settings.Account}
	if settings.Messenger == api.WhatsApp {
		added.VerifyToken = secrets[name+channelWebhookToken].Reveal()
	}
	return added, b.reseal("saved the channel "+name, append(b.allBut(settings.Messenger), settings))
}

// try checks the settings beside the other channels', and then the token.
func (b *switchboard) try(ctx context.Context, settings registry.Channel, secrets map[string]secret.Value) (account string, err error) {
	if err := registry.CheckChannels(append(b.allBut(settings.Messenger), settings)); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	return openMessenger(settings, func(name string) (secret.Value, error) { return secrets[name], nil }).Account(ctx)
}

func readNewChannel(given api.NewChannel) (settings registry.Channel, secrets map[string]secret.Value, err error) {
	settings.ChannelSettings = given.Settings
	name, usual := string(settings.Messenger), telegram.Server
	secrets = map[string]secret.Value{name + channelToken: secret.New(given.Token)}
	if settings.Listen != "" {
		secrets[name+channelWebhookToken] = secret.New(rand.Text())
	}
	if settings.Messenger == api.WhatsApp {
		usual, secrets[name+channelAppSecret] = whatsapp.Server, secret.New(given.AppSecret)
		if !given.AcceptTerms {
			return settings, nil, errors.New("WhatsApp's terms and its 24-hour window must be accepted first")
		}
	}
	settings.Server = strings.TrimRight(cmp.Or(settings.Server, usual), "/")
	for secretName, value := range secrets {
		if value.Empty() || strings.ContainsFunc(value.Reveal(), func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("/?#%", r) }) {
			return settings, nil, errors.New(secretName + " must be one word, exactly as the messenger gave it")
		}
	}
	return settings, secrets, nil
}

func (b *switchboard) reseal(summary string, channels []registry.Channel) error {
	return b.server.EditRegistry(summary, func(file *registry.File) error {
		file.Channels = channels
		return nil
	})
}

func (b *switchboard) pair(_ context.Context, name api.Ref) (api.PairingCode, error) {
	settings, err := b.find(name.ID)
	if err != nil {
		return api.PairingCode{}, err
	}
	return b.courier.NewCode(gate.Channel(settings.Messenger))
}

// remove unpairs first, so the phone is shut out even if the log or the rest fails.
func (b *switchboard) remove(given api.Ref) error {
	settings, err := b.find(given.ID)
	if err != nil {
		return err
	}
	name := string(settings.Messenger)
	unrecorded := b.core.audit.Commit(audit.Entry{Kind: "channel", Summary: "unpaired " + name}, nil)
	if err := errors.Join(unrecorded, b.courier.Forget(gate.Channel(name))); err != nil {
		return err
	}
	if err := b.reseal("removed the channel "+name, b.allBut(settings.Messenger)); err != nil {
		return err
	}
	for _, suffix := range []string{channelToken, channelAppSecret, channelWebhookToken} {
		err = errors.Join(err, b.core.sealed.Secrets.Discard(name+suffix))
	}
	return err
}
