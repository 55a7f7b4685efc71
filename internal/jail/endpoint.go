package jail

import (
	"bufio"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"sync/atomic"

	"golang.org/x/net/netutil"

	"albert/api"
	"albert/client"
	"albert/internal/jail/inference"
	"albert/internal/sandbox"
)

const (
	maxConnections = 64
	// maxInFlight bounds how far requests that start together can pass the budget.
	maxInFlight  = 8
	maxBodyBytes = api.MaxRequestBytes - 1<<20
	// maxRefusals bounds what a program can add to the audit log at no cost to the budget.
	maxRefusals = 1000
)

// endpoint is the model server that a jailed program sees. It decides nothing:
// the orchestrator checks every request.
type endpoint struct {
	orchestrator *client.Client
	run, key     string
	models       []string
	slots        chan struct{}
	refusals     *atomic.Int32
}

// openEndpoint serves on the sandbox's own loopback, for programs that are given env.
func openEndpoint(box sandbox.Sandbox, c *client.Client, run string, plan Plan) (env []string, closeEndpoint func(), err error) {
	listener, port, err := sandbox.Listener(box)
	if err != nil {
		return nil, nil, err
	}
	e := endpoint{c, run, "jail-" + rand.Text(), plan.Models, make(chan struct{}, maxInFlight), new(atomic.Int32)}
	server := &http.Server{Handler: e, ErrorLog: log.New(io.Discard, "", 0)} // the terminal is the program's
	go func() { _ = server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	base := fmt.Sprint("http://127.0.0.1:", port)
	env = []string{"OPENAI_BASE_URL=" + base + "/v1", "OPENAI_API_KEY=" + e.key}
	if plan.Anthropic {
		env = []string{"ANTHROPIC_BASE_URL=" + base, "ANTHROPIC_API_KEY=" + e.key}
	}
	return env, func() { _ = server.Close() }, nil
}

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Clients differ on whether the base URL holds the version.
	path := strings.TrimPrefix(r.URL.Path, "/v1")
	switch {
	case !e.isKey(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) && !e.isKey(r.Header.Get("X-Api-Key")):
		refuse(w, http.StatusUnauthorized, "use the API key in this jail's environment")
	case r.Method == http.MethodGet && path == "/models":
		var models []map[string]string
		for _, name := range e.models {
			models = append(models, map[string]string{"id": name, "object": "model"})
		}
		answer(w, http.StatusOK, map[string]any{"object": "list", "data": models})
	case r.Method != http.MethodPost:
		refuse(w, http.StatusNotFound, "the jail forwards inference requests only")
	case e.refusals.Load() >= maxRefusals:
		refuse(w, http.StatusForbidden, fmt.Sprintf("%d requests of this jail have failed, so it sends no more; start it again", maxRefusals))
	default:
		e.slots <- struct{}{}
		defer func() { <-e.slots }()
		e.forward(w, r, path)
	}
}

func (e endpoint) isKey(given string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(e.key)) == 1
}

func (e endpoint) forward(w http.ResponseWriter, r *http.Request, path string) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil || !json.Valid(body) {
		refuse(w, http.StatusBadRequest, fmt.Sprintf("the request must be JSON of at most %d MB", maxBodyBytes>>20))
		return
	}
	request := inference.Request{Run: e.run, Path: path, Body: body, Betas: r.Header.Get("Anthropic-Beta")}
	stream, err := client.Stream(r.Context(), e.orchestrator, InferRoute, request)
	if err != nil {
		e.refusals.Add(1)
		status := http.StatusBadGateway
		if refusal, ok := errors.AsType[*api.Error](err); ok {
			status = refusal.Status
		}
		refuse(w, status, err.Error())
		return
	}
	defer stream.Close()
	reply := bufio.NewReader(stream)
	w.Header().Set("Content-Type", "text/event-stream")
	if first, _ := reply.Peek(1); string(first) == "{" {
		w.Header().Set("Content-Type", "application/json")
	}
	if _, err := io.Copy(&Flusher{To: w}, reply); err != nil {
		panic(http.ErrAbortHandler) // so that half a reply does not pass for a whole one
	}
}

// refuse words an error so that the clients of each API can read it.
func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, map[string]any{"type": "error", "error": map[string]string{"type": "albert_jail", "message": message}})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the program has gone
}

// Flusher sends each write at once.
type Flusher struct {
	To http.ResponseWriter
	// Begun means that it is too late to answer with an error.
	Begun bool
}

func (f *Flusher) Write(data []byte) (int, error) {
	f.Begun = true
	n, err := f.To.Write(data)
	if err == nil {
		err = http.NewResponseController(f.To).Flush()
	}
	return n, err
}
