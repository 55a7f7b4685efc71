// Package channel lets the owner talk to Albert through a messenger. A Channel
// only moves messages: who is admitted, what is stored and how it is worded is
// decided here, once.
package channel

import (
	"context"
	"errors"
	"time"

	"albert/internal/edge"
)

// Channel is one messenger. No error of its methods holds a secret.
type Channel interface {
	// Send shows plain text in a chat, without link previews. If the messenger
	// said no, the error is a *Refusal.
	Send(ctx context.Context, chat string, message Outgoing) error
	// Download gives a file of at most MaxFileBytes.
	Download(ctx context.Context, file File) ([]byte, error)
	// Poll asks once for messages, and acknowledges only those that keep took.
	// Where they come by webhook it sees to that, and says not to call again.
	Poll(ctx context.Context, keep func([]Incoming) error) (again bool, err error)
	// Webhook proves that the messenger sent a request, and only then reads it.
	// It gives the body of the answer, or ErrForged.
	Webhook(request edge.Request) (messages []Incoming, answer string, err error)
	// Account tries the token, and gives the name of the bot or number.
	Account(ctx context.Context) (string, error)
}

// The limits on what a messenger brings and takes.
const (
	MaxFileBytes = 20 << 20
	// maxTextBytes is well above the longest message that a phone can send.
	maxTextBytes = 64 << 10
	// maxMessage counts UTF-16 units, as the messengers do, and leaves room for repeatMark.
	maxMessage = 4000
)

// ErrForged means that a webhook request did not prove where it came from.
var ErrForged = errors.New("the request is not from the messenger")

// Incoming is a message or a button press from a private chat.
type Incoming struct {
	// ID is the same each time that the messenger delivers it.
	ID   string    `json:"id"`
	Sent time.Time `json:"sent"`
	// Sender is the messenger's immutable user id. Name is whatever that user chose.
	Sender string `json:"sender"`
	Name   string `json:"name,omitempty"`
	Chat   string `json:"chat"`
	// Text is what the sender typed or pasted, with "> " before each quoted line.
	Text string `json:"text,omitempty"`
	// Foreign is what was forwarded or replied to.
	Foreign []Foreign `json:"foreign,omitempty"`
	File    *File     `json:"file,omitempty"`
	// Replies says that it points at an earlier message.
	Replies bool `json:"replies,omitempty"`
	// Unreadable says that it holds a photo, a recording or the like.
	Unreadable bool `json:"unreadable,omitempty"`
	// Button is the id of the button that was pressed.
	Button string `json:"button,omitempty"`
	// Undelivered says why the messenger dropped a message that it had accepted.
	Undelivered string `json:"undelivered,omitempty"`
}

// Foreign is text in a message that its sender did not write.
type Foreign struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// File is an attachment that the messenger still holds.
type File struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Bytes int64  `json:"bytes,omitempty"`
}

// Outgoing is one message that fits every messenger. One with buttons has at
// most three, and a short text that holds no model's words.
type Outgoing struct {
	Text    string   `json:"text"`
	Buttons []Button `json:"buttons,omitempty"`
	// Exact asks that no character is taken for formatting.
	Exact bool `json:"exact,omitempty"`
	// Quiet asks that the phone does not ring.
	Quiet bool `json:"quiet,omitempty"`
}

// Button has a label of at most 20 characters.
type Button struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// Refusal is a messenger's answer that it did not do what was asked.
type Refusal struct {
	Reason string
	// Final means that the same request will never work.
	Final bool
	// Wait, if set, is how long the messenger asks to be left alone.
	Wait time.Duration
}

func (r *Refusal) Error() string { return r.Reason }
