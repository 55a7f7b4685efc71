package provider

import (
	"cmp"
	"encoding/json"

	"albert/internal/model"
	"albert/internal/plainjson"
)

// anthropicEvent is any event of a stream, or a whole message.
type anthropicEvent struct {
	anthropicHead
	Type    string
	Index   int
	Message anthropicHead
	Block   json.RawMessage `json:"content_block"`
	Content []json.RawMessage
	Delta   struct {
		Text, Thinking, Signature string
		PartialJSON               string `json:"partial_json"`
		StopReason                string `json:"stop_reason"`
	}
}

type anthropicHead struct {
	Model      string
	StopReason string `json:"stop_reason"`
	Usage      anthropicUsage
}

type anthropicUsage struct {
	Input   int `json:"input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Output  int `json:"output_tokens"`
}

type thinkingBlock struct {
	Type      string `json:"type"`
	Thinking  string `json:"thinking"`
	Signature string `json:"signature"`
}

type anthropicDecoder struct {
	*draft
	blocks map[int]*part
	counts anthropicUsage
	reason string
}

func (anthropic) decoder(d *draft) func([]byte) error {
	return (&anthropicDecoder{draft: d, blocks: map[int]*part{}}).decode
}

func (d *anthropicDecoder) decode(data []byte) error {
	var event anthropicEvent
	if err := unmarshal(data, &event); err != nil {
		return err
	}
	switch event.Type {
	case "message_start":
		d.head(event.Message)
	case "content_block_start":
		return d.start(event.Index, event.Block)
	case "content_block_delta":
		p := d.blocks[event.Index]
		if p == nil {
			return nil // a kind of block that Albert did not ask for
		}
		d.write(p, event.Delta.Text+event.Delta.PartialJSON+event.Delta.Thinking)
		d.sign(p, event.Delta.Signature)
	case "message_delta":
		event.StopReason = event.Delta.StopReason
		d.head(event.anthropicHead)
	case "message":
		for index, content := range event.Content {
			if err := d.start(index, content); err != nil {
				return err
			}
		}
		d.head(event.anthropicHead)
		fallthrough
	case "message_stop":
		d.stop, d.ended = anthropicStop(d.reason), true
	case "error":
		return parseRejection(data)
	case "":
		return unexpected(data)
	}
	return nil
}

// head takes in counts that are cumulative, and that later events may leave out.
func (d *anthropicDecoder) head(head anthropicHead) {
	d.model, d.reason = cmp.Or(head.Model, d.model), cmp.Or(head.StopReason, d.reason)
	was, is := d.counts, head.Usage
	d.counts = anthropicUsage{
		Input: cmp.Or(is.Input, was.Input), Written: cmp.Or(is.Written, was.Written),
		Read: cmp.Or(is.Read, was.Read), Output: cmp.Or(is.Output, was.Output),
	}
	d.usage = model.Usage{Input: d.counts.Input + d.counts.Written, Cached: d.counts.Read, Output: d.counts.Output}
}

func (d *anthropicDecoder) start(index int, data json.RawMessage) error {
	var content struct {
		Type, Text, ID, Name, Thinking, Signature string
		Input                                     json.RawMessage
	}
	if err := unmarshal(data, &content); err != nil {
		return err
	}
	var p *part
	switch content.Type {
	case "text":
		p = d.add(textKind)
		d.write(p, content.Text)
	case "tool_use":
		p = d.addCall(content.ID, content.Name)
		if present(content.Input) && string(content.Input) != "{}" { // {} stands in for input that will be streamed
			d.write(p, string(content.Input))
		}
	case "thinking":
		p = d.add(reasoningKind)
		d.write(p, content.Thinking)
		d.sign(p, content.Signature)
	case "redacted_thinking":
		d.keep(d.add(reasoningKind), data)
	}
	d.blocks[index] = p
	return nil
}

// sign completes a thinking block. Its signature comes last, and in one piece.
func (d *anthropicDecoder) sign(p *part, signature string) {
	if signature != "" && p.kind == reasoningKind {
		signed, _ := plainjson.Marshal(thinkingBlock{Type: "thinking", Thinking: p.content.String(), Signature: signature}) // strings always encode
		d.keep(p, signed)
	}
}

func anthropicStop(reason string) model.Stop {
	switch reason {
	case "end_turn", "tool_use", "stop_sequence":
		return model.Finished
	case "refusal":
		return model.Refused
	}
	return model.CutOff
}
