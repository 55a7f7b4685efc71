package provider

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"albert/internal/egress"
	"albert/internal/model"
	"albert/internal/secret"
)

func forEveryAPI(t *testing.T, test func(t *testing.T, provider string)) {
	t.Helper()
	for _, provider := range everyAPI {
		t.Run(provider, func(t *testing.T) { test(t, provider) })
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestRetriesWithTheSameBytes(t *testing.T) {
	forEveryAPI(t, func(t *testing.T, provider string) {
		r := newRig(t, provider, reject(529, `{"error":{"message":"Overloaded"}}`), hangUp, say(""), hi(provider))
		equal(t, "text", r.ask(hello).Message.Text, "Hi")
		equal(t, "requests", len(r.requests()), 4)
		equal(t, "body", r.last().body, r.requests()[0].body)
	})
}

func TestNeverRetriesOnceTextIsShown(t *testing.T) {
	forEveryAPI(t, func(t *testing.T, provider string) {
		r := newRig(t, provider, say(sayingHi[provider].start), hi(provider))
		request, shown := hello, ""
		request.OnText = func(delta string) { shown += delta }
		reply, err := r.Complete(t.Context(), request)
		says(t, err, "broke off")
		equal(t, "unavailable", errors.Is(err, model.ErrUnavailable), true)
		equal(t, "reply", reply, model.Reply{})
		equal(t, "shown", shown, "Hi")
		equal(t, "requests", len(r.requests()), 1)
	})
}

func TestRetriesTextThatNobodySaw(t *testing.T) {
	forEveryAPI(t, func(t *testing.T, provider string) {
		r := newRig(t, provider, say(sayingHi[provider].start), hi(provider))
		reply, err := r.Complete(t.Context(), hello)
		equal(t, "error", err, nil)
		equal(t, "text", reply.Message.Text, "Hi")
	})
}

func TestPause(t *testing.T) {
	c := &client{backoff: firstBackoff}
	for attempt, longest := range map[int]time.Duration{1: firstBackoff, 3: 4 * firstBackoff, 100: maxBackoff} {
		if got := c.pause(attempt, io.EOF); got > longest || got < longest*3/4 {
			t.Errorf("pause after attempt %d is %v, want nearly %v", attempt, got, longest)
		}
	}
	equal(t, "asked pause", c.pause(1, &rejection{header: http.Header{"Retry-After": {"17"}}}), 17*time.Second)
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, tc := range []struct {
		name, value string
		want        time.Duration
		given       bool
	}{
		{"Retry-After", "1.5", 1500 * time.Millisecond, true},
		{"Retry-After", "-3", 0, true},
		{"Retry-After", "Tue, 01 Jan 2030 00:00:30 GMT", 30 * time.Second, true},
		{"Retry-After-Ms", "250", 250 * time.Millisecond, true},
		{"Retry-After", "soon", 0, false},
		{"Retry-After", "", 0, false},
	} {
		if got, given := retryAfter(http.Header{tc.name: {tc.value}}, now); got != tc.want || given != tc.given {
			t.Errorf("%s: %s gives %v, %v", tc.name, tc.value, got, given)
		}
	}
}

func TestCancelling(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"while waiting to retry": reject(429, "", "Retry-After", "59"),
		"while streaming":        stall(sayingHi[compatibleName].start),
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, err := newRig(t, compatibleName, handler).Complete(ctx, hello)
		cancel()
		equal(t, name, err, context.DeadlineExceeded)
	}
}

func TestKeepAlivesAreNoFirstToken(t *testing.T) {
	r := newRig(t, compatibleName, func(w http.ResponseWriter, request *http.Request) {
		for request.Context().Err() == nil {
			_, _ = io.WriteString(w, ": working\n\n"+sse(`{"choices":[{"delta":{"role":"assistant"}}]}`))
			_ = http.NewResponseController(w).Flush()
			time.Sleep(time.Millisecond)
		}
	})
	r.firstToken = 50 * time.Millisecond
	_, err := r.Complete(t.Context(), hello)
	says(t, err, "did not begin to answer", "first_token_seconds")
	equal(t, "unavailable", errors.Is(err, model.ErrUnavailable), true)
}

func TestSilenceInMidReply(t *testing.T) {
	forEveryAPI(t, func(t *testing.T, provider string) {
		r := newRig(t, provider, stall(sayingHi[provider].start))
		r.idle = 10 * time.Millisecond
		_, err := r.Complete(t.Context(), hello)
		says(t, err, "fell silent")
		equal(t, "requests", len(r.requests()), 1)
	})
}

func TestStreamLeftOpenAfterItsEnd(t *testing.T) {
	forEveryAPI(t, func(t *testing.T, provider string) {
		r := newRig(t, provider, stall(sayingHi[provider].start+sayingHi[provider].end))
		equal(t, "text", r.ask(hello).Message.Text, "Hi")
	})
}

func TestReusesItsConnection(t *testing.T) {
	forEveryAPI(t, func(t *testing.T, provider string) {
		r := newRig(t, provider, reject(503, "busy"), hi(provider))
		r.ask(hello)
		r.ask(hello)
		equal(t, "client address", r.last().RemoteAddr, r.requests()[0].RemoteAddr)
	})
}

func TestEndlessReplies(t *testing.T) {
	filler := strings.Repeat("a", 1<<20)
	for name, chunk := range map[string]string{
		"text":     sse(`{"choices":[{"delta":{"content":"` + filler + `"}}]}`),
		"calls":    sse(`{"choices":[{"delta":{"tool_calls":[{"function":{"name":"a"}},{"function":{"name":"b"}}]}}]}`),
		"comments": ":" + filler + "\n",
	} {
		r := newRig(t, compatibleName, func(w http.ResponseWriter, _ *http.Request) {
			for {
				if _, err := io.WriteString(w, chunk); err != nil {
					return
				}
			}
		})
		shown, request := 0, hello
		request.OnText = func(delta string) { shown += len(delta) }
		_, err := r.Complete(t.Context(), request)
		says(t, err, "past the limit")
		equal(t, name+" is stopped in time", shown <= maxReplyBytes+len(filler), true)
	}
}

func TestKeyIsFetchedForEachRequest(t *testing.T) {
	r := newRig(t, compatibleName, reject(503, ""), hi(compatibleName))
	fetched := 0
	r.key = func() (secret.Value, error) {
		fetched++
		return secret.New(" key-" + strconv.Itoa(fetched) + "\r\n"), nil
	}
	r.ask(hello)
	r.ask(hello)
	for i, request := range r.requests() {
		equal(t, "authorization", request.Header.Get("Authorization"), "Bearer key-"+strconv.Itoa(i+1))
	}
}

func TestMissingOrUnusableKey(t *testing.T) {
	none := func() (secret.Value, error) { return secret.Value{}, secret.ErrNotFound }
	local := newRig(t, compatibleName, hi(compatibleName), reject(401, ""))
	local.key = none
	local.ask(hello)
	equal(t, "authorization", local.last().Header.Values("Authorization"), nil)
	_, err := local.Complete(t.Context(), hello)
	says(t, err, "needs an API key", "albert secret set model-api-key")

	for want, key := range map[string]func() (secret.Value, error){
		"needs an API key": none,
		"stray character":  keyOf("two\nlines"),
		"locked":           func() (secret.Value, error) { return secret.Value{}, errors.New("the keychain is locked") },
	} {
		hosted := newRig(t, anthropicName, hi(anthropicName))
		hosted.key = key
		_, err := hosted.Complete(t.Context(), hello)
		says(t, err, want)
		equal(t, "blames the key", errors.Is(err, ErrKey), want != "locked")
		equal(t, "requests", len(hosted.requests()), 0)
	}
}

// egress tests which addresses a local client refuses. Here it is enough that
// a key without TLS goes through one: only that refuses another destination
// as unconfigured rather than as local.
func TestKeyInClearTakesTheLocalClient(t *testing.T) {
	r, other := newRig(t, compatibleName, hi(compatibleName)), newRig(t, compatibleName, hi(compatibleName))
	r.url = other.url
	response, err := r.post(t.Context(), decoyKey, nil)
	if err == nil {
		_ = response.Body.Close()
	}
	says(t, err, "not the configured host")
	equal(t, "refused", errors.Is(err, egress.ErrRefused), true)
	says(t, r.explain(err, decoyKey), "unencrypted", "https://")
	equal(t, "requests", len(other.requests()), 0)
}

func TestUsageIsNeverNothingOrNegative(t *testing.T) {
	for _, usage := range []string{`null`, `{"prompt_tokens":-9,"completion_tokens":-9,"total_tokens":-18}`} {
		r := newRig(t, compatibleName, say(`{"choices":[{"message":{"content":"Twelve bytes"}}],"usage":`+usage+`}`))
		got := r.ask(hello).Usage
		equal(t, "usage", got, model.Usage{Input: len(r.last().body) / 4, Output: 4})
	}
}

func TestEndpoints(t *testing.T) {
	for _, tc := range [][3]string{
		{anthropicName, "", "https://api.anthropic.com/v1/messages"},
		{anthropicName, "https://a.test/proxy/v1/", "https://a.test/proxy/v1/messages"},
		{openAIName, "", "https://api.openai.com/v1/responses"},
		{ollamaName, "http://a.test:11434/v1", "http://a.test:11434/api/chat"},
		{ollamaName, "http://a.test/api/chat", "http://a.test/api/chat"},
		{geminiName, "", "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions"},
		{compatibleName, " HTTP://a.test:8080 ", "http://a.test:8080/v1/chat/completions"},
		{compatibleName, "https://a.test/v1/chat/completions?api-version=1", "https://a.test/v1/chat/completions?api-version=1"},
	} {
		equal(t, tc[1], newTestClient(t, Options{Provider: tc[0], BaseURL: tc[1], Model: "m"}).url.String(), tc[2])
	}
}

func TestBadOptions(t *testing.T) {
	for _, tc := range []struct {
		options Options
		want    string
	}{
		{Options{Provider: "claude"}, "choose one of anthropic, openai"},
		{Options{Provider: compatibleName, Model: "m"}, "--base-url"},
		{Options{Provider: compatibleName, BaseURL: "http://a.test"}, "--model"},
		{Options{Provider: ollamaName, BaseURL: "localhost:11434"}, "starts with http://"},
		{Options{Provider: openAIName, BaseURL: "hunter2"}, "starts with http://"},
		{Options{Provider: openAIName, BaseURL: "https://me:hunter2@a.test"}, "take it out"},
	} {
		_, err := New(tc.options)
		says(t, err, tc.want)
		equal(t, "echoes a secret", strings.Contains(err.Error(), "hunter2"), false)
	}
}
