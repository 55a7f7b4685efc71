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
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// Limits bound one script.
type Limits struct {
	Time        time.Duration
	MemoryMB    int
	OutputBytes int
}

// Outcome is what a script did.
type Outcome struct {
	// Output is what it logged, then the value of its last expression.
	Output string
	// Problem, when set, is the exception or the limit that ended it.
	Problem string
}

const (
	childName = "albert-javascript"
	// The child's exit statuses. It gives the reason on standard error.
	exitThrew      = 10
	exitUnconfined = 11
	problemBytes   = 2000
)

// Run runs code to its end. An error means that it could not start, or that ctx ended.
func Run(ctx context.Context, code string, limits Limits) (Outcome, error) {
	self, err := prepareChild()
	if err != nil {
		return Outcome{}, err
	}
	limited, stop := context.WithTimeout(ctx, limits.Time)
	defer stop()
	output := &capped{room: limits.OutputBytes, stop: stop}
	reason := &capped{room: problemBytes, stop: func() {}}

	child := exec.CommandContext(limited, self)
	child.Args = []string{childName, strconv.Itoa(limits.MemoryMB), strconv.Itoa(int(limits.Time.Seconds()) + 2)}
	// The child may send no signal, which is how the runtime would preempt it.
	child.Dir, child.Env = "/", []string{"GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1"}
	if zone, set := os.LookupEnv("TZ"); set {
		child.Env = append(child.Env, "TZ="+zone)
	}
	child.Stdin, child.Stdout, child.Stderr = strings.NewReader(code), output, reason
	err = child.Run()

	outcome := Outcome{Output: output.String()}
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return Outcome{}, ctx.Err()
	case output.full:
		outcome.Problem = fmt.Sprintf("The script was stopped at its limit of %d bytes of output. Print less.", limits.OutputBytes)
	case err == nil:
	case limited.Err() != nil:
		outcome.Problem = fmt.Sprintf("The script was stopped at its time limit of %v.", limits.Time)
	case !errors.As(err, &exit):
		return Outcome{}, fmt.Errorf("start the JavaScript engine: %w", err)
	case exit.ExitCode() == exitUnconfined:
		return Outcome{}, fmt.Errorf("the JavaScript engine could not be confined, so nothing ran: %s", reason)
	case exit.ExitCode() == exitThrew:
		outcome.Problem = reason.String()
	default:
		outcome.Problem = fmt.Sprintf("The engine ended (%v). The script probably passed its limit of %d MB, or nested too deeply.", exit, limits.MemoryMB)
	}
	return outcome, nil
}

// capped keeps the first bytes written to it, and calls stop when there are more.
type capped struct {
	text strings.Builder
	room int
	full bool
	stop func()
}

func (c *capped) Write(data []byte) (int, error) {
	kept := min(len(data), c.room-c.text.Len())
	c.text.Write(data[:kept])
	if kept < len(data) {
		c.full = true
		c.stop()
	}
	return len(data), nil
}

func (c *capped) String() string {
	return strings.ToValidUTF8(strings.TrimSuffix(c.text.String(), "\n"), "\ufffd")
}
