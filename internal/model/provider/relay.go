package provider

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
)

// The inference endpoints, below an API's version.
const (
	ChatPath      = "/chat/completions"
	ResponsesPath = "/responses"
	MessagesPath  = "/messages"
)

// Relay sends requests that another program wrote, with the owner's key.
type Relay struct {
	client *client
	urls   map[string]*url.URL
}

// NewRelay does no I/O.
func NewRelay(options Options) (Relay, error) {
	c, _, err := newClient(options)
	if err != nil {
		return Relay{}, err
	}
	urls := map[string]*url.URL{ChatPath: c.url}
	switch options.Provider {
	case anthropicName:
		urls = map[string]*url.URL{MessagesPath: c.url}
	case openAIName:
		urls = map[string]*url.URL{ResponsesPath: c.url, ChatPath: join(c.url, ChatPath, ResponsesPath)}
	case ollamaName:
		urls[ChatPath] = join(c.url, "/v1"+ChatPath, "/api/chat")
	}
	return Relay{c, urls}, nil
}

// Serves reports whether the provider has that endpoint.
func (r Relay) Serves(path string) bool { return r.urls[path] != nil }

// Paths lists what the provider serves.
func (r Relay) Paths() []string { return slices.Sorted(maps.Keys(r.urls)) }

// Post sends a body, once, to an endpoint that the provider serves.
func (r Relay) Post(ctx context.Context, path string, body []byte, anthropicBetas string) (*http.Response, error) {
	key, err := r.client.fetchKey()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.urls[path].String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if anthropicBetas != "" {
		request.Header.Set("Anthropic-Beta", anthropicBetas)
	}
	return r.client.send(request, key)
}
