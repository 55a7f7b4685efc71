package provider

import (
	"cmp"
	"encoding/json"
	"strings"

	"albert/internal/model"
	"albert/internal/plainjson"
)

const chatDone = "[DONE]"

type chatChunk struct {
	Type, Model string
	Error       json.RawMessage
	Choices     []struct {
		Delta        chatDelta
		Message      *chatDelta // in place of Delta when the reply is not streamed
		FinishReason string     `json:"finish_reason"`
		Error        json.RawMessage
	}
	Usage *struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
		Details    struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

type chatDelta struct {
	Content   chatContent
	Refusal   string
	Thought   string         `json:"reasoning_content"`
	Reasoning string         // the same under another name, which no server wants back
	Details   []detail       `json:"reasoning_details"`
	ToolCalls []callFragment `json:"tool_calls"`
}

type callFragment struct {
	Index    *int
	ID       string
	Extra    json.RawMessage `json:"extra_content"`
	Function struct {
		Name      string
		Arguments callArguments
	}
}

// detail is an entry of OpenRouter's reasoning_details.
type detail struct {
	Type      string `json:"type"`
	ID        string `json:"id,omitempty"`
	Format    string `json:"format,omitempty"`
	Index     int    `json:"index"`
	Text      string `json:"text,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Data      string `json:"data,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// chatContent is a string, or from some servers a list of typed parts.
type chatContent string

func (c *chatContent) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	var text strings.Builder
	for _, p := range parts {
		if p.Type == "text" {
			text.WriteString(p.Text)
		}
	}
	*c = chatContent(text.String())
	return err
}

// callArguments is JSON in a string, or from some servers the JSON itself.
type callArguments string

func (a *callArguments) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || !present(data) {
		return json.Unmarshal(data, (*string)(a))
	}
	*a = callArguments(data)
	return nil
}

type chatDecoder struct {
	*draft
	calls   map[int]*part // by the server's index
	latest  *part
	details []detail
	begun   bool // the server has shown that it speaks this API
}

func (chat) decoder(d *draft) func([]byte) error {
	return (&chatDecoder{draft: d, calls: map[int]*part{}}).decode
}

func (d *chatDecoder) decode(event []byte) error {
	if string(event) == chatDone {
		d.ended = true
		d.keepDetails()
		return nil
	}
	var chunk chatChunk
	if err := unmarshal(event, &chunk); err != nil {
		return err
	}
	if present(chunk.Error) {
		return parseRejection(event)
	}
	if d.begun = d.begun || chunk.Choices != nil || chunk.Model != "" || chunk.Type == "ping"; !d.begun {
		return unexpected(event)
	}
	d.model = cmp.Or(chunk.Model, d.model)
	if u := chunk.Usage; u != nil {
		// Gemini counts thinking in the total only.
		d.usage = model.Usage{Input: u.Prompt - u.Details.Cached, Cached: u.Details.Cached, Output: max(u.Completion, u.Total-u.Prompt)}
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	if present(choice.Error) || choice.FinishReason == "error" {
		return parseRejection(choice.Error)
	}
	if choice.Message != nil && d.size == 0 && choice.Delta.Content == "" && choice.Delta.ToolCalls == nil {
		d.delta(*choice.Message, true)
		d.stop = model.Finished
	} else {
		d.delta(choice.Delta, false)
	}
	if choice.FinishReason != "" && d.stop != model.CutOff && d.stop != model.Refused {
		d.stop = chatStop(choice.FinishReason)
	}
	return nil
}

func chatStop(reason string) model.Stop {
	reason = strings.ToLower(reason)
	switch {
	case strings.HasPrefix(reason, "content_filter"), reason == "refusal", reason == "safety":
		return model.Refused
	case strings.HasSuffix(reason, "length"), reason == "max_tokens", reason == "abort", strings.Contains(reason, "malformed"):
		return model.CutOff
	}
	return model.Finished
}

func (d *chatDecoder) delta(delta chatDelta, whole bool) {
	d.extend(thoughtKind, delta.Thought)
	d.musing.WriteString(delta.Reasoning)
	d.size += len(delta.Reasoning)
	if len(delta.Details) > 0 {
		d.only(reasoningKind) // takes its place ahead of what it leads to
	}
	for _, entry := range delta.Details {
		d.details = append(d.details, entry)
		d.size += len(entry.Type) + len(entry.Text) + len(entry.Summary) + len(entry.Data)
	}
	d.extend(textKind, string(delta.Content))
	d.refuse(delta.Refusal)
	for _, fragment := range delta.ToolCalls {
		call := d.latest
		if fragment.Index != nil {
			call = d.calls[*fragment.Index]
		}
		if whole || call == nil || fragment.follows(call) {
			call = d.addCall(fragment.ID, fragment.Function.Name)
		}
		if d.latest = call; fragment.Index != nil {
			d.calls[*fragment.Index] = call
		}
		call.id, call.name = cmp.Or(call.id, fragment.ID), cmp.Or(call.name, fragment.Function.Name)
		d.write(call, string(fragment.Function.Arguments))
		d.keep(call, fragment.Extra)
	}
	if whole {
		d.keepDetails()
	}
}

// follows reports whether f begins a call after the given one. Some servers
// give every call the same index or none; others repeat the name in each fragment.
func (f callFragment) follows(call *part) bool {
	if f.Function.Name == "" || call.name == "" {
		return false
	}
	if f.Function.Name != call.name || f.ID != "" && call.id != "" && f.ID != call.id {
		return true
	}
	opens := strings.HasPrefix(string(f.Function.Arguments), "{") || f.ID == "" && f.Function.Arguments == ""
	return opens && json.Valid([]byte(call.content.String()))
}

// keepDetails joins the streamed fragments of each entry, as its signature covers the whole.
func (d *chatDecoder) keepDetails() {
	var joined []detail
	for rest := d.details; len(rest) > 0; {
		entry := rest[0]
		var text, summary strings.Builder
		for first := true; len(rest) > 0 && (first || rest[0].continues(entry)); first, rest = false, rest[1:] {
			text.WriteString(rest[0].Text)
			summary.WriteString(rest[0].Summary)
			entry.Signature = cmp.Or(rest[0].Signature, entry.Signature)
		}
		entry.Text, entry.Summary = text.String(), summary.String()
		joined = append(joined, entry)
	}
	if len(joined) > 0 {
		d.only(reasoningKind).opaque, _ = plainjson.Marshal(joined) // strings always encode
	}
}

func (e detail) continues(earlier detail) bool {
	return e.Type == earlier.Type && e.Index == earlier.Index && earlier.Data == "" && earlier.Signature == ""
}
