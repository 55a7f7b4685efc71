package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/emersion/go-imap/v2"

	"albert/internal/page"
	"albert/internal/sandbox/confined"
	"albert/internal/sandbox/parser"
)

// maxReadBytes is how much of a message is read.
const maxReadBytes = 40 << 20

const (
	maxAttachments = 20
	// attachmentTime is for all of a message's attachments together.
	attachmentTime = time.Minute
)

// Message is a message as text. Text is the sender's, and is not bounded or
// made visible: it is for the reader alone.
type Message struct {
	Summary
	Text        string
	Attachments []Attachment
	// Incomplete means that a part was broken or past a limit.
	Incomplete bool
}

// Attachment is a file that came with a message.
type Attachment struct {
	// Name is one bounded, visible line.
	Name string
	Size int
	// Text is empty if none could be read.
	Text string
}

var messageParser = parser.New("mail", parseMessage)

// unreadable leaves out the child's own words, which could be the sender's.
func unreadable(err error) error {
	if errors.As(err, new(confined.Failure)) {
		err = errors.New("it is malformed")
	}
	return fmt.Errorf("could not read the mail: %w", err)
}

// Describe gives one message's summary.
func (c *Client) Describe(ctx context.Context, id ID) (summary Summary, err error) {
	err = c.withIMAP(ctx, func(s session) error {
		if err := s.reopen(id, true); err != nil {
			return err
		}
		found, err := s.summaries(ctx, id, []imap.UID{imap.UID(id.UID)})
		if len(found) == 0 {
			return cmp.Or(err, ErrGone)
		}
		summary = found[0]
		return nil
	})
	return summary, err
}

// Read gives a message with the text of its attachments, and leaves it unread.
func (c *Client) Read(ctx context.Context, id ID) (Message, error) {
	summary, raw, err := c.download(ctx, id)
	if err != nil {
		return Message{}, err
	}
	content, err := messageParser.Run(ctx, raw)
	if err != nil {
		return Message{}, unreadable(err)
	}
	summary.Header = content.Header.bounded()
	message := Message{
		Summary: summary, Text: content.Text,
		Incomplete: content.Damaged || len(raw) >= maxReadBytes || len(content.Attachments) > maxAttachments,
	}
	limited, cancel := context.WithTimeout(ctx, attachmentTime)
	defer cancel()
	for _, file := range first(content.Attachments, maxAttachments) {
		attachment := Attachment{Name: line(file.Name, maxName), Size: file.Size}
		if len(file.Data) > 0 {
			// A file that cannot be read is still listed, with no text.
			attachment.Text, _ = page.Extract(limited, page.Source{ContentType: file.Type, Data: file.Data})
		}
		message.Attachments = append(message.Attachments, attachment)
	}
	return message, ctx.Err()
}

func (c *Client) download(ctx context.Context, id ID) (summary Summary, raw []byte, err error) {
	err = c.withIMAP(ctx, func(s session) error {
		if err := s.reopen(id, true); err != nil {
			return err
		}
		found, err := s.fetch([]imap.UID{imap.UID(id.UID)}, imap.FetchItemBodySection{}, maxReadBytes)
		message := found[imap.UID(id.UID)]
		if err != nil || message == nil {
			return cmp.Or(err, ErrGone)
		}
		summary, raw = summaryOf(id, message), message.BodySection[0].Bytes
		return nil
	})
	return summary, raw, err
}
