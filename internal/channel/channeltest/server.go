package channeltest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"albert/internal/alberttest"
)

// Fault answers a request in place of the server, and reports whether it did.
type Fault func(w http.ResponseWriter, r *http.Request, body string) bool

// server is what the stand-ins share.
type server struct {
	URL string

	mu     sync.Mutex
	sent   []Message
	files  map[string]string
	faults map[string]Fault
}

func (s *server) start(a *alberttest.Albert, mux http.Handler) {
	s.files, s.faults = map[string]string{}, map[string]Fault{}
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		s.mu.Lock()
		fault := s.faults[r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:]]
		s.mu.Unlock()
		if fault == nil || !fault(w, r, string(body)) {
			mux.ServeHTTP(w, r)
		}
	}))
	a.T.Cleanup(listening.Close)
	s.URL = listening.URL
}

// Fail has a fault see each request whose path ends in that name. Nil ends it.
func (s *server) Fail(name string, fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[name] = fault
}

// Hold keeps a file for download under that id.
func (s *server) Hold(id, content string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[id] = content
}

func (s *server) download(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	content, held := s.files[r.PathValue("id")]
	s.mu.Unlock()
	if !held {
		w.WriteHeader(http.StatusGone)
	}
	_, _ = io.WriteString(w, content)
}

func (s *server) show(message Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent = append(s.sent, message)
}

func (s *server) messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sent)
}

// Answer writes a JSON answer.
func Answer(w http.ResponseWriter, status int, body Object) {
	w.WriteHeader(status)
	_, _ = w.Write(JSON(body))
}
