// Package client talks to an orchestrator through its two sockets.
//
// A request is sent again only when it is certain to have done nothing, so a
// caller never causes an effect twice.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"albert/api"
	"albert/internal/home"
)

var (
	// ErrNotRunning means that no orchestrator took the request, so it did nothing.
	ErrNotRunning = errors.New("no orchestrator is running")
	// ErrCut means that the connection ended after the request was sent and
	// before its answer came. The request may have taken effect.
	ErrCut = errors.New("the connection to the orchestrator was cut")
)

// Client is one socket of one Albert home. Set its fields before the first
// call; from then on it is safe for concurrent use.
type Client struct {
	// Patience is how long the socket may be absent, as it is during a restart.
	Patience time.Duration
	// Revive, if set, is called each time that nobody listens on the socket. It
	// may start an orchestrator. An error from it ends the call.
	Revive func(context.Context) error

	socket, tokenFile string
	transport         *http.Transport
}

// Admin is the owner's client, which may call every route.
func Admin(dir string) *Client { return open(dir, home.AdminSocket, home.AdminToken) }

// Agent is a client that may call the routes of access [api.Agent] alone.
func Agent(dir string) *Client { return open(dir, home.AgentSocket, home.AgentToken) }

func open(dir, socket, token string) *Client {
	c := &Client{Patience: 10 * time.Second, socket: filepath.Join(dir, socket), tokenFile: filepath.Join(dir, token)}
	c.transport = &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return home.Dial(ctx, c.socket) },
		// A kept connection could be one that a restart has just closed.
		DisableKeepAlives:     true,
		ExpectContinueTimeout: time.Minute,
	}
	return c
}

// Listening reports whether anything listens on the socket now.
func (c *Client) Listening(ctx context.Context) bool {
	conn, err := home.Dial(ctx, c.socket)
	if err != nil {
		return false
	}
	_ = conn.Close()
	return true
}

// Call performs one operation. A refusal is an [*api.Error]. While the
// orchestrator drains, Call waits for the next one until ctx ends.
func Call[In, Out any](ctx context.Context, c *Client, route api.Route[In, Out], in In) (Out, error) {
	var out Out
	body, err := c.post(ctx, route.Path, in)
	if err != nil {
		return out, err
	}
	defer body.Close()
	answer, err := io.ReadAll(body)
	if err != nil {
		return out, cut(ctx, err)
	}
	if err := json.Unmarshal(answer, &out); err != nil {
		return out, fmt.Errorf("read the answer to %s: %w", route.Path, err)
	}
	return out, nil
}

// Stream is Call for a route whose answer is read as it comes.
func Stream[In, Out any](ctx context.Context, c *Client, route api.Route[In, Out], in In) (io.ReadCloser, error) {
	return c.post(ctx, route.Path, in)
}

// post sends a request until an orchestrator takes it, and gives the body of a 200.
func (c *Client) post(ctx context.Context, path string, in any) (io.ReadCloser, error) {
	payload, err := encode(in)
	if err != nil {
		return nil, err
	}
	lastSeen := time.Now()
	for attempt := 0; ; attempt++ {
		body, err := c.send(ctx, path, payload)
		switch {
		case hasStatus(err, http.StatusServiceUnavailable):
			lastSeen = time.Now()
		case errors.Is(err, ErrNotRunning) && c.Revive != nil && (attempt == 0 || time.Since(lastSeen) < c.Patience):
			began := time.Now()
			if err := c.Revive(ctx); err != nil {
				return nil, err
			}
			lastSeen = lastSeen.Add(time.Since(began)) // it may have waited for a passphrase
		case errors.Is(err, ErrNotRunning), hasStatus(err, http.StatusUnauthorized): // each start has new tokens
			if time.Since(lastSeen) >= c.Patience {
				return nil, err
			}
		default:
			return body, err
		}
		if err := pause(ctx, attempt); err != nil {
			return nil, err
		}
	}
}

// send makes one attempt. The body is held back until a handler asks for it,
// so a failure before that is known to have done nothing.
func (c *Client) send(ctx context.Context, path string, payload []byte) (io.ReadCloser, error) {
	token, err := os.ReadFile(c.tokenFile)
	if errors.Is(err, os.ErrNotExist) {
		return nil, ErrNotRunning
	} else if err != nil {
		return nil, fmt.Errorf("read the socket's token: %w", err)
	}
	body := &watchedReader{reader: bytes.NewReader(payload)}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://albert"+path, body)
	if err != nil {
		return nil, err
	}
	request.ContentLength = int64(len(payload))
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Expect", "100-continue")
	response, err := c.transport.RoundTrip(request)
	switch {
	case err != nil && (body.touched.Load() || ctx.Err() != nil):
		return nil, cut(ctx, err)
	case err != nil:
		return nil, fmt.Errorf("%w (%w)", ErrNotRunning, err)
	case response.StatusCode != http.StatusOK:
		defer response.Body.Close()
		return nil, refusal(response)
	}
	return response.Body, nil
}

func encode(in any) ([]byte, error) {
	var payload bytes.Buffer
	encoder := json.NewEncoder(&payload)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(in); err != nil {
		return nil, err
	}
	if payload.Len() > api.MaxRequestBytes {
		return nil, fmt.Errorf("the request is over the limit of %d MB; send less", api.MaxRequestBytes>>20)
	}
	return payload.Bytes(), nil
}

func refusal(response *http.Response) *api.Error {
	var refused api.Error
	if json.NewDecoder(response.Body).Decode(&refused) != nil || refused.Message == "" {
		refused.Message = "the orchestrator answered " + response.Status
	}
	refused.Status = response.StatusCode
	return &refused
}

func hasStatus(err error, status int) bool {
	refused, ok := errors.AsType[*api.Error](err)
	return ok && refused.Status == status
}

func cut(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%w (%w)", ErrCut, err)
}

// pause waits not at all before the first retry, then longer, up to 128 ms.
func pause(ctx context.Context, attempt int) error {
	if attempt == 0 {
		return ctx.Err()
	}
	select {
	case <-time.After(time.Millisecond << min(attempt, 7)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// watchedReader notes whether anyone began to read it.
type watchedReader struct {
	reader  io.Reader
	touched atomic.Bool
}

func (w *watchedReader) Read(p []byte) (int, error) {
	w.touched.Store(true)
	return w.reader.Read(p)
}
