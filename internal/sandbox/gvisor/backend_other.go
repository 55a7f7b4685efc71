//go:build !linux

package gvisor

import (
	"context"
	"fmt"

	"albert/internal/sandbox"
)

// New returns a back end that refuses every call.
func New(_, _ string) sandbox.Backend { return unsupported{} }

type unsupported struct{}

func (unsupported) Name() string { return name }
func (unsupported) Close() error { return nil }

func (unsupported) Create(context.Context, sandbox.Spec) (sandbox.Sandbox, error) {
	return nil, fmt.Errorf("%w: gVisor runs only on Linux; choose another back end", sandbox.ErrUnavailable)
}
