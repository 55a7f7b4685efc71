// Package provider implements model.Model for each provider's API. One client
// sends, waits, retries and explains failures; a dialect per API translates.
package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"albert/internal/egress"
	"albert/internal/model"
	"albert/internal/secret"
)

const (
	defaultAttempts   = 4
	defaultFirstToken = 10 * time.Minute // a long prompt on a CPU takes minutes
	leastIdle         = 5 * time.Minute  // models think, and Ollama writes calls, in silence
	firstBackoff      = 500 * time.Millisecond
)

// Failures that one setting causes, so that set-up can ask for it alone.
var (
	// ErrKey means that the API key is missing, malformed or rejected.
	ErrKey = errors.New("the API key does not work")
	// ErrNoModel means that the server does not know the model.
	ErrNoModel = errors.New("the model is unknown")
)

// Options configures one model. A zero field takes the provider's default.
type Options struct {
	Provider, BaseURL, Model string
	// Key is called for each request. It may be nil, or return
	// secret.ErrNotFound, for a server that needs no key.
	Key           func() (secret.Value, error)
	ContextTokens int
	// FirstToken is the longest wait for a reply to begin.
	FirstToken time.Duration
	// Attempts is how often a request is sent at most.
	Attempts int
}

// A dialect is one API's wire format.
type dialect interface {
	// endpoint is where requests go, given the base URL.
	endpoint(base *url.URL) *url.URL
	// authorize sets the API's headers. The key may be empty.
	authorize(header http.Header, key string)
	// body is the request, ready to be marshalled.
	body(request model.Request, past history) any
	// decoder returns what adds each event, or a whole unstreamed reply, to d.
	decoder(d *draft) func(event []byte) error
}

// New returns a model that is safe for concurrent use. It does no I/O.
func New(options Options) (model.Model, error) {
	c, _, err := newClient(options)
	if err != nil {
		return nil, err
	}
	if c.model == "" {
		return nil, errors.New("no model is named; give the name that the server knows it by (--model)")
	}
	return c, nil
}

func newClient(options Options) (*client, *url.URL, error) {
	preset, known := PresetOf(options.Provider)
	if !known {
		return nil, nil, unknownProvider(options.Provider)
	}
	base, err := parseBase(cmp.Or(options.BaseURL, preset.BaseURL))
	if err != nil {
		return nil, nil, err
	}
	options.Model = cmp.Or(options.Model, preset.Model)
	options.ContextTokens = cmp.Or(options.ContextTokens, preset.ContextTokens)
	options.FirstToken = cmp.Or(options.FirstToken, defaultFirstToken)

	destination := egress.Destination(base)
	c := &client{
		preset:     preset,
		model:      options.Model,
		key:        options.Key,
		dialect:    dialectOf(options, base),
		keyless:    egress.Client(destination),
		attempts:   cmp.Or(options.Attempts, defaultAttempts),
		backoff:    firstBackoff,
		firstToken: options.FirstToken,
		idle:       max(options.FirstToken, leastIdle),
	}
	c.url = c.dialect.endpoint(base)
	c.keyed = c.keyless
	if base.Scheme == "http" {
		c.keyed = egress.LocalClient(destination)
	}
	return c, base, nil
}

func dialectOf(options Options, base *url.URL) dialect {
	switch options.Provider {
	case anthropicName:
		return anthropic{model: options.Model}
	case openAIName:
		return responses{model: options.Model}
	case ollamaName:
		return ollama{model: options.Model, contextTokens: options.ContextTokens}
	}
	return chat{model: options.Model, provider: options.Provider, host: base.Hostname()}
}

func unknownProvider(name string) error {
	var names []string
	for _, preset := range Presets() {
		names = append(names, preset.Name)
	}
	return fmt.Errorf("unknown provider %q; choose one of %s", name, strings.Join(names, ", "))
}

// parseBase never quotes the text, which may be a key pasted in the wrong place.
func parseBase(text string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(text))
	if err != nil || base.Hostname() == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, errors.New("the provider needs a base URL that starts with http:// or https://, such as http://127.0.0.1:8080/v1 (--base-url)")
	}
	if base.User != nil {
		return nil, errors.New("the base URL holds a user name or password; take it out, and " + setKey)
	}
	return base, nil
}

// join appends path to base, less any of the endings that people paste with it.
func join(base *url.URL, path string, endings ...string) *url.URL {
	joined := *base
	root := strings.TrimRight(base.Path, "/")
	for _, ending := range endings {
		root = strings.TrimSuffix(root, ending)
	}
	joined.Path, joined.RawPath = root+path, ""
	return &joined
}

// joinOpenAI is join for APIs whose base URL includes the version, unless it is a bare host.
func joinOpenAI(base *url.URL, path string) *url.URL {
	if strings.Trim(base.Path, "/") == "" {
		return join(base, "/v1"+path)
	}
	return join(base, path, path)
}

// bearer is the authorization of every API but Anthropic's.
type bearer struct{}

func (bearer) authorize(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}
