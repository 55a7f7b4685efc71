package whatsapp

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"albert/internal/channel"
	"albert/internal/edge"
	"albert/internal/visible"
)

// Webhook implements channel.Channel.
func (n *Number) Webhook(request edge.Request) ([]channel.Incoming, string, error) {
	if request.Method == http.MethodGet {
		challenge, err := n.handshake(request.Query)
		return nil, challenge, err
	}
	key, err := n.AppSecret()
	if err != nil {
		return nil, "", err
	}
	mac := hmac.New(sha256.New, []byte(key.Reveal()))
	mac.Write(request.Body)
	if key.Empty() || !hmac.Equal([]byte(request.Proof), []byte("sha256="+hex.EncodeToString(mac.Sum(nil)))) {
		return nil, "", channel.ErrForged
	}
	var payload struct {
		Entry []struct{ Changes []struct{ Value batch } }
	}
	if json.Unmarshal(request.Body, &payload) != nil {
		return nil, "", errors.New("a signed webhook's body is not the Cloud API's")
	}
	var messages []channel.Incoming
	for _, entry := range payload.Entry {
		for _, change := range entry.Changes {
			// One app's webhook serves all its numbers.
			if change.Value.Metadata.Number == n.ID {
				messages = append(messages, change.Value.incoming()...)
			}
		}
	}
	slices.SortStableFunc(messages, func(a, b channel.Incoming) int { return a.Sent.Compare(b.Sent) })
	return messages, "", nil
}

func (n *Number) handshake(rawQuery string) (challenge string, err error) {
	token, err := n.VerifyToken()
	if err != nil {
		return "", err
	}
	query, _ := url.ParseQuery(rawQuery) // what it cannot read is left out
	if token.Empty() || !hmac.Equal([]byte(query.Get("hub.verify_token")), []byte(token.Reveal())) || query.Get("hub.mode") != "subscribe" {
		return "", channel.ErrForged
	}
	return query.Get("hub.challenge"), nil
}

type batch struct {
	Metadata struct {
		Number string `json:"phone_number_id"`
	}
	Contacts []struct {
		User    string `json:"user_id"`
		Profile struct{ Name string }
	}
	Messages []message
	Statuses []struct {
		ID, Status string
		User       string `json:"recipient_user_id"`
		Timestamp  json.Number
		Errors     []struct {
			Code  int
			Title string
		}
	}
}

type message struct {
	ID, Type  string
	Timestamp json.Number
	// User is the business-scoped user id. A phone number can pass to someone else.
	User     string `json:"from_user_id"`
	Group    string `json:"group_id"`
	Text     struct{ Body string }
	Document struct{ ID, Filename, Caption string }
	Context  struct {
		ID        string
		Forwarded bool
		Often     bool `json:"frequently_forwarded"`
	}
	Interactive struct {
		Reply struct{ ID string } `json:"button_reply"`
	}
}

func (b batch) incoming() (all []channel.Incoming) {
	names := map[string]string{}
	for _, contact := range b.Contacts {
		names[contact.User] = contact.Profile.Name
	}
	for _, m := range b.Messages {
		if m.Group == "" && m.Type != "reaction" && m.Type != "system" {
			all = append(all, m.incoming(names[m.User]))
		}
	}
	for _, status := range b.Statuses {
		if status.Status != "failed" {
			continue
		}
		why := "WhatsApp gave no reason"
		if len(status.Errors) > 0 {
			why = fmt.Sprintf("WhatsApp said %q (code %d)", visible.Clip(status.Errors[0].Title, 200), status.Errors[0].Code)
		}
		all = append(all, channel.Incoming{ID: "failed:" + status.ID, Sent: timeOf(status.Timestamp), Sender: status.User, Undelivered: why})
	}
	return all
}

func (m message) incoming(name string) channel.Incoming {
	in := channel.Incoming{ID: m.ID, Sent: timeOf(m.Timestamp), Sender: m.User, Chat: m.User, Name: name, Replies: m.Context.ID != ""}
	switch {
	case m.Type == "text":
		in.Text = m.Text.Body
	case m.Type == "document":
		in.Text, in.File = m.Document.Caption, &channel.File{ID: m.Document.ID, Name: m.Document.Filename}
	case m.Type == "interactive" && m.Interactive.Reply.ID != "":
		in.Button = m.Interactive.Reply.ID
	default:
		in.Unreadable = true
	}
	if m.Context.Forwarded || m.Context.Often {
		in.Text, in.Foreign = "", []channel.Foreign{{Name: "forwarded message", Text: in.Text}}
	}
	return in
}

// timeOf makes a time that cannot be read too old to admit.
func timeOf(timestamp json.Number) time.Time {
	seconds, _ := timestamp.Int64()
	return time.Unix(seconds, 0)
}
