// Package telegram speaks the Telegram Bot API.
package telegram

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"albert/internal/channel"
	"albert/internal/edge"
)

// Server is the usual address of the Bot API.
const Server = "https://api.telegram.org"

const (
	longPollSeconds = 50
	// shortestPoll keeps a server that does not hold a poll from being flooded.
	shortestPoll = 200 * time.Millisecond
)

type object = map[string]any

// Bot is a channel.Channel.
type Bot struct {
	Remote channel.Remote
	// Name keeps the update ids of different bots apart.
	Name string
	// WebhookURL is empty for long polling.
	WebhookURL   string
	WebhookToken channel.Secret

	// Only Poll uses these.
	announced bool
	offset    int64
}

func (b *Bot) call(ctx context.Context, method string, arguments object, result any) error {
	body, err := b.Remote.Do(ctx, func(token string) channel.Call {
		return channel.Call{URL: b.Remote.URL + "/bot" + token + "/" + method, Body: arguments}
	}, refusal)
	if err != nil {
		return err
	}
	answer := struct {
		OK     bool
		Result any
	}{Result: result}
	if json.Unmarshal(body, &answer) != nil || !answer.OK {
		return errors.New("the server's answer is not the Bot API's")
	}
	return nil
}

func refusal(status int, body []byte) *channel.Refusal {
	var answer struct {
		Description string
		Parameters  struct {
			RetryAfter int32 `json:"retry_after"`
		}
	}
	if json.Unmarshal(body, &answer) != nil || answer.Description == "" {
		return nil
	}
	refused := &channel.Refusal{
		Reason: fmt.Sprintf("Telegram said %q", answer.Description), Wait: time.Duration(answer.Parameters.RetryAfter) * time.Second,
		Final: status == http.StatusBadRequest || status == http.StatusForbidden,
	}
	if status == http.StatusUnauthorized || status == http.StatusNotFound {
		refused.Reason += "; get the bot's token from @BotFather and run `albert channel add telegram`"
	}
	return refused
}

// Account implements channel.Channel.
func (b *Bot) Account(ctx context.Context) (string, error) {
	var me struct{ Username string }
	err := b.call(ctx, "getMe", object{}, &me)
	return "@" + me.Username, err
}

// Send implements channel.Channel. With no parse mode, no text is markup.
func (b *Bot) Send(ctx context.Context, chat string, message channel.Outgoing) error {
	arguments := object{
		"chat_id": json.Number(chat), "text": message.Text, "disable_notification": message.Quiet,
		// Servers older than Bot API 7 know only the second.
		"link_preview_options": object{"is_disabled": true}, "disable_web_page_preview": true,
	}
	var row []object
	for _, button := range message.Buttons {
		row = append(row, object{"text": button.Label, "callback_data": button.ID})
	}
	if row != nil {
		arguments["reply_markup"] = object{"inline_keyboard": [][]object{row}}
	}
	return b.call(ctx, "sendMessage", arguments, nil)
}

// Download implements channel.Channel.
func (b *Bot) Download(ctx context.Context, file channel.File) ([]byte, error) {
	var found struct {
		Path string `json:"file_path"`
	}
	if err := b.call(ctx, "getFile", object{"file_id": file.ID}, &found); err != nil {
		return nil, err
	}
	return b.Remote.Do(ctx, func(token string) channel.Call {
		return channel.Call{URL: b.Remote.URL + "/file/bot" + token + "/" + found.Path}
	}, refusal)
}

func wantedUpdates() []string { return []string{"message", "callback_query"} }

// Poll implements channel.Channel.
func (b *Bot) Poll(ctx context.Context, keep func([]channel.Incoming) error) (again bool, err error) {
	if !b.announced {
		err := b.announce(ctx)
		b.announced = err == nil
		return b.WebhookURL == "", err
	}
	began := time.Now()
	var updates []update
	if err := b.call(ctx, "getUpdates", object{"offset": b.offset, "timeout": longPollSeconds, "allowed_updates": wantedUpdates()}, &updates); err != nil {
		return true, err
	}
	// After an idle week ids start anywhere, so an offset is kept for one poll only.
	var next int64
	for _, u := range updates {
		if err := keep(b.incoming(u)); err != nil {
			return true, err
		}
		if next = max(next, u.ID+1); u.Press != nil {
			_ = b.call(ctx, "answerCallbackQuery", object{"callback_query_id": u.Press.ID}, nil) // it only ends the button's spinner
		}
	}
	if b.offset = next; len(updates) == 0 {
		channel.Pause(ctx, shortestPoll-time.Since(began))
	}
	return true, nil
}

// announce tells Telegram how to deliver.
func (b *Bot) announce(ctx context.Context) error {
	if b.WebhookURL == "" {
		return b.call(ctx, "deleteWebhook", object{}, nil)
	}
	token, err := b.WebhookToken()
	if err != nil {
		return err
	}
	// One connection keeps the messages in order.
	return b.call(ctx, "setWebhook", object{
		"url": b.WebhookURL, "secret_token": token.Reveal(), "allowed_updates": wantedUpdates(), "max_connections": 1,
	}, nil)
}

// Webhook implements channel.Channel.
func (b *Bot) Webhook(request edge.Request) ([]channel.Incoming, string, error) {
	token, err := b.WebhookToken()
	if err != nil {
		return nil, "", err
	}
	if token.Empty() || subtle.ConstantTimeCompare([]byte(request.Proof), []byte(token.Reveal())) != 1 {
		return nil, "", channel.ErrForged
	}
	var u update
	if json.Unmarshal(request.Body, &u) != nil {
		return nil, "", errors.New("a webhook's body is not a Telegram update")
	}
	if u.Press == nil {
		return b.incoming(u), "", nil
	}
	answer, err := json.Marshal(object{"method": "answerCallbackQuery", "callback_query_id": u.Press.ID})
	return b.incoming(u), string(answer), err
}
