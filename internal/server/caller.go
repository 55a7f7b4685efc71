package server

import (
	"context"
	"crypto/subtle"
	"net/http"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/secret"
)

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
			Fail(w, errNoToken)
			return
		}
		sender := caller
		sender.Program = fingerprint(r)
		next.ServeHTTP(w, r.WithContext(WithCaller(r.Context(), sender)))
	})
}

var errNoToken = &api.Error{Status: http.StatusUnauthorized, Message: "this needs the socket's own token, which is new at each start; read its file in Albert's home again"}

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
