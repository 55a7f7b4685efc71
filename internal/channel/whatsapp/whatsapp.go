// Package whatsapp speaks the WhatsApp Cloud API.
package whatsapp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"albert/internal/channel"
)

const (
	// Server is the usual address of the Cloud API.
	Server = "https://graph.facebook.com/v25.0"
	// Window is a little under the day for which WhatsApp delivers after a user's last message.
	Window = 24*time.Hour - 5*time.Minute
	// mediaHost is where the usual server keeps files.
	mediaHost = "lookaside.fbsbx.com"
)

type object = map[string]any

// Number is a business phone number, and a channel.Channel.
type Number struct {
	Remote                 channel.Remote
	ID                     string
	AppSecret, VerifyToken channel.Secret
}

func (n *Number) do(ctx context.Context, address string, body any) ([]byte, error) {
	return n.Remote.Do(ctx, func(token string) channel.Call { return channel.Call{URL: address, Bearer: token, Body: body} }, refusal)
}

func (n *Number) get(ctx context.Context, id string, result any) error {
	body, err := n.do(ctx, n.Remote.URL+"/"+url.PathEscape(id), nil)
	if err == nil && json.Unmarshal(body, result) != nil {
		err = errors.New("the server's answer is not the Cloud API's")
	}
	return err
}

func refusal(status int, body []byte) *channel.Refusal {
	var answer struct {
		Error struct {
			Code    int
			Message string
		}
	}
	if json.Unmarshal(body, &answer) != nil || answer.Error.Message == "" {
		return nil
	}
	const badToken = 190
	// WhatsApp gives its rate limits the status of a bad request.
	limited := slices.Contains([]int{4, 80007, 130429, 131056}, answer.Error.Code)
	refused := &channel.Refusal{Reason: fmt.Sprintf("WhatsApp said %q (code %d)", answer.Error.Message, answer.Error.Code)}
	if status == http.StatusUnauthorized || answer.Error.Code == badToken {
		refused.Reason += "; get a new access token and run `albert channel add whatsapp`"
	} else {
		refused.Final = !limited && status != http.StatusTooManyRequests
	}
	return refused
}

// Account implements channel.Channel.
func (n *Number) Account(ctx context.Context) (string, error) {
	var found struct {
		Number string `json:"display_phone_number"`
	}
	err := n.get(ctx, n.ID, &found)
	return found.Number, err
}

// Send implements channel.Channel.
func (n *Number) Send(ctx context.Context, chat string, message channel.Outgoing) error {
	text := message.Text
	if message.Exact {
		// WhatsApp has no plain text, and would swallow these as formatting.
		text = strings.NewReplacer("*", "＊", "_", "＿", "~", "～", "`", "｀").Replace(text)
	}
	body := object{"messaging_product": "whatsapp", "recipient_type": "individual", "recipient": chat}
	var buttons []object
	for _, button := range message.Buttons {
		buttons = append(buttons, object{"type": "reply", "reply": object{"id": button.ID, "title": button.Label}})
	}
	if buttons == nil {
		body["type"], body["text"] = "text", object{"body": text, "preview_url": false}
	} else {
		body["type"], body["interactive"] = "interactive", object{"type": "button", "body": object{"text": text}, "action": object{"buttons": buttons}}
	}
	_, err := n.do(ctx, n.Remote.URL+"/"+n.ID+"/messages", body)
	return err
}

// Download implements channel.Channel.
func (n *Number) Download(ctx context.Context, file channel.File) ([]byte, error) {
	var found struct{ URL string }
	if err := n.get(ctx, file.ID, &found); err != nil {
		return nil, err
	}
	if !mayHaveToken(n.Remote.URL, found.URL) {
		return nil, errors.New("the server names a host for it that is not WhatsApp's")
	}
	return n.do(ctx, found.URL, nil)
}

func mayHaveToken(server, address string) bool {
	configured, err := url.Parse(server)
	return err == nil && strings.HasPrefix(address, configured.Scheme+"://"+configured.Host+"/") ||
		server == Server && strings.HasPrefix(address, "https://"+mediaHost+"/")
}

// Poll implements channel.Channel. The owner sets the webhook in Meta's dashboard.
func (*Number) Poll(context.Context, func([]channel.Incoming) error) (bool, error) { return false, nil }
