package provider

import (
	"encoding/json"
	"net/url"

	"albert/internal/model"
)

// responses is OpenAI's Responses API, used statelessly: the provider stores
// no conversation, and reasoning travels with the history, encrypted.
type responses struct {
	bearer
	model string
}

// leastOutputTokens is the smallest bound that the API accepts.
const leastOutputTokens = 16

type responsesRequest struct {
	Model        string          `json:"model"`
	Stream       bool            `json:"stream"`
	Store        bool            `json:"store"`
	Include      []string        `json:"include"`
	MaxTokens    int             `json:"max_output_tokens,omitempty"`
	Text         *responsesText  `json:"text,omitempty"`
	Tools        []responsesTool `json:"tools,omitempty"`
	Instructions string          `json:"instructions,omitempty"`
	Input        []any           `json:"input"`
}

type responsesText struct {
	Format struct {
		Type string `json:"type"`
		strictSchema
	} `json:"format"`
}

type responsesTool struct {
	Type string `json:"type"`
	function
	// Strict is sent as false: by default every optional argument becomes required.
	Strict bool `json:"strict"`
}

type messageItem struct {
	Type    string          `json:"type"`
	Role    model.Role      `json:"role"`
	Phase   json.RawMessage `json:"phase,omitempty"`
	Content [1]textContent  `json:"content"`
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type callItem struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	invocation
}

type outputItem struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output any    `json:"output"` // a string, or a list of content
}

type imageContent struct {
	Type string `json:"type"`
	URL  string `json:"image_url"`
}

func (responses) endpoint(base *url.URL) *url.URL { return joinOpenAI(base, "/responses") }

func (r responses) body(request model.Request, past history) any {
	body := responsesRequest{
		Model:        r.model,
		Stream:       true,
		Include:      []string{"reasoning.encrypted_content"},
		Instructions: request.System,
	}
	if request.MaxTokens > 0 {
		body.MaxTokens = max(request.MaxTokens, leastOutputTokens)
	}
	if request.Schema != nil {
		body.Text = &responsesText{}
		body.Text.Format.Type, body.Text.Format.strictSchema = "json_schema", strict(request.Schema)
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, responsesTool{Type: "function", function: functionOf(tool)})
	}
	for i, message := range past.messages {
		if message.Role == model.Assistant {
			body.Input = appendAssistantItems(body.Input, past.pieces(i))
		} else {
			body.Input = appendUserItems(body.Input, message)
		}
	}
	return body
}

func appendUserItems(items []any, message model.Message) []any {
	for _, result := range message.Results {
		items = append(items, outputItem{Type: "function_call_output", CallID: result.ID, Output: outputOf(result)})
	}
	if !blank(message.Text) {
		items = append(items, messageItem{Type: "message", Role: model.User, Content: [1]textContent{{"input_text", message.Text}}})
	}
	return items
}

func outputOf(result model.Result) any {
	if len(result.Images) == 0 {
		return resultText(result)
	}
	content := []any{textContent{"input_text", resultText(result)}}
	for _, image := range result.Images {
		content = append(content, imageContent{"input_image", dataURL(image)})
	}
	return content
}

func appendAssistantItems(items []any, pieces []piece) []any {
	for _, p := range pieces {
		switch p.Kind {
		case textKind:
			items = append(items, messageItem{Type: "message", Role: model.Assistant, Phase: p.Opaque, Content: [1]textContent{{"output_text", p.text}}})
		case callKind:
			items = append(items, callItem{Type: "function_call", CallID: p.call.ID, invocation: invocation{p.call.Name, p.call.Arguments}})
		case reasoningKind:
			items = append(items, p.Opaque)
		}
	}
	return items
}
