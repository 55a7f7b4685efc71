package telegram

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"albert/internal/channel"
)

type update struct {
	ID      int64 `json:"update_id"`
	Message *message
	Press   *struct {
		ID, Data string
		From     user
		Message  message
	} `json:"callback_query"`
}

type user struct {
	ID    int64
	IsBot bool   `json:"is_bot"`
	Name  string `json:"first_name"`
}

type message struct {
	From user
	Date int64
	Chat struct {
		ID   int64
		Type string
	}
	Text, Caption   string
	Entities        []entity
	CaptionEntities []entity `json:"caption_entities"`
	Document        *struct {
		ID    string `json:"file_id"`
		Name  string `json:"file_name"`
		Bytes int64  `json:"file_size"`
	}
	ReplyTo *message `json:"reply_to_message"`
	Quote   struct{ Text string }
	// Any of these three says that someone else wrote it.
	ForwardOrigin json.RawMessage `json:"forward_origin"`
	ForwardDate   json.RawMessage `json:"forward_date"`
	ViaBot        json.RawMessage `json:"via_bot"`
}

// entity marks a part of a text, counted in UTF-16 units.
type entity struct {
	Type           string
	Offset, Length int
}

// incoming gives nothing unless the update is from a person's own private chat.
func (b *Bot) incoming(u update) []channel.Incoming {
	var in channel.Incoming
	var from user
	m := u.Message
	switch {
	case m != nil:
		in, from = m.content(), m.From
	case u.Press != nil && u.Press.Data != "":
		in, from, m = channel.Incoming{Button: u.Press.Data, Sent: time.Now()}, u.Press.From, &u.Press.Message
	default:
		return nil
	}
	if m.Chat.Type != "private" || from.ID <= 0 || from.ID != m.Chat.ID || from.IsBot {
		return nil
	}
	in.ID, in.Name = fmt.Sprintf("%s:%d", b.Name, u.ID), from.Name
	in.Sender = strconv.FormatInt(from.ID, 10)
	in.Chat = in.Sender
	return []channel.Incoming{in}
}

func (m *message) content() channel.Incoming {
	in := channel.Incoming{Sent: time.Unix(m.Date, 0), Unreadable: m.Text == "" && m.Document == nil}
	if m.Document != nil {
		in.File = (*channel.File)(m.Document)
	}
	foreign := func(name, text string) {
		if text != "" {
			in.Foreign = append(in.Foreign, channel.Foreign{Name: name, Text: text})
		}
	}
	if m.ForwardOrigin != nil || m.ForwardDate != nil || m.ViaBot != nil {
		foreign("forwarded message", m.text())
	} else {
		var quoted string
		in.Text, quoted = splitQuotations(m.text(), append(m.Entities, m.CaptionEntities...))
		foreign("quoted text", quoted)
	}
	foreign("the message that this replies to", cmp.Or(m.Quote.Text, m.ReplyTo.text()))
	return in
}

func (m *message) text() string {
	if m == nil {
		return ""
	}
	return cmp.Or(m.Text, m.Caption)
}

func splitQuotations(text string, entities []entity) (typed, quoted string) {
	units := utf16.Encode([]rune(text))
	var own []uint16
	var quotations []string
	done := 0
	for _, e := range entities {
		if strings.HasSuffix(e.Type, "blockquote") {
			start := min(max(e.Offset, done), len(units))
			end := start + min(max(e.Length, 0), len(units)-start)
			own, quotations = append(own, units[done:start]...), append(quotations, string(utf16.Decode(units[start:end])))
			done = end
		}
	}
	return string(utf16.Decode(append(own, units[done:]...))), strings.Join(quotations, "\n\n")
}
