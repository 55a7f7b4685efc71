package sandbox

import (
	"context"
	"errors"
	"time"
)

// The usual reasons why a sandbox runs nothing more.
var (
	ErrClosed    = errors.New("the sandbox back end is closed")
	ErrDestroyed = errors.New("the sandbox was destroyed")
	ErrCopiedOut = errors.New("the sandbox's changes were already copied out")
)

// EndWith ends a sandbox when ctx does, or after a timeout that is not zero,
// until release is called. If ctx is over already, end is called at once.
func EndWith(ctx context.Context, timeout time.Duration, end func(error)) (release func()) {
	if ctx.Err() != nil {
		end(context.Cause(ctx))
	}
	detach := context.AfterFunc(ctx, func() { end(context.Cause(ctx)) })
	if timeout <= 0 {
		return func() { detach() }
	}
	timer := time.AfterFunc(timeout, func() { end(&LimitError{Time, timeout.String()}) })
	return func() {
		timer.Stop()
		detach()
	}
}
