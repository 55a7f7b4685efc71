package telegram

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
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
	in := channel.Incoming{Sent: time.Unix(m.Date, 0), Unreadable: m.Text == "" && m.Document == nil, Replies: m.ReplyTo != nil}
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
		in.Text = withMarkup(m.text(), append(m.Entities, m.CaptionEntities...))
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

// withMarkup puts back the marks that Telegram's apps take out of a quotation or
// of code. They are how the rest of Albert tells pasted text from typed.
func withMarkup(text string, entities []entity) string {
	units := utf16.Encode([]rune(text))
	// A quotation goes before the code that it starts with.
	slices.SortStableFunc(entities, func(a, b entity) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(b.Length, a.Length), cmp.Compare(len(b.Type), len(a.Type)))
	})
	var out strings.Builder
	done := 0
	for _, e := range entities {
		start := min(max(e.Offset, 0), len(units))
		end := start + min(max(e.Length, 0), len(units)-start)
		if start = max(start, done); start >= end {
			continue
		}
		if part, known := marked(e.Type, string(utf16.Decode(units[start:end]))); known {
			out.WriteString(string(utf16.Decode(units[done:start])) + part)
			done = end
		}
	}
	return out.String() + string(utf16.Decode(units[done:]))
}

func marked(kind, text string) (_ string, known bool) {
	switch kind {
	case "blockquote", "expandable_blockquote":
		return "\n> " + strings.ReplaceAll(text, "\n", "\n> ") + "\n", true
	case "pre":
		return "\n```\n" + text + "\n```\n", true
	case "code":
		return "`" + text + "`", true
	}
	return "", false
}
