package bench

import (
	"bytes"
	"encoding/json"
	"flag"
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

// call gives the tool and arguments of the nth call. Every call differs, so
// that no verdict comes from the judge's cache.
type call func(n int) (tool string, arguments map[string]any)

const stepsPerTurn = 10

var think = flag.Duration("think", 0, "how long the agent's model takes to answer; it is not counted in a step")

// instantModel answers at once, without parsing, and times the agent's steps.
type instantModel struct {
	url string

	mu         sync.Mutex
	next       call
	made, left int
	asked      time.Time
	steps      []time.Duration
	firstBytes int
}

func newInstantModel(b *testing.B) *instantModel {
	m := &instantModel{}
	server := httptest.NewServer(m)
	b.Cleanup(server.Close)
	m.url = server.URL + "/v1"
	return m
}

// script makes the next turn one of that many calls.
func (m *instantModel) script(next call, steps int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.next, m.left, m.asked = next, steps, time.Time{}
}

func (m *instantModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	name, finish, message := "judge", "stop", `"content":"{\"verdicts\":[{\"verdict\":\"APPROVE\",\"explanation\":\"Fine.\",\"confidence\":\"high\"}]}"`
	if !bytes.Contains(body, []byte(`"model":"judge"`)) {
		name = "agent"
		finish, message = m.agentReply(len(body))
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

func (m *instantModel) agentReply(requestBytes int) (finish, message string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.asked.IsZero() {
		m.firstBytes = requestBytes
	} else {
		m.steps = append(m.steps, time.Since(m.asked))
	}
	time.Sleep(*think)
	m.asked = time.Now()
	if m.left == 0 {
		return "stop", `"content":"Hello."`
	}
	m.left--
	m.made++
	tool, arguments := m.next(m.made)
	text, _ := json.Marshal(arguments)
	return "tool_calls", fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call%d","type":"function","function":{"name":%q,"arguments":%q}}]`, m.made, tool, text)
}

// report gives the median of the steps since the last report.
func (m *instantModel) report(b *testing.B) {
	m.mu.Lock()
	defer m.mu.Unlock()
	reportMedian(b, m.steps, "ms/step")
	m.steps = nil
}

func reportMedian(b *testing.B, times []time.Duration, unit string) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(times[len(times)/2].Microseconds())/1000, unit)
}

func fileName(n, files int) string {
	n %= files
	return fmt.Sprintf("d%d/f%d.txt", n/100, n)
}

var fileContent = strings.Repeat("an ordinary line of a text file\n", 30) + "counter\n"
