//go:build !linux

package namespaces

import (
	"context"
	"fmt"

	"albert/internal/sandbox"
)

// New returns a back end that refuses every call.
func New(string) sandbox.Backend { return unsupported{} }

type unsupported struct{}

func (unsupported) Name() string { return name }
func (unsupported) Close() error { return nil }

func (unsupported) Create(context.Context, sandbox.Spec) (sandbox.Sandbox, error) {
	return nil, fmt.Errorf("%w: only Linux has namespaces; run Albert in a Lima virtual machine", sandbox.ErrUnavailable)
}

// Orphans lists none, since no guest runs here.
func Orphans() []int { return nil }
