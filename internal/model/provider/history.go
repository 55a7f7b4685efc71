package provider

import (
	"encoding/json"
	"slices"
	"strings"

	"albert/internal/model"
	"albert/internal/plainjson"
)

const maxNameLength = 64

// kind tells the parts of an assistant's message apart.
type kind string

const (
	textKind      kind = "text"
	callKind      kind = "call"
	thoughtKind   kind = "thought"   // reasoning as plain text
	reasoningKind kind = "reasoning" // reasoning in the provider's own JSON
)

// native is the form of model.Message.Native. It holds what only the provider
// understands, and where that stood among the text and calls. It holds no copy
// of those, so whatever is redacted from a message stays out.
type native struct {
	// Origin is the provider and model; no other gets this back.
	Origin string `json:"origin"`
	// Fresh means that the reply was made without any earlier Native.
	Fresh  bool    `json:"fresh,omitempty"`
	Pieces []piece `json:"pieces,omitempty"`
}

// A piece is a part of an earlier reply.
type piece struct {
	Kind    kind            `json:"kind"`
	Length  int             `json:"length,omitempty"` // of a text, in bytes
	Thought string          `json:"thought,omitempty"`
	Opaque  json.RawMessage `json:"opaque,omitempty"`

	text string
	call model.Call
}

// history is a conversation as one model should be sent it.
type history struct {
	origin    string
	messages  []model.Message
	kept      map[int][]piece // by index into messages
	fresh     bool
	hasImages bool
}

func recall(messages []model.Message, origin string) history {
	h := history{origin: origin, messages: messages, kept: map[int][]piece{}}
	for i, message := range slices.Backward(messages) {
		var n native
		if len(message.Native) == 0 || json.Unmarshal(message.Native, &n) != nil || n.Origin != origin {
			continue
		}
		if len(n.Pieces) > 0 {
			h.kept[i] = n.Pieces
		}
		if n.Fresh {
			break
		}
	}
	return h
}

func (h history) hasNative() bool { return len(h.kept) > 0 }

// afresh is the same conversation without its reasoning. The next reply
// records that, so the provider is not offered it again.
func (h history) afresh() history {
	return history{origin: h.origin, messages: h.messages, fresh: true, hasImages: h.hasImages}
}

// native returns the Native of a new reply, or nil if it needs none.
func (h history) native(parts []*part) json.RawMessage {
	n, needed := native{Origin: h.origin, Fresh: h.fresh}, h.fresh
	for _, p := range parts {
		kept := piece{Kind: p.kind, Opaque: p.opaque}
		switch p.kind {
		case textKind:
			kept.Length = p.content.Len()
		case thoughtKind:
			kept.Thought = p.content.String()
		case reasoningKind:
			if p.opaque == nil {
				continue // cut off before it was signed
			}
		}
		needed = needed || kept.Opaque != nil || kept.Thought != ""
		n.Pieces = append(n.Pieces, kept)
	}
	if !needed {
		return nil
	}
	data, _ := plainjson.Marshal(n) // each opaque is JSON that was decoded a moment ago
	return data
}

// pieces takes the assistant's message i apart, in the order it was written.
// It is empty for a message that says nothing, which providers reject.
func (h history) pieces(i int) []piece {
	text, calls := h.messages[i].Text, h.messages[i].Calls
	var pieces []piece
	for _, p := range h.layout(i) {
		switch p.Kind {
		case textKind:
			p.text, text = text[:p.Length], text[p.Length:]
			if blank(p.text) {
				continue
			}
		case callKind:
			p.call, calls = acceptable(calls[0]), calls[1:]
		}
		pieces = append(pieces, p)
	}
	// Reasoning that led to nothing is rejected too.
	for len(pieces) > 0 && pieces[len(pieces)-1].Kind != textKind && pieces[len(pieces)-1].Kind != callKind {
		pieces = pieces[:len(pieces)-1]
	}
	return pieces
}

// layout is the kept order of message i if the message still fits it, else text before calls.
func (h history) layout(i int) []piece {
	message := h.messages[i]
	text, calls := len(message.Text), len(message.Calls)
	for _, p := range h.kept[i] {
		switch {
		case p.Kind == callKind:
			calls--
		case p.Kind == textKind && 0 <= p.Length && p.Length <= text:
			text -= p.Length
		case p.Kind == textKind:
			text = -1
		}
	}
	if text == 0 && calls == 0 {
		return h.kept[i]
	}
	plain := []piece{{Kind: textKind, Length: len(message.Text)}}
	for range message.Calls {
		plain = append(plain, piece{Kind: callKind})
	}
	return plain
}

// acceptable rewrites a malformed call so that providers take it back. Left as
// it was, it would fail every later request of the conversation.
func acceptable(call model.Call) model.Call {
	if !identifier(call.Name, maxNameLength) {
		call.Name = "invalid_name"
	}
	if !strings.HasPrefix(strings.TrimSpace(call.Arguments), "{") || !json.Valid([]byte(call.Arguments)) {
		wrapped, _ := plainjson.Marshal(map[string]string{"invalid_json": call.Arguments}) // strings always encode
		call.Arguments = string(wrapped)
	}
	return call
}

// resultText is a result for APIs that have no flag for failure.
func resultText(result model.Result) string {
	if result.Failed {
		return "Error: " + strings.TrimPrefix(result.Text, "Failed: ")
	}
	if blank(result.Text) {
		return "(no output)"
	}
	return result.Text
}

func identifier(text string, longest int) bool {
	return text != "" && len(text) <= longest && !strings.ContainsFunc(text, func(r rune) bool {
		return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
