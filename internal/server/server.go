// Package server serves the API. Who is calling is settled before a request
// gets here, by a socket's token or a browser's login.
package server

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"albert/api"
	"albert/internal/agent"
	"albert/internal/change"
	"albert/internal/dispatch"
	"albert/internal/gate"
	"albert/internal/secret"
	"albert/internal/setup"
	"albert/internal/tool/program"
	"albert/internal/usage"
)

// Server is the API of one run of the core, from a start to a restart.
type Server struct {
	Sealed     *setup.Sealed
	Agent      *agent.Agent
	Dispatcher *dispatch.Dispatcher
	Meter      *usage.Meter
	Started    time.Time
	// Restart begins a restart and returns at once.
	Restart func()

	programs *program.Hub
}

// Routes makes a mux with every route of the core.
func (s *Server) Routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		fail(w, api.NotFound("there is no route %s %q; every route is a POST", r.Method, r.URL.Path))
	})
	s.turnRoutes(mux)
	s.approvalRoutes(mux)
	s.changeRoutes(mux)
	s.recordRoutes(mux)
	s.secretRoutes(mux)
	s.ruleRoutes(mux)
	return mux
}

// Caller is who sent a request.
type Caller struct {
	// Access is the strictest level of route that it may call.
	Access  api.Access
	Channel gate.Channel
	// Program tells apart the programs that share a socket's token.
	Program string
}

type callerKey struct{}

// WithCaller marks a request's context as authenticated.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

func callerOf(ctx context.Context) (Caller, bool) {
	caller, known := ctx.Value(callerKey{}).(Caller)
	return caller, known && caller.Access != 0
}

// isOwner is false for a program on the agent socket.
func isOwner(ctx context.Context) bool {
	caller, known := callerOf(ctx)
	return known && caller.Access <= api.Owner
}

// Bearer admits the requests that carry the token, as that caller.
func Bearer(token secret.Value, caller Caller, next http.Handler) http.Handler {
	want := []byte("Bearer " + token.Reveal())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), want) != 1 {
			fail(w, errNoToken)
			return
		}
		sender := caller
		sender.Program = fingerprint(r)
		next.ServeHTTP(w, r.WithContext(WithCaller(r.Context(), sender)))
	})
}

var errNoToken = &api.Error{Status: http.StatusUnauthorized, Message: "this needs the socket's own token, which is new at each start; read its file in Albert's home again"}

// Handle serves one route. An *api.Error keeps its status.
func Handle[In, Out any](mux *http.ServeMux, route api.Route[In, Out], serve func(context.Context, In) (Out, error)) {
	mux.HandleFunc("POST "+route.Path, func(w http.ResponseWriter, r *http.Request) {
		in, err := admit(w, r, route)
		if err != nil {
			fail(w, err)
			return
		}
		out, err := serve(r.Context(), in)
		if err != nil {
			fail(w, err)
			return
		}
		reply(w, http.StatusOK, out)
	})
}

// List serves a route that takes nothing.
func List[Out any](mux *http.ServeMux, route api.Route[api.None, Out], serve func() (Out, error)) {
	Handle(mux, route, func(context.Context, api.None) (Out, error) { return serve() })
}

// Act serves a route that gives nothing.
func Act[In any](mux *http.ServeMux, route api.Route[In, api.None], serve func(In) error) {
	Handle(mux, route, func(_ context.Context, in In) (api.None, error) { return api.None{}, serve(in) })
}

// admit checks that the caller may use the route, and reads the body strictly.
func admit[In, Out any](w http.ResponseWriter, r *http.Request, route api.Route[In, Out]) (in In, err error) {
	if err := permit(r.Context(), route.Access); err != nil {
		return in, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, api.MaxRequestBytes))
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return in, &api.Error{Status: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("the request is over the limit of %d MB", tooLarge.Limit>>20)}
	}
	if err != nil {
		return in, api.Invalid("the request broke off: %v", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in); err != nil && len(body) > 0 {
		return in, api.Invalid("the request is not the JSON object that %s takes: %s", route.Path, misfit(err))
	}
	if _, err := decoder.Token(); err != io.EOF {
		return in, api.Invalid("the request goes on after its JSON object")
	}
	return in, nil
}

// permit refuses a caller who may not do what needs that access.
func permit(ctx context.Context, needed api.Access) error {
	switch caller, known := callerOf(ctx); {
	case !known:
		return errNoToken
	case caller.Access <= needed:
		return nil
	case caller.Access == api.Owner:
		return &api.Error{Status: http.StatusForbidden, Message: "this needs a fresh login; run `albert open`"}
	}
	return &api.Error{Status: http.StatusForbidden, Message: "only the owner may do this; the agent socket's token cannot"}
}

func fail(w http.ResponseWriter, err error) {
	problem := api.Error{Status: http.StatusInternalServerError, Message: err.Error()}
	var known *api.Error
	switch {
	case errors.As(err, &known):
		problem.Status = known.Status
	case errors.Is(err, change.ErrNotFound), errors.Is(err, secret.ErrNotFound):
		problem.Status = http.StatusNotFound
	case errors.Is(err, change.ErrConflict), errors.Is(err, change.ErrRefused), errors.Is(err, setup.ErrEdited):
		problem.Status = http.StatusConflict
	}
	reply(w, problem.Status, problem)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the caller has gone
}

func convert[From, To any](items []From, one func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}
