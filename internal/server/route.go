package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"albert/api"
	"albert/internal/change"
	"albert/internal/secret"
	"albert/internal/setup"
)

// Handle serves one route. An *api.Error keeps its status.
func Handle[In, Out any](mux *http.ServeMux, route api.Route[In, Out], serve func(context.Context, In) (Out, error)) {
	mux.HandleFunc("POST "+route.Path, func(w http.ResponseWriter, r *http.Request) {
		in, err := admit(w, r, route)
		if err != nil {
			Fail(w, err)
			return
		}
		out, err := serve(r.Context(), in)
		if err != nil {
			Fail(w, err)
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
	err = admitInto(w, r, route.Access, route.Path, &in)
	return in, err
}

// admitInto is not generic, so that the binary holds one copy of it.
func admitInto(w http.ResponseWriter, r *http.Request, access api.Access, path string, into any) error {
	if err := permit(r.Context(), access); err != nil {
		return err
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, api.MaxRequestBytes))
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &api.Error{Status: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("the request is over the limit of %d MB", tooLarge.Limit>>20)}
	}
	if err != nil {
		return api.Invalid("the request broke off: %v", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil && len(body) > 0 {
		return api.Invalid("the request is not the JSON object that %s takes: %s", path, misfit(err))
	}
	if _, err := decoder.Token(); err != io.EOF {
		return api.Invalid("the request goes on after its JSON object")
	}
	return nil
}

// Fail answers with an error, under the status that fits it.
func Fail(w http.ResponseWriter, err error) {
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
