package provider

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"albert/internal/model"
)

func TestFailuresSayWhatToDo(t *testing.T) {
	const page = "\n<!DOCTYPE html><html><body>Sign in</body></html>"
	down, full := model.ErrUnavailable, model.ErrContextFull
	for _, tc := range []struct {
		name     string
		handler  http.HandlerFunc
		want     string
		is       error
		requests int
	}{
		{"wrong key", reject(401, `{"error":{"message":"Incorrect API key"}}`), "albert secret set model-api-key", ErrKey, 1},
		{"wrong key, as a 400 in a list", reject(400, `[{"error":{"code":400,"message":"API key not valid."}}]`), "rejected the API key", ErrKey, 1},
		{"unknown model", reject(404, `{"type":"error","error":{"type":"not_found_error","message":"model: m"}}`), `no model "m"`, ErrNoModel, 1},
		{"unknown model, as a 400", reject(400, `{"error":{"message":"m is not a valid model ID"}}`), "its name in config.toml", ErrNoModel, 1},
		{"wrong path", reject(404, "404 page not found"), "has no model API at /", nil, 1},
		{"forbidden", reject(403, `{"error":"not in your region"}`), "not in your region", nil, 1},
		{"bad request", reject(400, `{"detail":"m does not support tools"}`), "m does not support tools", nil, 1},
		{"page", say(page), "web page", nil, 1},
		{"error page", reject(403, page), "web page (HTTP 403)", nil, 1},
		{"gateway page", reject(502, page), "HTTP 502, as a web page", down, 4},
		{"plain text", say("It is running\n"), "not in the format", nil, 1},
		{"other JSON", say(`{"status":"ok"}`), "not in the format", nil, 1},
		{"malformed event", say(sse(`{"a":`)), "not in the format", nil, 1},
		{"redirect", reject(307, "", "Location", "/moved"), "redirects to /moved", nil, 1},
		{"rate limit", reject(429, `{"error":"context length per minute"}`, "Retry-After", "0"), "limiting your requests", down, 4},
		{"long rate limit", reject(429, "", "Retry-After", "3600"), "try again in 1h0m0s", down, 1},
		{"told not to retry", reject(500, "", "X-Should-Retry", "false"), "try again later", down, 1},
		{"no credit", reject(429, `{"error":{"code":"insufficient_quota","message":"x"}}`), "out of credit", nil, 1},
		{"spend cap", reject(429, `{"error":{"message":"x","details":{"error_code":"enforced_spend_limit_reached"}}}`), "spending limit", nil, 1},
		{"error after 200", say(sse(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`)), "Overloaded", down, 4},
		{"error field", say("error: {\"code\":400,\"message\":\"exceeds the available context size\"}\n\n"), "context is full", full, 1},
		{"too long", reject(400, `{"error":{"message":"prompt is too long: 9 tokens > 8 maximum"}}`), "context_tokens", full, 1},
		{"too long, by code", reject(400, `{"error":{"code":"context_length_exceeded"}}`), "context is full", full, 1},
		{"too long, as a 500", reject(500, `{"error":{"message":"Context size has been exceeded."}}`), "context is full", full, 1},
		{"too many bytes", reject(413, page), "context is full", full, 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			forEveryAPI(t, func(t *testing.T, provider string) {
				r := newRig(t, provider, tc.handler)
				_, err := r.Complete(t.Context(), hello)
				says(t, err, tc.want)
				equal(t, "sentinel", errors.Unwrap(err), tc.is)
				equal(t, "requests", len(r.requests()), tc.requests)
				equal(t, "shows markup", strings.Contains(err.Error(), "<html"), false)
			})
		})
	}
}

func TestDeadServer(t *testing.T) {
	for provider, want := range map[string]string{
		ollamaName: "ollama serve", compatibleName: "server is running", anthropicName: "network connection",
	} {
		r := newRig(t, provider, hi(provider))
		r.server.Close()
		_, err := r.Complete(t.Context(), hello)
		says(t, err, "cannot reach "+r.url.Host, want)
		equal(t, "unavailable", errors.Is(err, model.ErrUnavailable), true)
	}
}

func TestTLSFailures(t *testing.T) {
	secure := httptest.NewUnstartedServer(hi(openAIName))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	plain := newRig(t, openAIName, hi(openAIName))
	for base, want := range map[string]string{secure.URL: "is not trusted", "https://" + plain.url.Host: "does not speak TLS"} {
		c := newTestClient(t, Options{Provider: openAIName, BaseURL: base, Key: keyOf(decoyKey)})
		_, err := c.Complete(t.Context(), hello)
		says(t, err, want)
	}
}

func TestKeyNeverAppearsInAnError(t *testing.T) {
	for _, echo := range []string{
		decoyKey,
		decoyKey[:20],
		url.QueryEscape(decoyKey),
		strings.ReplaceAll(decoyKey, "/", `\/`),
		hex.EncodeToString([]byte(decoyKey)),
		base64.StdEncoding.EncodeToString([]byte("Bearer " + decoyKey)),
	} {
		for name, handler := range map[string]http.HandlerFunc{
			"401":        reject(401, `{"error":{"message":"wrong: `+echo+`"}}`),
			"400":        reject(400, `{"error":{"message":"got key=`+echo+`."}}`),
			"text":       reject(500, echo),
			"at the cut": reject(500, strings.Repeat("x", maxQuote-18)+" "+echo),
			"stream":     say(sse(`{"error":"` + echo + `"}`)),
			"redirect":   reject(302, "", "Location", "/?key="+echo),
			"not HTTP": func(w http.ResponseWriter, _ *http.Request) {
				conn, _, _ := http.NewResponseController(w).Hijack()
				_, _ = io.WriteString(conn, echo+"\r\n\r\n")
				_ = conn.Close()
			},
		} {
			r := newRig(t, compatibleName, handler)
			r.attempts = 1
			_, err := r.Complete(t.Context(), hello)
			says(t, err, r.url.Host)
			if shown := fmt.Sprintf("%v %#v", err, err); strings.Contains(shown, echo[:14]) {
				t.Errorf("%s shows the key: %s", name, shown)
			}
		}
	}
}

func TestQuoteIsOneSafeShortLine(t *testing.T) {
	equal(t, "quote", quote("a\n\x1b[2Jb", ""), "a ‹U+001B›[2Jb")
	equal(t, "length", len([]rune(quote(strings.Repeat("word ", 1000), ""))), maxQuote)
}
