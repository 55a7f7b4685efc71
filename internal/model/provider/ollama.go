package provider

import (
	"cmp"
	"encoding/json"
	"net/url"

	"albert/internal/model"
)

// ollama is Ollama's own API. Its Chat Completions endpoint cannot set the size
// of the context, and silently drops the oldest messages when that overflows.
type ollama struct {
	bearer
	model         string
	contextTokens int
}

type ollamaRequest struct {
	Model  string `json:"model"`
	Stream bool   `json:"stream"`
	// Truncate and Shift are sent as false, so that an overflow is reported.
	Truncate bool            `json:"truncate"`
	Shift    bool            `json:"shift"`
	Options  ollamaOptions   `json:"options"`
	Format   json.RawMessage `json:"format,omitempty"`
	Tools    []chatTool      `json:"tools,omitempty"`
	Messages []ollamaMessage `json:"messages"`
}

type ollamaOptions struct {
	Context int `json:"num_ctx"`
	Predict int `json:"num_predict,omitempty"`
}

type ollamaMessage struct {
	Role       string       `json:"role"`
	Content    string       `json:"content"`
	Images     [][]byte     `json:"images,omitempty"`
	Thinking   string       `json:"thinking,omitempty"`
	ToolCalls  []ollamaCall `json:"tool_calls,omitempty"`
	ToolName   string       `json:"tool_name,omitempty"`
	ToolCallID string       `json:"tool_call_id,omitempty"`
}

type ollamaCall struct {
	ID       string         `json:"id"`
	Function ollamaFunction `json:"function"`
}

type ollamaFunction struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

type ollamaChunk struct {
	Model      string
	Message    *ollamaMessage
	Done       bool
	DoneReason string `json:"done_reason"`
	Input      int    `json:"prompt_eval_count"`
	Output     int    `json:"eval_count"`
}

func (ollama) endpoint(base *url.URL) *url.URL {
	return join(base, "/api/chat", "/chat", "/api", "/v1")
}

func (o ollama) body(request model.Request, past history) any {
	body := ollamaRequest{
		Model:   o.model,
		Stream:  true,
		Options: ollamaOptions{Context: o.contextTokens, Predict: request.MaxTokens},
		Format:  request.Schema,
		Tools:   chatTools(request.Tools),
	}
	// The messages are those of Chat Completions, but for a few fields.
	names := map[string]string{}
	for _, message := range (chat{}).messages(request.System, past) {
		wire := ollamaMessage{
			Role: message.Role, Content: message.Content, Thinking: message.Thought,
			ToolCallID: message.ToolCallID, ToolName: names[message.ToolCallID],
		}
		for _, image := range message.images {
			wire.Images = append(wire.Images, image.Data)
		}
		for _, call := range message.ToolCalls {
			names[call.ID] = call.Function.Name
			wire.ToolCalls = append(wire.ToolCalls, ollamaCall{call.ID, ollamaFunction{call.Function.Name, json.RawMessage(call.Function.Arguments)}})
		}
		body.Messages = append(body.Messages, wire)
	}
	return body
}

func (o ollama) decoder(d *draft) func([]byte) error {
	return func(event []byte) error {
		var chunk ollamaChunk
		if json.Unmarshal(event, &chunk) != nil || chunk.Message == nil && !chunk.Done {
			return unexpected(event)
		}
		d.model = cmp.Or(chunk.Model, d.model)
		if message := chunk.Message; message != nil {
			d.extend(thoughtKind, message.Thinking)
			d.extend(textKind, message.Content)
			for _, call := range message.ToolCalls {
				if p := d.addCall(call.ID, call.Function.Name); present(call.Function.Arguments) {
					d.write(p, string(call.Function.Arguments))
				}
			}
		}
		if !chunk.Done {
			return nil
		}
		if chunk.Input >= o.contextTokens {
			// A server too old to know "truncate" has cut the prompt to fit.
			return &rejection{message: "the prompt filled the whole context window"}
		}
		d.usage = model.Usage{Input: chunk.Input, Output: chunk.Output}
		d.stop, d.ended = chatStop(chunk.DoneReason), true
		return nil
	}
}
