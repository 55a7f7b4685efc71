// Package api describes the orchestrator's API: its routes and their types.
// The server, the Go client and the published description all derive from it.
//
// Every route is a POST of one JSON object, answered by one JSON value, or by
// server-sent events in the case of [WatchTurn].
package api

// Access is who may call a route. The zero value admits no caller and opens no route.
type Access uint8

const (
	// Admin routes change what Albert may do.
	Admin Access = iota + 1
	// Owner routes need the owner's token.
	Owner
	// Agent routes are also served on the agent socket.
	Agent
)

// Route is one operation, taking an In and giving an Out.
type Route[In, Out any] struct {
	Path   string
	Access Access
}

// None is the body of a route that takes or gives nothing.
type None struct{}

// Ref names one thing by its id.
type Ref struct {
	ID string `json:"id"`
}

// Error is the body of every reply whose status is not 200.
type Error struct {
	// Status repeats the HTTP status. 503 means that the orchestrator is
	// stopping or restarting and did nothing, so the request can be sent again.
	Status  int    `json:"status"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// MaxRequestBytes bounds the body of any request.
const MaxRequestBytes = 16 << 20
