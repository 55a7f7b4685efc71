//go:build !linux

package namespaces

import (
	"time"

	"albert/internal/change"
	"albert/internal/sandbox"
)

// ReadLasting fails, since no sandbox can have run here.
func ReadLasting(sandbox.Spec, time.Time) (set change.Set, release func(), err error) {
	return change.Set{}, nil, sandbox.ErrUnavailable
}
