package api

import "time"

var (
	// ListChannels gives the messengers that are set up.
	ListChannels = Route[None, []Channel]{"/v1/channels/list", Owner}
	// AddChannel tries a messenger's token, saves it, reseals and restarts.
	AddChannel = Route[NewChannel, AddedChannel]{"/v1/channels/add", Admin}
	// PairChannel gives a code. Whoever sends it to the messenger first becomes the owner there.
	PairChannel = Route[Ref, PairingCode]{"/v1/channels/pair", Admin}
	// RemoveChannel forgets a messenger, its secrets and its pairing, reseals and restarts.
	RemoveChannel = Route[Ref, None]{"/v1/channels/remove", Admin}
)

// Messenger is a kind of channel.
type Messenger string

// The messengers.
const (
	Telegram Messenger = "telegram"
	WhatsApp Messenger = "whatsapp"
)

// ChannelSettings say how Albert reaches a messenger, and how it is reached.
type ChannelSettings struct {
	Messenger Messenger `json:"messenger"`
	// Server is the address of the messenger's API. Empty means the usual one.
	Server string `json:"server,omitempty"`
	// Listen is the IP address and port at which the edge process takes webhooks, in plain HTTP.
	Listen string `json:"listen,omitempty"`
	// Webhook is the public https address that leads to Listen. Without it Telegram is polled.
	Webhook string `json:"webhook,omitempty"`
	// PhoneID is the id of the WhatsApp business phone number.
	PhoneID string `json:"phone_id,omitempty"`
}

// NewChannel is a messenger to set up.
type NewChannel struct {
	Settings ChannelSettings `json:"settings"`
	// Token is Telegram's bot token, or WhatsApp's access token.
	Token string `json:"token"`
	// AppSecret signs WhatsApp's webhooks.
	AppSecret string `json:"app_secret,omitempty"`
	// AcceptTerms says that the owner has been told of WhatsApp's terms and its 24-hour window.
	AcceptTerms bool `json:"accept_terms,omitempty"`
}

// Channel is a messenger that is set up.
type Channel struct {
	Settings ChannelSettings `json:"settings"`
	// Account is the name of the bot or number that Albert answers as.
	Account string `json:"account"`
	// Owner is the paired user's id, or empty. OwnerName is untrusted.
	Owner     string `json:"owner,omitempty"`
	OwnerName string `json:"owner_name,omitempty"`
	// Pairing says that a code is waiting to be sent.
	Pairing bool `json:"pairing,omitempty"`
	// Running is false unless `albert serve` or `albert chat` runs.
	Running bool `json:"running"`
	// Unsent counts the messages that wait to go out.
	Unsent int `json:"unsent"`
	// Problem is what is going wrong now, if anything.
	Problem string `json:"problem,omitempty"`
}

// AddedChannel is a messenger that took its token.
type AddedChannel struct {
	// Account is the name of the bot or number.
	Account string `json:"account"`
	// VerifyToken is what to enter beside the webhook's address in Meta's dashboard. It is given only here.
	VerifyToken string `json:"verify_token,omitempty"`
}

// PairingCode works once, until it expires.
type PairingCode struct {
	Code    string    `json:"code"`
	Expires time.Time `json:"expires"`
}
