package api

import (
	"fmt"
	"net/http"
)

// Invalid reports a request that can never work as it stands.
func Invalid(format string, values ...any) error {
	return &Error{http.StatusBadRequest, fmt.Sprintf(format, values...)}
}

// NotFound reports an id that names nothing.
func NotFound(format string, values ...any) error {
	return &Error{http.StatusNotFound, fmt.Sprintf(format, values...)}
}

// Conflict reports a request that does not fit the present state.
func Conflict(format string, values ...any) error {
	return &Error{http.StatusConflict, fmt.Sprintf(format, values...)}
}

// ErrRestarting reports a request that did nothing and can be sent again.
var ErrRestarting = &Error{http.StatusServiceUnavailable, "Albert is stopping or restarting; try again in a moment"}
