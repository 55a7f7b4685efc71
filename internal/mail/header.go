package mail

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"albert/internal/mail/address"
	"albert/internal/sandbox/parser"
	"albert/internal/visible"
)

const (
	maxHeaderBytes = 32 << 10
	maxSubject     = 150
	maxName        = 60
	maxPeople      = 20
	maxReferences  = 20
	maxMessageID   = 250
	maxResults     = 4000
)

var headerFields = []string{
	"From", "To", "Cc", "Reply-To", "Subject", "Message-ID", "In-Reply-To", "References", "Authentication-Results",
	"Auto-Submitted", "List-Id", "List-Unsubscribe", "Precedence", "Return-Path", "Content-Type", "X-Autoreply", "X-Autorespond",
}

// Header is what a message says of itself, none of which need be true. Each
// text is one bounded, visible line.
type Header struct {
	From, To, Cc, ReplyTo []Person
	Subject               string
	// MessageID and References are in angle brackets, and safe to put in a header.
	MessageID  string
	References []string
	// AuthenticationResults holds the first of those fields, topmost first. Only
	// one that the owner's provider added counts: a sender can write the others.
	AuthenticationResults []string
	// Automatic means that the message says that a list or a program sent it, Albert included.
	Automatic bool
	// Cut means that some of the fields that Sender rests on may be missing.
	Cut bool
}

// Person is a sender or recipient. Address is in normal form, or else empty.
type Person struct{ Name, Address string }

// String quotes the name, so that it cannot pass for an address.
func (p Person) String() string {
	switch {
	case p.Address == "":
		return fmt.Sprintf("%q <no usable address>", p.Name)
	case p.Name == "":
		return p.Address
	}
	return fmt.Sprintf("%q <%s>", p.Name, p.Address)
}

var headerParser = parser.New("mail-headers", func(raw [][]byte) (headers []Header, _ error) {
	for _, one := range raw {
		fields, _ := splitHeader(one)
		headers = append(headers, headerOf(fields))
	}
	return headers, nil
})

func parseHeaders(ctx context.Context, raw [][]byte) ([]Header, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	headers, err := headerParser.Run(ctx, raw)
	if err == nil && len(headers) != len(raw) {
		err = errors.New("the parser lost count")
	}
	if err != nil {
		return nil, unreadable(err)
	}
	for i := range headers {
		headers[i].Cut = len(raw[i]) >= maxHeaderBytes
		headers[i] = headers[i].bounded()
	}
	return headers, nil
}

// bounded makes the child's answer keep what Header promises.
func (h Header) bounded() Header {
	safe := Header{
		From: boundedPeople(h.From), To: boundedPeople(h.To), Cc: boundedPeople(h.Cc), ReplyTo: boundedPeople(h.ReplyTo),
		Subject: line(h.Subject, maxSubject), Automatic: h.Automatic || isOwnID(h.MessageID), Cut: h.Cut,
	}
	if isMessageID(h.MessageID) {
		safe.MessageID = h.MessageID
	}
	for i, id := range h.References {
		// A long thread keeps its root and its latest messages.
		if isMessageID(id) && (i == 0 || i > len(h.References)-maxReferences) {
			safe.References = append(safe.References, id)
		}
	}
	for i, result := range first(h.AuthenticationResults, 10) {
		kept := line(result, maxResults)
		safe.AuthenticationResults = append(safe.AuthenticationResults, kept)
		safe.Cut = safe.Cut || i == 0 && strings.HasSuffix(kept, "…")
	}
	return safe
}

func boundedPeople(people []Person) (safe []Person) {
	for _, p := range first(people, maxPeople) {
		normal, _ := address.Normal(p.Address)
		safe = append(safe, Person{line(p.Name, maxName), normal})
	}
	return safe
}

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }

func line(text string, limit int) string {
	words := strings.Fields(visible.Clip(strings.ToValidUTF8(text, "\uFFFD"), 4*limit))
	return visible.Clip(visible.Line(strings.Join(words, " ")), limit)
}

func isMessageID(id string) bool {
	return len(id) > 2 && len(id) <= maxMessageID && id[0] == '<' && id[len(id)-1] == '>' &&
		!strings.ContainsFunc(id[1:len(id)-1], func(r rune) bool { return r <= ' ' || r > '~' || r == '<' || r == '>' })
}
