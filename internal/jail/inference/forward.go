package inference

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/model"
	"albert/internal/model/provider"
	"albert/internal/usage"
)

const (
	maxPieceBytes     = 32 << 20
	maxRejectionBytes = 16 << 10
)

var errHungUp = errors.New("the program hung up")

// Request is what a jailed program sent to its endpoint.
type Request struct {
	Run  string          `json:"run"`
	Path string          `json:"path"`
	Body json.RawMessage `json:"body"`
	// Betas is the Anthropic-Beta header. No other header is passed on.
	Betas string `json:"betas"`
}

// Forwarder holds what the program must not have. Every field is required.
type Forwarder struct {
	Relay  provider.Relay
	Models []string
	Meter  *usage.Meter
	Audit  *audit.Log
	Scrub  func(string) string
}

// exchange lets the meter treat one forwarded request as a model's.
type exchange func() (model.Usage, error)

func (e exchange) Complete(context.Context, model.Request) (model.Reply, error) {
	used, err := e()
	return model.Reply{Usage: used}, err
}

// Forward writes the provider's reply to out as it comes. A refusal is an *api.Error.
func (f Forwarder) Forward(ctx context.Context, request Request, out io.Writer) error {
	entry := audit.Entry{Kind: "inference", Conversation: request.Run, Turn: request.Run, Tool: "jail"}
	record := func(outcome api.Outcome, summary string, detail any) error {
		entry.Outcome, entry.Summary = string(outcome), summary
		_, err := f.Audit.Append(entry, detail)
		return err
	}
	refuse := func(status int, why error) error {
		return cmp.Or(record(api.Denied, why.Error(), nil), error(&api.Error{Status: status, Message: why.Error()}))
	}
	if !f.Relay.Serves(request.Path) {
		return refuse(http.StatusNotFound, fmt.Errorf("%.80q is not an inference endpoint of the configured provider; set the program to use %s",
			f.Scrub(request.Path), strings.Join(f.Relay.Paths(), " or ")))
	}
	c, err := check(request.Path, request.Body, f.Models, f.Scrub)
	if err != nil {
		return refuse(http.StatusBadRequest, err)
	}
	var broken error // a reply that broke off is paid for all the same
	reply, err := f.Meter.Limit("jail", exchange(func() (model.Usage, error) {
		detail := map[string]any{"bytes": len(c.body), "sha256": fmt.Sprintf("%x", sha256.Sum256(c.body)), "newest": c.newest}
		if err := errors.Join(record(api.Running, c.model+" at "+request.Path, detail), f.Audit.Sync()); err != nil {
			return model.Usage{}, err
		}
		var t tally
		if broken = f.send(ctx, request, c.body, &t, out); t.events == 0 && ctx.Err() == nil && broken != nil {
			return model.Usage{}, broken
		}
		if errors.Is(broken, errHungUp) || broken != nil && ctx.Err() != nil {
			t.abandon(c.maxOutput)
		}
		return t.total(len(c.body), broken == nil), nil
	})).Complete(ctx, model.Request{})
	if errors.Is(err, usage.ErrBudget) {
		return refuse(http.StatusPaymentRequired, err)
	}
	if err = cmp.Or(err, broken); err != nil {
		return errors.Join(err, record(api.Failed, err.Error(), reply.Usage))
	}
	return record(api.Done, c.model+" at "+request.Path, reply.Usage)
}

func (f Forwarder) send(ctx context.Context, request Request, body []byte, t *tally, out io.Writer) error {
	response, err := f.Relay.Post(ctx, request.Path, body, allowedBetas(request.Betas))
	if err != nil {
		return &api.Error{Status: http.StatusBadGateway, Message: f.Scrub(err.Error())}
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return f.rejection(response)
	}
	pieces := bufio.NewScanner(response.Body)
	pieces.Buffer(nil, maxPieceBytes)
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		pieces.Split(whole)
	}
	for pieces.Scan() {
		t.read(pieces.Bytes())
		if _, err := io.WriteString(out, f.Scrub(pieces.Text())+"\n"); err != nil {
			return fmt.Errorf("%w: %w", errHungUp, err)
		}
	}
	return pieces.Err()
}

func whole(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if !atEOF || len(data) == 0 {
		return 0, nil, nil
	}
	return len(data), bytes.TrimSpace(data), nil
}

func (f Forwarder) rejection(response *http.Response) error {
	status := response.StatusCode
	if status == http.StatusUnauthorized {
		// Providers quote a part of the key here, which no scrubbing would find.
		return &api.Error{Status: http.StatusForbidden, Message: "the provider rejected Albert's API key; run `albert doctor`"}
	}
	// On Albert's own socket, 503 asks for the request to be sent again.
	if status < http.StatusBadRequest || status == http.StatusServiceUnavailable {
		status = http.StatusBadGateway
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxRejectionBytes)) // a part explains enough
	return &api.Error{Status: status, Message: fmt.Sprintf("the provider answered %d: %s", response.StatusCode, f.Scrub(string(text)))}
}
