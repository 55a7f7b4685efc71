package provider

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"

	"albert/internal/model"
)

// anthropic is the Messages API.
type anthropic struct{ model string }

// anthropicMaxTokens leaves room for thinking, and is within every current model's bound.
const anthropicMaxTokens = 32_000

type anthropicRequest struct {
	Model     string             `json:"model"`
	Stream    bool               `json:"stream"`
	MaxTokens int                `json:"max_tokens"`
	Output    *anthropicOutput   `json:"output_config,omitempty"`
	Tools     []anthropicTool    `json:"tools,omitempty"`
	System    []block            `json:"system,omitempty"`
	Messages  []anthropicMessage `json:"messages"`
}

type anthropicOutput struct {
	Format struct {
		Type   string          `json:"type"`
		Schema json.RawMessage `json:"schema"`
	} `json:"format"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
	Cache       *cacheControl   `json:"cache_control,omitempty"`
}

type anthropicMessage struct {
	Role    model.Role `json:"role"`
	Content []any      `json:"content"` // each a *block, or a thinking block as it came
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   any             `json:"content,omitempty"` // a string, or blocks
	Source    *imageSource    `json:"source,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	Cache     *cacheControl   `json:"cache_control,omitempty"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

type cacheControl struct {
	Type string `json:"type"`
}

func ephemeral() *cacheControl { return &cacheControl{Type: "ephemeral"} }

func (anthropic) endpoint(base *url.URL) *url.URL {
	return join(base, "/v1/messages", "/messages", "/v1")
}

func (anthropic) authorize(header http.Header, key string) {
	header.Set("Anthropic-Version", "2023-06-01")
	header.Set("X-Api-Key", key)
}

func (a anthropic) body(request model.Request, past history) any {
	body := anthropicRequest{
		Model:     a.model,
		Stream:    true,
		MaxTokens: cmp.Or(request.MaxTokens, anthropicMaxTokens),
		Messages:  anthropicMessages(past),
	}
	if request.Schema != nil {
		body.Output = &anthropicOutput{}
		body.Output.Format.Type, body.Output.Format.Schema = "json_schema", withoutBounds(request.Schema)
	}
	if !blank(request.System) {
		body.System = []block{{Type: "text", Text: request.System, Cache: ephemeral()}}
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, anthropicTool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
	}
	// Writing to the cache costs extra, and only a conversation with tools is sure to go on.
	if len(body.Tools) > 0 {
		body.Tools[len(body.Tools)-1].Cache = ephemeral()
		cacheEnd(body.Messages)
	}
	return body
}

// cacheEnd marks where this request ends and where the one before it did: the
// provider looks only twenty blocks back from a mark, and one step can add more.
func cacheEnd(messages []anthropicMessage) {
	marks := 2
	for i := len(messages) - 1; i >= 0 && marks > 0; i-- {
		content := messages[i].Content
		if last, ok := content[len(content)-1].(*block); ok && messages[i].Role == model.User {
			last.Cache = ephemeral()
			marks--
		}
	}
}

func anthropicMessages(past history) []anthropicMessage {
	wire := make([]anthropicMessage, 0, len(past.messages))
	for i, message := range past.messages {
		content := userBlocks(message)
		if message.Role == model.Assistant {
			content = assistantBlocks(past.pieces(i))
		}
		switch last := len(wire) - 1; {
		case len(content) == 0:
		case last >= 0 && wire[last].Role == message.Role:
			wire[last].Content = append(wire[last].Content, content...)
		default:
			wire = append(wire, anthropicMessage{Role: message.Role, Content: content})
		}
	}
	return wire
}

func userBlocks(message model.Message) (content []any) {
	for _, result := range message.Results {
		text := result.Text
		if blank(text) {
			text = resultText(result)
		}
		content = append(content, &block{Type: "tool_result", ToolUseID: result.ID, Content: resultContent(text, result.Images), IsError: result.Failed})
	}
	if !blank(message.Text) {
		content = append(content, &block{Type: "text", Text: message.Text})
	}
	return content
}

func resultContent(text string, images []model.Image) any {
	if len(images) == 0 {
		return text
	}
	blocks := []block{{Type: "text", Text: text}}
	for _, image := range images {
		blocks = append(blocks, block{Type: "image", Source: &imageSource{"base64", image.MediaType, image.Data}})
	}
	return blocks
}

func assistantBlocks(pieces []piece) (content []any) {
	for _, p := range pieces {
		switch p.Kind {
		case textKind:
			content = append(content, &block{Type: "text", Text: p.text})
		case callKind:
			content = append(content, &block{Type: "tool_use", ID: p.call.ID, Name: p.call.Name, Input: json.RawMessage(p.call.Arguments)})
		case reasoningKind:
			content = append(content, p.Opaque)
		}
	}
	return content
}
