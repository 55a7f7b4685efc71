//go:build !linux

package qemu

import (
	"context"
	"fmt"

	"albert/internal/sandbox"
	"albert/internal/sandbox/vm"
)

// New returns a monitor that starts nothing.
func New(Options) vm.Monitor { return unavailable{} }

type unavailable struct{}

func (unavailable) Name() string { return name }
func (unavailable) Close() error { return nil }

func (unavailable) Start(context.Context, int) (vm.Machine, error) {
	return nil, fmt.Errorf("%w: the qemu sandbox needs Linux; choose another one", sandbox.ErrUnavailable)
}
