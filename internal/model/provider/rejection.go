package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxRejectionBytes = 32 << 10

// A rejection is a failure that the server reported, by status or within a stream.
type rejection struct {
	status  int // 0 within a stream, unless the server gave one there
	header  http.Header
	codes   string // its machine-readable names for the failure
	message string
	webPage bool
}

// Error holds none of the server's words, which may echo the key.
func (r *rejection) Error() string { return "the provider rejected the request" }

func readRejection(response *http.Response) *rejection {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRejectionBytes)) // the status alone will do
	body = bytes.TrimSpace(body)
	r := parseRejection(body)
	r.status, r.header = response.StatusCode, response.Header
	if r.webPage = bytes.HasPrefix(body, []byte("<")); !r.webPage {
		r.message = cmp.Or(r.message, string(body))
	}
	return r
}

// parseRejection finds the message and codes in any provider's form of error.
func parseRejection(body []byte) *rejection {
	r := &rejection{}
	var value any
	if json.Unmarshal(body, &value) == nil {
		r.collect(value)
	}
	return r
}

func (r *rejection) collect(value any) {
	switch value := value.(type) {
	case string:
		r.message = strings.TrimSpace(r.message + " " + value)
	case []any:
		for _, element := range value {
			r.collect(element)
		}
	case map[string]any:
		for _, name := range []string{"type", "code", "status", "error_code"} {
			if code, ok := value[name].(string); ok {
				r.codes += " " + code
			} else if status, ok := value[name].(float64); ok && status >= 400 && status < 600 {
				r.status = int(status)
			}
		}
		for _, name := range []string{"error", "message", "detail", "details", "msg", "metadata", "raw"} {
			r.collect(value[name])
		}
	}
}

// mentions reports whether the server used any of these lower-case phrases.
func (r *rejection) mentions(phrases ...string) bool {
	said := strings.ToLower(r.codes + " " + r.message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
}

func (r *rejection) badKey() bool {
	return r.status == http.StatusUnauthorized ||
		r.mentions("authentication_error", "invalid_api_key", "api key not valid", "pass a valid api key", "api key expired")
}

func (r *rejection) outOfCredit() bool {
	return r.status == http.StatusPaymentRequired ||
		r.mentions("insufficient_quota", "spend_limit_reached", "credit balance is too low", "billing_error")
}

func (r *rejection) contextFull() bool {
	return r.status == http.StatusRequestEntityTooLarge || r.status != http.StatusTooManyRequests && r.mentions(
		"context_length", "context length", "context size", "context window", "context limit", "prompt is too long",
		"prompt too long", "input is too long", "maximum prompt length", "exceeds the maximum number of tokens")
}

func (r *rejection) staleReasoning() bool {
	return (r.status == http.StatusBadRequest || r.status == http.StatusNotFound) &&
		r.mentions("thinking", "signature", "encrypted_content", "encrypted content", "reasoning", "items are not persisted")
}

// mayBeOfImages casts a wide net, as servers have no common way to refuse images.
func (r *rejection) mayBeOfImages() bool {
	switch {
	case r.badKey() || r.outOfCredit() || r.status == http.StatusTooManyRequests:
		return false
	case r.status == http.StatusRequestEntityTooLarge || r.mentions("image", "vision", "multimodal", "multi-modal"):
		return true
	}
	return !r.contextFull() && !r.staleReasoning() &&
		slices.Contains([]int{http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity}, r.status)
}

func (r *rejection) unknownModel() bool {
	return r.status < http.StatusInternalServerError && r.mentions("model") &&
		(r.status == http.StatusNotFound || r.mentions("not_found", "not found", "not exist", "not a valid model", "invalid model", "unknown model"))
}

// passing reports whether the same request may work later.
func (r *rejection) passing() bool {
	switch r.status {
	case 0:
		return !r.mentions("invalid_request", "invalid_prompt", "permission_error")
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return r.status >= http.StatusInternalServerError || r.header.Get("X-Should-Retry") == "true"
}

// retryAfter reads how long the server asks to be left alone.
func retryAfter(header http.Header, now time.Time) (wait time.Duration, given bool) {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return max(wait, 0), true
	}
	value := header.Get("Retry-After")
	if wait, err := time.ParseDuration(value + "s"); err == nil {
		return max(wait, 0), true
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(at.Sub(now), 0), true
	}
	return 0, false
}

func (r *rejection) statusText() string {
	if r.status == 0 {
		return "an error"
	}
	return "HTTP " + strconv.Itoa(r.status)
}
