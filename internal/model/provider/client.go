package provider

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"albert/internal/model"
	"albert/internal/plainjson"
	"albert/internal/secret"
)

const (
	maxBackoff = 8 * time.Second
	// maxRetryAfter is the longest pause that the owner sits through unexplained.
	maxRetryAfter = time.Minute
	// drainTime is how long a finished stream may take to end, so that its connection is reused.
	drainTime = 100 * time.Millisecond
)

type client struct {
	preset  Preset
	model   string
	url     *url.URL
	dialect dialect
	key     func() (secret.Value, error)
	// keyed carries the requests that hold a key. Without TLS it reaches local addresses only.
	keyed, keyless            *http.Client
	attempts                  int
	backoff, firstToken, idle time.Duration
	refused                   refusedImages
}

// Complete implements model.Model.
func (c *client) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	messages, images := c.refused.sendable(request.Messages)
	reply, err := c.converse(ctx, request, messages, len(images) > 0)
	if !errors.Is(err, errImages) {
		return reply, err
	}
	// Left in, the images would fail every later request of the conversation.
	if reply, err = c.converse(ctx, request, withoutImages(messages), false); err == nil {
		c.refused.add(images)
	}
	return reply, err
}

func (c *client) converse(ctx context.Context, request model.Request, messages []model.Message, hasImages bool) (model.Reply, error) {
	past := recall(messages, c.preset.Name+" "+c.model)
	past.hasImages = hasImages
	reply, err := c.complete(ctx, request, past)
	if errors.Is(err, errStaleReasoning) && past.hasNative() {
		// Reasoning is bound to the prompt and account that it was made under.
		return c.complete(ctx, request, past.afresh())
	}
	return reply, err
}

func (c *client) complete(ctx context.Context, request model.Request, past history) (model.Reply, error) {
	body, err := plainjson.Marshal(c.dialect.body(request, past))
	if err != nil {
		return model.Reply{}, fmt.Errorf("encode the request to the model: %w", err)
	}
	for attempt := 1; ; attempt++ {
		key, err := c.fetchKey()
		if err != nil {
			return model.Reply{}, err
		}
		d := &draft{onText: request.OnText}
		err = c.exchange(ctx, key, body, d)
		if err == nil {
			return d.reply(past, len(body)), nil
		}
		if ctx.Err() != nil {
			return model.Reply{}, ctx.Err()
		}
		failed := c.explain(err, key)
		if d.shown {
			return model.Reply{}, failed.final()
		}
		if rejected, ok := errors.AsType[*rejection](err); ok && past.hasImages && rejected.mayBeOfImages() {
			return model.Reply{}, errImages
		}
		if !failed.retry || attempt >= c.attempts {
			return model.Reply{}, failed
		}
		select {
		case <-time.After(c.pause(attempt, err)):
		case <-ctx.Done():
			return model.Reply{}, ctx.Err()
		}
	}
}

func (c *client) pause(attempt int, cause error) time.Duration {
	if rejected, ok := errors.AsType[*rejection](cause); ok {
		if wait, given := retryAfter(rejected.header, time.Now()); given {
			return wait
		}
	}
	longest := min(c.backoff<<min(attempt-1, 8), maxBackoff)
	return longest - rand.N(longest/4+1) //nolint:gosec // jitter needs no secrecy
}

func (c *client) fetchKey() (string, error) {
	var key string
	if c.key != nil {
		value, err := c.key()
		if err == nil {
			key = strings.TrimSpace(value.Reveal())
		} else if !errors.Is(err, secret.ErrNotFound) {
			return "", fmt.Errorf("read the model's API key: %w", err)
		}
	}
	if key == "" && c.preset.NeedsKey {
		return "", failAs(ErrKey, "%s needs an API key; %s", c.preset.Title, setKey)
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", failAs(ErrKey, "the API key holds a line break or another stray character; %s", setKey)
	}
	return key, nil
}

// exchange sends the request once and reads the reply into d. Its errors may
// quote the server, so only explain may show them.
func (c *client) exchange(ctx context.Context, key string, body []byte, d *draft) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.firstToken, func() { cancel(errSilent) })
	defer watchdog.Stop()

	response, err := c.post(ctx, key, body)
	if err == nil {
		defer response.Body.Close()
		err = c.read(response, d, func() { watchdog.Reset(c.idle) })
	}
	if err != nil {
		if errors.Is(context.Cause(ctx), errSilent) {
			return c.silence(d)
		}
		return err
	}
	watchdog.Reset(drainTime)
	_, _ = io.Copy(io.Discard, response.Body) // the reply is whole either way
	return nil
}

func (c *client) post(ctx context.Context, key string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return c.send(request, key)
}

func (c *client) send(request *http.Request, key string) (*http.Response, error) {
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "albert")
	c.dialect.authorize(request.Header, key)
	if key == "" {
		return c.keyless.Do(request)
	}
	return c.keyed.Do(request)
}

// read calls progress whenever the model has written more. Keep-alives do not count.
func (c *client) read(response *http.Response, d *draft, progress func()) error {
	if response.StatusCode/100 != 2 {
		return readRejection(response)
	}
	decode := c.dialect.decoder(d)
	for event, err := range events(response.Body) {
		if err != nil {
			return err
		}
		before := d.size
		if err := decode(event); err != nil {
			return err
		}
		if d.size > maxReplyBytes {
			return errTooLarge
		}
		if d.ended {
			return nil
		}
		if d.size > before {
			progress()
		}
	}
	if d.stop == "" {
		return io.ErrUnexpectedEOF
	}
	return nil
}
