//go:build !linux

package firecracker

import (
	"context"
	"fmt"

	"albert/internal/sandbox"
	"albert/internal/sandbox/javascript"
	"albert/internal/sandbox/vm"
)

var errNotLinux = fmt.Errorf("%w: the firecracker sandbox needs Linux; choose another one", sandbox.ErrUnavailable)

// Monitor starts nothing on this system.
type Monitor struct{}

// New returns a monitor that starts nothing.
func New(Options) *Monitor { return &Monitor{} }

// Start implements vm.Monitor.
func (*Monitor) Start(context.Context, int) (vm.Machine, error) { return nil, errNotLinux }

// RunScript implements javascript.Runner.
func (*Monitor) RunScript(context.Context, string, javascript.Limits) (javascript.Outcome, error) {
	return javascript.Outcome{}, errNotLinux
}

// Close implements vm.Monitor.
func (*Monitor) Close() error { return nil }
