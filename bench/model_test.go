package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

type arguments = map[string]any

// call is one step of a script.
type call struct {
	tool      string
	arguments arguments
	// shows is text that the result must hold, so that no refusal is timed as work.
	shows string
}

func showing(text string, c call) call {
	c.shows = text
	return c
}

const stepsPerTurn = 10

// turnOf numbers each call anew, so that no verdict comes from the judge's cache.
func turnOf(made *int, nth func(n int) call) (calls []call) {
	for range stepsPerTurn {
		*made++
		calls = append(calls, nth(*made))
	}
	return calls
}

// latency is how long the agent's model takes to answer, and how long any other.
type latency struct{ agent, others time.Duration }

// traffic is what the models heard in one turn.
type traffic struct {
	// steps are the times from a reply with a call to the agent's next request.
	steps             []time.Duration
	firstBytes, bytes int
	// judged counts the judge's requests, and others those that are not the agent's either.
	judged, others int
}

// model plays the agent's model from a script, and approves as the judge. It
// parses no request, so that its own cost stays out of the figures.
type model struct {
	url string
	t   testing.TB

	mu      sync.Mutex // guards the rest
	think   latency
	calls   []call
	made    int
	replied time.Time
	last    call
	traffic traffic
}

func newModel(t testing.TB) *model {
	m := &model{t: t}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL + "/v1"
	return m
}

// script sets the next turn's calls.
func (m *model) script(think latency, calls []call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.think, m.calls, m.replied, m.traffic = think, calls, time.Time{}, traffic{}
}

func (m *model) heard() traffic {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.traffic
}

const approval = `"content":"{\"verdicts\":[{\"verdict\":\"APPROVE\",\"explanation\":\"Fine.\",\"confidence\":\"high\"}]}"`

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	arrived := time.Now()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.traffic.bytes += len(body)
	name, finish, message := "agent", "stop", `"content":"Noted."`
	switch {
	case bytes.Contains(body, []byte(`"model":"judge"`)):
		time.Sleep(m.think.others)
		m.traffic.judged++
		name, message = "judge", approval
	case bytes.Contains(body, []byte(`"tools":[{`)):
		m.hear(body, arrived)
		time.Sleep(m.think.agent)
		finish, message = m.nextReply()
	default:
		time.Sleep(m.think.others)
		m.traffic.others++
	}
	const reply = `{"model":%q,"choices":[{"index":0,%q:{"role":"assistant",%s},"finish_reason":%q}],"usage":{"prompt_tokens":1,"completion_tokens":1}}`
	if bytes.Contains(body, []byte(`"stream":true`)) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: "+reply+"\n\ndata: [DONE]\n\n", name, "delta", message, finish)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, reply, name, "message", message, finish)
}

func (m *model) hear(request []byte, arrived time.Time) {
	if m.replied.IsZero() {
		m.traffic.firstBytes = len(request)
		return
	}
	m.traffic.steps = append(m.traffic.steps, arrived.Sub(m.replied))
	_, result, _ := bytes.Cut(request, fmt.Appendf(nil, `"call%d"`, m.made))
	if !bytes.Contains(result, []byte(m.last.shows)) {
		m.t.Errorf("the result of %s %v lacks %q: %.400s", m.last.tool, m.last.arguments, m.last.shows, result)
	}
}

func (m *model) nextReply() (finish, message string) {
	m.replied = time.Now()
	if len(m.calls) == 0 {
		return "stop", `"content":"Hello."`
	}
	m.last, m.calls = m.calls[0], m.calls[1:]
	m.made++
	text, _ := json.Marshal(m.last.arguments)
	return "tool_calls", fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call%d","type":"function","function":{"name":%q,"arguments":%q}}]`, m.made, m.last.tool, text)
}

func median[T time.Duration | float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func reportMedian(b *testing.B, times []time.Duration, unit string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(median(times)), unit)
}

func fileName(n, files int) string {
	n %= files
	return fmt.Sprintf("d%d/f%d.txt", n/100, n)
}

var fileContent = strings.Repeat("an ordinary line of a text file\n", 30) + "counter\n"
