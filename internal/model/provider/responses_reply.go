package provider

import (
	"encoding/json"
	"strings"

	"albert/internal/model"
	"albert/internal/plainjson"
)

// responsesEvent is any event of a stream, or a whole response.
type responsesEvent struct {
	response
	Type     string
	Delta    string
	Response response
}

type response struct {
	Object, Model, Status string
	Error                 json.RawMessage
	Output                []responseItem
	Incomplete            struct{ Reason string } `json:"incomplete_details"`
	Usage                 struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"input_tokens_details"`
	}
}

type responseItem struct {
	Type, ID, Name, Arguments string
	CallID                    string `json:"call_id"`
	Encrypted                 string `json:"encrypted_content"`
	Phase, Summary            json.RawMessage
	Content                   []struct{ Type, Text, Refusal string }
}

type reasoningItem struct {
	Type      string          `json:"type"`
	ID        string          `json:"id,omitempty"`
	Summary   json.RawMessage `json:"summary"`
	Encrypted string          `json:"encrypted_content"`
}

// responsesDecoder shows the deltas, but takes the reply from the last event, which holds all of it.
type responsesDecoder struct{ *draft }

func (responses) decoder(d *draft) func([]byte) error { return responsesDecoder{d}.decode }

func (d responsesDecoder) decode(data []byte) error {
	var event responsesEvent
	if err := unmarshal(data, &event); err != nil {
		return err
	}
	switch event.Type {
	case "response.output_text.delta":
		d.extend(textKind, event.Delta)
	case "response.output_item.added":
		d.size++ // reasoning has no deltas, yet the model has begun
	case "response.completed", "response.incomplete", "response.failed":
		return d.finish(event.Response)
	case "error":
		return parseRejection(data)
	case "":
		if event.Object != "response" {
			return unexpected(data)
		}
		return d.finish(event.response)
	default:
		d.size += len(event.Delta)
	}
	return nil
}

func (d responsesDecoder) finish(r response) error {
	if present(r.Error) || r.Status == "failed" {
		return parseRejection(r.Error)
	}
	if d.shown {
		d.onText = nil
	}
	d.parts, d.size = nil, 0
	for _, item := range r.Output {
		d.item(item)
	}
	cached := r.Usage.Details.Cached
	d.model, d.usage = r.Model, model.Usage{Input: r.Usage.Input - cached, Cached: cached, Output: r.Usage.Output}
	d.stop, d.ended = model.CutOff, true
	if r.Status == "completed" {
		d.stop = model.Finished
	} else if strings.HasPrefix(r.Incomplete.Reason, "content_filter") {
		d.stop = model.Refused
	}
	return nil
}

func (d responsesDecoder) item(item responseItem) {
	switch item.Type {
	case "message":
		p := d.add(textKind)
		d.keep(p, item.Phase)
		for _, content := range item.Content {
			d.write(p, content.Text)
			d.refuse(content.Refusal)
		}
	case "function_call":
		d.write(d.addCall(item.CallID, item.Name), item.Arguments)
	case "reasoning":
		if item.Encrypted == "" {
			return // with nothing stored, the provider could not resolve it
		}
		if !present(item.Summary) {
			item.Summary = json.RawMessage("[]")
		}
		kept, _ := plainjson.Marshal(reasoningItem{Type: item.Type, ID: item.ID, Summary: item.Summary, Encrypted: item.Encrypted}) // it was just decoded
		d.keep(d.add(reasoningKind), kept)
	}
}
