//go:build !linux

package vm

import (
	"errors"

	"albert/internal/sandbox"
)

// New returns a back end that refuses every call.
func New(_ string, monitor Monitor) sandbox.Backend {
	return sandbox.Refusing(monitor.Name(), errors.New("virtual machines need a Linux host; choose another back end with `albert sandbox use`"))
}
