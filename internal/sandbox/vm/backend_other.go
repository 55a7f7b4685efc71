//go:build !linux

package vm

import (
	"context"
	"fmt"

	"albert/internal/sandbox"
)

// New returns a back end that refuses every sandbox.
func New(_ string, monitor Monitor) sandbox.Backend { return unsupported{monitor} }

type unsupported struct{ Monitor }

func (unsupported) Create(context.Context, sandbox.Spec) (sandbox.Sandbox, error) {
	return nil, fmt.Errorf("%w: Albert's virtual machines need a Linux host; choose another back end with `albert sandbox use`", sandbox.ErrUnavailable)
}
