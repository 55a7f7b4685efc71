package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"albert/internal/change"
	"albert/internal/egress"
	"albert/internal/secret"
)

// maxResumes bounds the attempts to read on from a broken stream. Resuming
// sends nothing of the call again.
const maxResumes = 2

// remote is a link over HTTP, to one URL.
type remote struct {
	ctx      context.Context
	url      string
	token    secret.Value
	client   *http.Client
	next     http.RoundTripper
	hangUp   func()
	received atomic.Int64
	// status is that of the last reply to a message.
	status atomic.Int64
}

func (c *Client) dial(ctx context.Context, target Target) (link, error) {
	address, err := url.Parse(target.URL)
	if err != nil {
		return nil, err
	}
	r := &remote{ctx: ctx, url: target.URL, token: target.NewToken, client: egress.Client(egress.Destination(address))}
	if address.Scheme != "https" {
		r.client = egress.LocalClient(egress.Destination(address))
	}
	if target.Token && r.token.Empty() {
		if r.token, err = c.Secrets.Get(target.TokenName()); err != nil {
			return nil, fmt.Errorf("its token: %w", err)
		}
	}
	plain := *r.client
	r.next, r.hangUp, r.client.Transport = plain.Transport, plain.CloseIdleConnections, r
	return r, nil
}

func (r *remote) transport() sdk.Transport {
	return &sdk.StreamableClientTransport{Endpoint: r.url, HTTPClient: r.client, MaxRetries: maxResumes, DisableStandaloneSSE: true, MaxEventSize: maxBytes}
}

// RoundTrip adds the token, and holds every request to the connection's limits.
// The client follows no redirect, so the token reaches no other URL.
func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(r.ctx, cancel)
	request = request.Clone(ctx)
	if !r.token.Empty() {
		request.Header.Set("Authorization", "Bearer "+r.token.Reveal())
	}
	response, err := r.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if request.Method == http.MethodPost {
		r.status.Store(int64(response.StatusCode))
	}
	response.Body = metered{response.Body, &r.received}
	return response, nil
}

type metered struct {
	io.ReadCloser
	total *atomic.Int64
}

func (m metered) Read(buffer []byte) (int, error) {
	n, err := m.ReadCloser.Read(buffer)
	if m.total.Add(int64(n)) > maxBytes {
		return 0, errTooMuch
	}
	return n, err
}

func (r *remote) explain(err error) error {
	switch status := r.status.Load(); {
	case r.received.Load() > maxBytes:
		return errTooMuch
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("it answered %d, so it needs a token or another one; add it again with --token", status)
	case status/100 == 3:
		return errors.New("it redirects, and no redirect is followed; add it by its final URL")
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return fmt.Errorf("it answered %d; the URL must be its Streamable HTTP endpoint, which often ends in /mcp", status)
	}
	return err
}

func (r *remote) changes() (change.Set, error) { return change.Set{}, nil }

func (r *remote) close() { r.hangUp() }
