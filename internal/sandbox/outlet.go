package sandbox

import (
	"fmt"
	"io"
	"sync/atomic"
)

// Outlet holds a command's two outputs to one limit. It is safe for concurrent use.
type Outlet struct {
	// Limit is Command.MaxOutput.
	Limit   int64
	printed atomic.Int64
}

// Deliver passes on data, for which the command printed size bytes. A nil writer
// discards it. An error is the reason to end the sandbox.
func (o *Outlet) Deliver(to io.Writer, data []byte, size int) error {
	if to != nil && len(data) > 0 {
		if _, err := to.Write(data); err != nil {
			return fmt.Errorf("deliver the command's output: %w", err)
		}
	}
	if o.Limit > 0 && o.printed.Add(int64(size)) > o.Limit {
		return &LimitError{Output, fmt.Sprintf("%d bytes", o.Limit)}
	}
	return nil
}
