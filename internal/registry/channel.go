package registry

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"albert/api"
)

// Channel is a messenger that the owner set up.
type Channel struct {
	api.ChannelSettings
	// Account is the name of the bot or number.
	Account string `json:"account,omitempty"`
}

// CheckChannels says what is wrong with one of the channels, or between two.
func CheckChannels(channels []Channel) error {
	for i, channel := range channels {
		if err := channel.check(); err != nil {
			return err
		}
		for _, other := range channels[:i] {
			if other.Messenger == channel.Messenger {
				return fmt.Errorf("%s is set up twice", channel.Messenger)
			}
			if other.Listen != "" && other.Listen == channel.Listen {
				return fmt.Errorf("%s listens at %s already; give %s another port", other.Messenger, other.Listen, channel.Messenger)
			}
		}
	}
	return nil
}

// check quotes no setting, since a token may have been pasted in the wrong place.
func (c Channel) check() error {
	switch c.Messenger {
	case api.Telegram:
		if c.PhoneID != "" {
			return errors.New("only WhatsApp has a phone id")
		}
		if (c.Webhook == "") != (c.Listen == "") {
			return errors.New("a Telegram webhook needs both its public address and an address to listen at; give neither to poll")
		}
	case api.WhatsApp:
		if c.PhoneID == "" || strings.Trim(c.PhoneID, "0123456789") != "" {
			return errors.New("WhatsApp needs the phone number id from Meta's dashboard, which is all digits and is not the phone number")
		}
		if c.Listen == "" || c.Webhook != "" {
			return errors.New("WhatsApp needs an address to listen at, such as 127.0.0.1:8788; its public address goes in Meta's dashboard")
		}
	default:
		return errors.New("the messenger must be telegram or whatsapp")
	}
	if at, err := netip.ParseAddrPort(c.Listen); c.Listen != "" && (err != nil || at.Port() == 0) {
		return errors.New("the address to listen at must be an IP address and a port, such as 127.0.0.1:8788")
	}
	if !isProtected(c.Server) {
		return errors.New("the messenger's server must be like https://api.example.com, with no password or query; http is for a loopback address only")
	}
	if c.Webhook != "" && !isProtected(c.Webhook) {
		return errors.New("the webhook's address must be like https://albert.example.com/telegram, with no password or query")
	}
	return nil
}

// isProtected reports whether what is sent to an address never crosses a network in clear.
func isProtected(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.ContainsAny(address, "?#") {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && net.ParseIP(u.Hostname()).IsLoopback()
}
