// Package messengers turns a channel's settings and secrets into its messenger.
package messengers

import (
	"cmp"
	"crypto/rand"
	"errors"
	"strings"

	"albert/api"
	"albert/internal/channel"
	"albert/internal/channel/telegram"
	"albert/internal/channel/whatsapp"
	"albert/internal/registry"
	"albert/internal/secret"
	"albert/internal/visible"
)

// A channel's secrets are named by its messenger and one of these.
const (
	token        = "-token"
	appSecret    = "-app-secret"
	webhookToken = "-webhook-token"
)

// Secrets holds a channel's secrets by their names in the vault.
type Secrets map[string]secret.Value

// SecretNames lists every secret that a messenger may have.
func SecretNames(messenger api.Messenger) []string {
	name := string(messenger)
	return []string{name + token, name + appSecret, name + webhookToken}
}

// VerifyToken is what the owner copies into Meta's dashboard. It is empty for another messenger.
func (s Secrets) VerifyToken() string { return s[string(api.WhatsApp)+webhookToken].Reveal() }

// Open gives the messenger of the settings, which asks get for a secret when it needs one.
func Open(settings registry.Channel, get func(name string) (secret.Value, error)) channel.Channel {
	named := func(suffix string) channel.Secret {
		return func() (secret.Value, error) { return get(string(settings.Messenger) + suffix) }
	}
	remote := channel.NewRemote(settings.Server, named(token))
	if settings.Messenger == api.WhatsApp {
		return &whatsapp.Number{Remote: remote, ID: settings.PhoneID, AppSecret: named(appSecret), VerifyToken: named(webhookToken)}
	}
	return &telegram.Bot{Remote: remote, Name: settings.Account, WebhookURL: settings.Webhook, WebhookToken: named(webhookToken)}
}

// Read completes and checks what the owner gave for a new channel.
func Read(given api.NewChannel) (settings registry.Channel, secrets Secrets, err error) {
	settings.ChannelSettings = given.Settings
	name, usual := string(settings.Messenger), telegram.Server
	secrets = Secrets{name + token: secret.New(given.Token)}
	if settings.Listen != "" {
		secrets[name+webhookToken] = secret.New(rand.Text())
	}
	if settings.Messenger == api.WhatsApp {
		usual, secrets[name+appSecret] = whatsapp.Server, secret.New(given.AppSecret)
		if !given.AcceptTerms {
			return settings, nil, errors.New("WhatsApp's terms and its 24-hour window must be accepted first")
		}
	}
	settings.Server = strings.TrimRight(cmp.Or(settings.Server, usual), "/")
	for secretName, value := range secrets {
		if value.Empty() || !visible.IsToken(value.Reveal()) || strings.ContainsAny(value.Reveal(), "/?#%") {
			return settings, nil, errors.New(secretName + " must be one word, exactly as the messenger gave it")
		}
	}
	return settings, secrets, nil
}
