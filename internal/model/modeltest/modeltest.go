// Package modeltest is a scripted Chat Completions server. Only tests import it.
package modeltest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// The models that a Server knows from the start.
const (
	Agent    = "agent"
	Judge    = "judge"
	Reader   = "reader"
	Reporter = "reporter"
)

// Reply is what a scripted model answers.
type Reply struct {
	Text  string
	Calls []Call
	// Reasoning goes out before the text.
	Reasoning string
	// Status, when not 0 or 200, makes the reply an HTTP error with Text as its message.
	Status int
	// Model is the name to answer by, if not the one that was asked for.
	Model string
	// Finish replaces the usual finish_reason: "length", "content_filter".
	Finish string
	// Hold, until it is closed, stalls the reply after its text.
	Hold <-chan struct{}
	// Cut, when not 0, drops the connection after that many bytes of the stream.
	Cut int
}

// Call is a scripted tool call. Arguments is marshalled; a string goes out as it is.
type Call struct {
	Name      string
	Arguments any
}

// Request is what a model was asked.
type Request struct {
	Model, System string
	// Messages leaves out the system prompt. A tool's result has the role "tool".
	Messages []Message
	Tools    []string
	Header   http.Header
	Body     []byte
}

// Message is one message of a Request.
type Message struct{ Role, Content string }

// Server is a model server on loopback. It is safe for concurrent use.
type Server struct {
	// URL is the base URL, ending in /v1.
	URL string

	t       testing.TB
	closing chan struct{}

	mu       sync.Mutex // guards the fields below
	script   []Reply
	handlers map[string]func(Request) Reply
	requests map[string][]Request
	served   int
}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	t.Helper()
	s := &Server{
		t:        t,
		closing:  make(chan struct{}),
		handlers: map[string]func(Request) Reply{},
		requests: map[string][]Request{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.serve)
	server := httptest.NewServer(mux)
	s.URL = server.URL + "/v1"
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	return s
}

// Script queues replies for the agent, which says "Done." once they run out.
func (s *Server) Script(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, replies...)
}

// Handle makes f answer for a model. Nil restores the default: the agent follows
// its script, the judge approves everything, the reader says "Reading." and the
// reporter says "Report.".
func (s *Server) Handle(model string, f func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[model] = f
}

// Requests returns what a model has been asked so far, oldest first.
func (s *Server) Requests(model string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests[model])
}

// Use is a reply that makes one call.
func Use(tool string, arguments any) Reply {
	return Reply{Calls: []Call{{Name: tool, Arguments: arguments}}}
}

// Verdicts is a judge's reply that gives each call in r the same verdict.
func Verdicts(r Request, verdict, confidence string) Reply {
	var calls []json.RawMessage
	if len(r.Messages) == 0 || json.Unmarshal([]byte(r.Messages[len(r.Messages)-1].Content), &calls) != nil {
		return Reply{Text: "I was given no calls to judge."}
	}
	one := object{"verdict": verdict, "explanation": "Scripted verdict.", "confidence": confidence}
	return Reply{Text: encode(object{"verdicts": slices.Repeat([]object{one}, len(calls))})}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet { // it tells nothing about itself
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	request, err := parse(r.Header, body)
	if err != nil {
		s.t.Errorf("the model server got a malformed request: %v", err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	handler, number := s.record(request)
	stream{w: w, gone: r.Context().Done(), closing: s.closing, number: number}.send(request, handler(request))
}

func (s *Server) record(r Request) (handler func(Request) Reply, number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests[r.Model] = append(s.requests[r.Model], r)
	s.served++
	if handler = s.handlers[r.Model]; handler == nil {
		handler = s.usual
	}
	return handler, s.served
}

func (s *Server) usual(r Request) Reply {
	switch r.Model {
	case Agent:
		return s.nextScripted()
	case Judge:
		return Verdicts(r, "APPROVE", "high")
	case Reader:
		return Reply{Text: "Reading."}
	case Reporter:
		return Reply{Text: "Report."}
	}
	return Reply{Status: http.StatusNotFound, Text: "The model `" + r.Model + "` does not exist."}
}

func (s *Server) nextScripted() Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.script) == 0 {
		return Reply{Text: "Done."}
	}
	reply := s.script[0]
	s.script = s.script[1:]
	return reply
}
