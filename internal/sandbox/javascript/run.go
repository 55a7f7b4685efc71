// Package javascript runs untrusted JavaScript that can compute and nothing else.
//
// The engine is QuickJS, which is not memory-safe, so it never runs in the
// caller's process. Each script gets a new process of this binary that holds no
// secret and that the kernel forbids to open, connect to or start anything.
package javascript

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"albert/internal/sandbox/confined"
)

// Limits bound one script.
type Limits = confined.Limits

// Outcome is what a script did.
type Outcome struct {
	// Output is what it logged, then the value of its last expression.
	Output string
	// Problem, when set, is the exception or the limit that ended it.
	Problem string
}

// Runner is a sandbox back end that has a stronger place for scripts than a
// confined process. RunScript owes its caller what Run does.
type Runner interface {
	RunScript(ctx context.Context, code string, limits Limits) (Outcome, error)
}

const childName = "javascript"

// Run runs code to its end. An error means that it could not start, or that ctx ended.
func Run(ctx context.Context, code string, limits Limits) (Outcome, error) {
	output, err := confined.Run(ctx, childName, strings.NewReader(code), limits)
	outcome := Outcome{Output: strings.ToValidUTF8(strings.TrimSuffix(string(output), "\n"), "\ufffd")}
	var thrown confined.Failure
	switch {
	case errors.Is(err, confined.ErrOutput):
		outcome.Problem = fmt.Sprintf("The script was stopped at its limit of %d bytes of output. Print less.", limits.OutputBytes)
	case errors.Is(err, confined.ErrTime):
		outcome.Problem = fmt.Sprintf("The script was stopped at its time limit of %v.", limits.Time)
	case errors.Is(err, confined.ErrCrashed):
		outcome.Problem = fmt.Sprintf("The engine crashed. The script probably passed its limit of %d MB, or nested too deeply.", limits.MemoryMB)
	case errors.As(err, &thrown):
		outcome.Problem = thrown.Error()
	case err != nil:
		return Outcome{}, err
	}
	return outcome, nil
}
