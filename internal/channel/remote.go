package channel

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"albert/internal/egress"
	"albert/internal/secret"
	"albert/internal/visible"
)

// requestPatience is longer than a long poll.
const requestPatience = 90 * time.Second

// ErrTooLarge means that a file or an answer is over MaxFileBytes.
var ErrTooLarge = fmt.Errorf("it is over the limit of %d MB", MaxFileBytes>>20)

// Secret reads a secret when it is needed.
type Secret func() (secret.Value, error)

// Remote is a messenger's server.
type Remote struct {
	URL    string
	token  Secret
	client *http.Client
}

// NewRemote reaches the server at an address that the owner configured.
func NewRemote(address string, token Secret) Remote {
	var allowed []string
	if u, err := url.Parse(address); err == nil {
		allowed = append(allowed, egress.Destination(u))
	}
	return Remote{address, token, egress.Client(allowed...)}
}

// Call is one request, as built for a token. With a Body it is a POST of JSON.
type Call struct {
	URL, Bearer string
	Body        any
}

// Do gives the body of a successful answer. Any other answer goes to refusal,
// which may give nil if it cannot read it. No error holds the token.
func (r Remote) Do(ctx context.Context, build func(token string) Call, refusal func(status int, body []byte) *Refusal) ([]byte, error) {
	token, err := r.token()
	if err != nil {
		return nil, &Refusal{Reason: fmt.Sprintf("its token cannot be read (%v); run `albert channel add` again", err)}
	}
	hide := func(text string) string {
		for _, spelling := range append(token.Spellings(), token.Reveal()) {
			text = strings.ReplaceAll(text, spelling, "[token]")
		}
		return visible.Line(visible.Clip(text, 300))
	}
	var written atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { written.Store(true) }})
	status, body, err := r.exchange(ctx, build(token.Reveal()))
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	switch {
	case errors.Is(err, ErrTooLarge):
		return nil, err
	case err != nil && !written.Load():
		return nil, &Refusal{Reason: "the server cannot be reached: " + hide(err.Error())}
	case err != nil:
		return nil, errors.New("the server did not answer: " + hide(err.Error()))
	case status == http.StatusOK:
		return body, nil
	}
	if refused := refusal(status, body); refused != nil && status < http.StatusInternalServerError {
		refused.Reason = hide(refused.Reason)
		return nil, refused
	}
	return nil, fmt.Errorf("the server answered with status %d", status)
}

func (r Remote) exchange(ctx context.Context, call Call) (status int, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestPatience)
	defer cancel()
	method := http.MethodGet
	if call.Body != nil {
		method = http.MethodPost
		if body, err = json.Marshal(call.Body); err != nil {
			return 0, nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, call.URL, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	if call.Body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if call.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+call.Bearer)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, MaxFileBytes+1)); len(body) > MaxFileBytes {
		err = ErrTooLarge
	}
	return response.StatusCode, body, err
}
