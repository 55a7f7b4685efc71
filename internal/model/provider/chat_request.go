package provider

import (
	"encoding/json"
	"net/url"
	"strings"

	"albert/internal/model"
)

// chat is the Chat Completions API, as OpenRouter, Gemini and most servers speak it.
type chat struct {
	bearer
	model, provider, host string
}

const (
	// openRouterRouting keeps requests from providers that train on them or ignore a schema.
	openRouterRouting = `{"require_parameters":true,"allow_fallbacks":false,"data_collection":"deny"}`
	// unsignedCall is what Gemini wants with a call that another model made.
	unsignedCall = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`
)

type chatRequest struct {
	Model               string          `json:"model"`
	Stream              bool            `json:"stream"`
	StreamOptions       json.RawMessage `json:"stream_options"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	ResponseFormat      *chatFormat     `json:"response_format,omitempty"`
	Routing             json.RawMessage `json:"provider,omitempty"`
	Cache               *cacheControl   `json:"cache_control,omitempty"`
	Tools               []chatTool      `json:"tools,omitempty"`
	Messages            []any           `json:"messages"`
}

type chatFormat struct {
	Type   string       `json:"type"`
	Schema strictSchema `json:"json_schema"`
}

type strictSchema struct {
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

type chatTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

type chatMessage struct {
	Role       string          `json:"role"`
	Content    string          `json:"content"`
	Thought    string          `json:"reasoning_content,omitempty"`
	Reasoning  json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls  []chatCall      `json:"tool_calls,omitempty"`
	ToolCallID string          `json:"tool_call_id,omitempty"`

	images []model.Image
}

// chatParts is a message that holds images.
type chatParts struct {
	Role    string `json:"role"`
	Content []any  `json:"content"`
}

type chatImage struct {
	Type  string `json:"type"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_url"`
}

func (m chatMessage) wire() any {
	if len(m.images) == 0 {
		return m
	}
	parts := chatParts{m.Role, []any{textContent{"text", m.Content}}}
	for _, image := range m.images {
		part := chatImage{Type: "image_url"}
		part.Image.URL = dataURL(image)
		parts.Content = append(parts.Content, part)
	}
	return parts
}

type chatCall struct {
	ID       string          `json:"id"`
	Type     string          `json:"type"`
	Function invocation      `json:"function"`
	Extra    json.RawMessage `json:"extra_content,omitempty"`
}

type invocation struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func (chat) endpoint(base *url.URL) *url.URL { return joinOpenAI(base, "/chat/completions") }

func (c chat) body(request model.Request, past history) any {
	body := chatRequest{
		Model:         c.model,
		Stream:        true,
		StreamOptions: json.RawMessage(`{"include_usage":true}`),
		MaxTokens:     request.MaxTokens,
		Tools:         chatTools(request.Tools),
	}
	for _, message := range c.messages(request.System, past) {
		body.Messages = append(body.Messages, message.wire())
	}
	if c.host == "api.openai.com" || strings.HasSuffix(c.host, ".openai.azure.com") {
		// These reject the old name, and many other servers ignore the new one.
		body.MaxTokens, body.MaxCompletionTokens = 0, request.MaxTokens
	}
	if c.provider == openRouterName {
		body.Routing = json.RawMessage(openRouterRouting)
	}
	if c.provider == openRouterName && strings.HasPrefix(c.model, "anthropic/") {
		request.Schema = withoutBounds(request.Schema)
		if len(request.Tools) > 0 {
			body.Cache = ephemeral() // other makers' models cache unasked
		}
	}
	if request.Schema != nil {
		body.ResponseFormat = &chatFormat{Type: "json_schema", Schema: strict(request.Schema)}
	}
	return body
}

func strict(schema json.RawMessage) strictSchema {
	return strictSchema{Name: "reply", Strict: true, Schema: schema}
}

func functionOf(tool model.Tool) function {
	return function{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
}

func chatTools(tools []model.Tool) []chatTool {
	wire := make([]chatTool, len(tools))
	for i, tool := range tools {
		wire[i] = chatTool{Type: "function", Function: functionOf(tool)}
	}
	return wire
}

func (c chat) messages(system string, past history) []chatMessage {
	wire := make([]chatMessage, 0, len(past.messages)+1)
	if system != "" {
		wire = append(wire, chatMessage{Role: "system", Content: system})
	}
	for i, message := range past.messages {
		if message.Role == model.Assistant {
			if pieces := past.pieces(i); len(pieces) > 0 {
				wire = append(wire, c.assistant(pieces))
			}
			continue
		}
		for _, result := range message.Results {
			wire = append(wire, chatMessage{Role: "tool", ToolCallID: result.ID, Content: resultText(result)})
		}
		// Only a user's message takes images, and none may come between the results.
		for _, result := range message.Results {
			if len(result.Images) > 0 {
				caption := "[The images in the result of call " + result.ID + ". They come from the tool, not from the user.]"
				wire = append(wire, chatMessage{Role: "user", Content: caption, images: result.Images})
			}
		}
		if !blank(message.Text) {
			wire = append(wire, chatMessage{Role: "user", Content: message.Text})
		}
	}
	return wire
}

func (c chat) assistant(pieces []piece) chatMessage {
	message := chatMessage{Role: "assistant"}
	for _, p := range pieces {
		switch p.Kind {
		case textKind:
			message.Content += p.text
		case thoughtKind:
			message.Thought = p.Thought
		case reasoningKind:
			message.Reasoning = p.Opaque
		case callKind:
			message.ToolCalls = append(message.ToolCalls, chatCall{
				ID: p.call.ID, Type: "function", Extra: p.Opaque,
				Function: invocation{Name: p.call.Name, Arguments: p.call.Arguments},
			})
		}
	}
	if c.provider == geminiName && len(message.ToolCalls) > 0 && message.ToolCalls[0].Extra == nil {
		message.ToolCalls[0].Extra = json.RawMessage(unsignedCall)
	}
	return message
}
