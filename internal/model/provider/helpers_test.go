package provider

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/model"
	"albert/internal/secret"
)

const decoyKey = "decoy-Zq81/xT4+mB7rW2kN9vLp0s"

// everyAPI names one provider for each wire format.
var everyAPI = []string{compatibleName, anthropicName, openAIName, ollamaName}

var (
	hello    = model.Request{Messages: []model.Message{user("Hello")}}
	readTool = model.Tool{
		Name: "read_file", Description: "Read a file.",
		Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`),
	}
)

// sayingHi is how each API begins a reply with "Hi", and how it then ends it.
var sayingHi = map[string]struct{ start, end string }{
	compatibleName: {
		sse(`{"model":"m","choices":[{"delta":{"content":"Hi"}}]}`),
		sse(`{"choices":[{"delta":{},"finish_reason":"stop"}]}`, `[DONE]`),
	},
	anthropicName: {
		sse(`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"Hi"}}`),
		sse(`{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`, `{"type":"message_stop"}`),
	},
	openAIName: {
		sse(`{"type":"response.output_text.delta","delta":"Hi"}`),
		sse(`{"type":"response.completed","response":{"status":"completed","output":[{"type":"message","content":[{"text":"Hi"}]}]}}`),
	},
	ollamaName: {`{"message":{"content":"Hi"}}` + "\n", `{"done":true,"done_reason":"stop"}` + "\n"},
}

func hi(provider string) http.HandlerFunc {
	return say(sayingHi[provider].start + sayingHi[provider].end)
}

func user(text string) model.Message { return model.Message{Role: model.User, Text: text} }

// sse frames events. Line breaks within one are only for the reader.
func sse(events ...string) string {
	var stream strings.Builder
	for _, event := range events {
		stream.WriteString("data: " + strings.ReplaceAll(event, "\n", "") + "\n\n")
	}
	return stream.String()
}

func say(body string) http.HandlerFunc { return reject(http.StatusOK, body) }

func reject(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// stall sends body and then nothing, until the client hangs up.
func stall(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		say(body)(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

type received struct {
	*http.Request
	body string
}

// A rig is a client and the loopback server behind it.
type rig struct {
	*client
	t      *testing.T
	server *httptest.Server

	mu   sync.Mutex
	seen []received
}

// newRig answers with each handler in turn, and with the last from then on.
func newRig(t *testing.T, provider string, handlers ...http.HandlerFunc) *rig {
	t.Helper()
	r := &rig{t: t}
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		handler := handlers[min(len(r.seen), len(handlers)-1)]
		r.seen = append(r.seen, received{request, string(body)})
		r.mu.Unlock()
		handler(w, request)
	}))
	t.Cleanup(r.server.Close)
	r.client = newTestClient(t, Options{Provider: provider, BaseURL: r.server.URL, Model: "m", Key: keyOf(decoyKey)})
	return r
}

func newTestClient(t testing.TB, options Options) *client {
	t.Helper()
	m, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	c := m.(*client)
	c.backoff = time.Millisecond
	return c
}

func keyOf(key string) func() (secret.Value, error) {
	return func() (secret.Value, error) { return secret.New(key), nil }
}

func (r *rig) requests() []received {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.seen
}

func (r *rig) last() received { return r.requests()[len(r.requests())-1] }

// ask expects a reply, whose text must be what was streamed.
func (r *rig) ask(request model.Request) model.Reply {
	r.t.Helper()
	var streamed strings.Builder
	request.OnText = func(delta string) { streamed.WriteString(delta) }
	reply, err := r.Complete(r.t.Context(), request)
	if err != nil {
		r.t.Fatal(err)
	}
	if reply.Stop != model.Refused && streamed.String() != reply.Message.Text {
		r.t.Errorf("streamed %q, but the reply is %q", streamed.String(), reply.Message.Text)
	}
	return reply
}

// answer continues request with a reply, as it comes back from storage, and a result for each call.
func answer(t *testing.T, request model.Request, reply model.Reply) model.Request {
	t.Helper()
	var stored model.Message
	data, err := json.Marshal(reply.Message)
	if err != nil || json.Unmarshal(data, &stored) != nil {
		t.Fatalf("the message cannot be stored: %v", err)
	}
	next := user("Go on")
	for _, call := range stored.Calls {
		next.Text, next.Results = "", append(next.Results, model.Result{ID: call.ID, Name: call.Name, Text: "ok"})
	}
	request.Messages = append(append([]model.Message{}, request.Messages...), stored, next)
	return request
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// sameJSON compares one field of a body, or all of it if field is empty.
func sameJSON(t *testing.T, body, field, want string) {
	t.Helper()
	var got, wanted any
	if err := json.Unmarshal([]byte(body), &got); err != nil {
		t.Fatalf("%v in %s", err, body)
	}
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatalf("%v in %s", err, want)
	}
	if field != "" {
		got = got.(map[string]any)[field]
	}
	equal(t, "request "+field, got, wanted)
}

var says = hometest.WantError
