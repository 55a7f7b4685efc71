//go:build !linux

package gvisor

import (
	"errors"

	"albert/internal/sandbox"
)

// New returns a back end that refuses every call.
func New(_, _ string) sandbox.Backend {
	return sandbox.Refusing(name, errors.New("gVisor runs only on Linux; choose another back end"))
}
