// Package vm is the back end that runs each sandbox in a virtual machine of its own.
//
// Inside the machine Albert's own binary runs the namespaces back end, and this
// package drives it over one byte stream. Whatever arrives on that stream is
// taken to come from an attacker who owns the guest's kernel.
package vm

import (
	"context"
	"io"
)

// Monitor starts machines from one image. It is safe for concurrent use.
type Monitor interface {
	Name() string
	// Start returns a fresh machine, restored from a snapshot that was taken before
	// anything of the owner's entered. The machine outlives ctx. If this computer
	// cannot run one, the error wraps sandbox.ErrUnavailable.
	Start(ctx context.Context, memoryMB int) (Machine, error)
	Close() error
}

// Machine is the byte stream to one guest. Close kills the machine, ends any
// Read or Write, and returns once nothing of the machine is left; it may be
// called more than once. If the machine dies, Read fails.
type Machine = io.ReadWriteCloser
