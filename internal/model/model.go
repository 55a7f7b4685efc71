// Package model is the one shape in which Albert talks to language models.
package model

import (
	"context"
	"encoding/json"
	"errors"
)

// Model answers one request.
type Model interface {
	// Complete returns a whole reply or an error, never part of one. It retries
	// what is worth retrying. Its errors say what the owner can do, hold no
	// secret, and wrap ErrUnavailable or ErrContextFull where those apply.
	Complete(ctx context.Context, request Request) (Reply, error)
}

var (
	// ErrUnavailable means that the provider could not be reached, broke off or
	// stayed overloaded past the retries. The same request may work later.
	ErrUnavailable = errors.New("the model is unavailable")
	// ErrContextFull means that the request is too long for the model.
	ErrContextFull = errors.New("the model's context is full")
)

// Request is a conversation so far. Equal prefixes give equal bytes on the
// wire, so that providers can cache them.
type Request struct {
	System   string
	Tools    []Tool
	Messages []Message
	// Schema, when set, asks for structured output of this JSON Schema.
	Schema json.RawMessage
	// MaxTokens bounds the reply. Zero takes the provider's usual bound.
	MaxTokens int
	// OnText, when set, receives the reply's text as it arrives.
	OnText func(delta string)
}

// Tool is a tool as a model sees it.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// Role is who wrote a message.
type Role string

// The roles. Two user messages may follow each other.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one entry of a history, as it is stored.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// Calls belong to an assistant message, and Results to the user message after it.
	Calls   []Call   `json:"calls,omitempty"`
	Results []Result `json:"results,omitempty"`
	// Native is what a provider must get back unchanged, such as thinking
	// blocks. Any other provider ignores it.
	Native json.RawMessage `json:"native,omitempty"`
}

// Call is a model's request to use a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is what the model wrote, which may not be valid JSON.
	Arguments string `json:"arguments"`
}

// Result answers the call with the same ID.
type Result struct {
	ID     string  `json:"id"`
	Name   string  `json:"name"`
	Text   string  `json:"text"`
	Failed bool    `json:"failed,omitempty"`
	Images []Image `json:"images,omitempty"`
}

// Image is a picture for a model to look at.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Stop is why a model stopped writing.
type Stop string

// The reasons to stop.
const (
	Finished Stop = "finished" // with or without calls
	CutOff   Stop = "cut off"  // out of tokens: no call in it may run
	Refused  Stop = "refused"
)

// Reply is a model's whole answer.
type Reply struct {
	Message Message `json:"message"`
	// Model is the name by which the provider says it answered.
	Model string `json:"model"`
	Stop  Stop   `json:"stop"`
	Usage Usage  `json:"usage"`
	// Reasoning is what the provider showed of the model's thinking. It is only for the audit log.
	Reasoning string `json:"-"`
}

// Usage counts tokens. Input leaves out those read from the provider's cache.
type Usage struct {
	Input  int `json:"input"`
	Cached int `json:"cached"`
	Output int `json:"output"`
}
