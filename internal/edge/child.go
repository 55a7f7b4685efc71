package edge

import (
	"bytes"
	"cmp"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"albert/internal/sandbox/confined"
)

const (
	maxConnections = 32
	patience       = 10 * time.Second
)

// The child takes over here, before the rest of the program is initialised.
func init() {
	if child, ok := confined.Self(); ok && child.Name == childName {
		child.ServeListener(relay)
	}
}

// forwarder passes on one request at a time.
type forwarder struct {
	mu      sync.Mutex
	answers chan [][]byte
}

// relay returns when the orchestrator has gone, which closes standard input.
func relay(listener net.Listener) error {
	f := &forwarder{answers: make(chan [][]byte)}
	server := &http.Server{
		Handler: f, MaxHeaderBytes: maxHeaderBytes / 2, ErrorLog: log.New(io.Discard, "", 0),
		ReadHeaderTimeout: patience / 2, ReadTimeout: patience, WriteTimeout: 3 * patience,
	}
	// An idle connection would hold one of the few places.
	server.SetKeepAlivesEnabled(false)
	ended := make(chan error)
	go func() { ended <- server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	go func() { ended <- f.readAnswers() }()
	return <-ended
}

func (f *forwarder) readAnswers() error {
	for {
		fields, err := readFrame(os.Stdin, 3, maxBodyBytes)
		if err != nil {
			return err
		}
		f.answers <- fields
	}
}

func (f *forwarder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		w.WriteHeader(http.StatusRequestEntityTooLarge)
		return
	}
	proof := cmp.Or(r.Header.Get("X-Hub-Signature-256"), r.Header.Get("X-Telegram-Bot-Api-Secret-Token"))
	status, answer := f.forward([]byte(r.Method), []byte(r.URL.RawQuery), []byte(proof), body)
	w.Header().Set("Content-Type", "text/plain")
	if bytes.HasPrefix(answer, []byte("{")) {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	_, _ = w.Write(answer) // fails only if the caller has gone
}

func (f *forwarder) forward(fields ...[]byte) (status int, body []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if writeFrame(os.Stdout, fields...) != nil {
		return http.StatusServiceUnavailable, nil
	}
	answer := <-f.answers
	status, _ = strconv.Atoi(string(answer[0]))
	return status, answer[1]
}
