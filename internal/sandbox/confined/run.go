// Package confined runs a part of this binary on untrusted input, in a new
// process that holds no secret and that the kernel forbids to open, connect to
// or start anything.
package confined

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// Limits bound one child.
type Limits struct {
	Time        time.Duration
	MemoryMB    int
	OutputBytes int
}

// The ways in which a child ends before its work does.
var (
	ErrTime    = errors.New("it takes too long")
	ErrOutput  = errors.New("it holds too much")
	ErrCrashed = errors.New("it needs too much memory, or nests too deeply")
)

// Failure is the error that the child's work returned. Its text is untrusted.
type Failure string

func (f Failure) Error() string { return string(f) }

const reasonBytes = 2000

// Run starts the child called name, and returns what it wrote, even if it failed.
func Run(ctx context.Context, name string, input io.Reader, limits Limits) ([]byte, error) {
	limited, stop := context.WithTimeout(ctx, limits.Time)
	defer stop()
	output := &capped{room: limits.OutputBytes, stop: stop}
	reason := &capped{room: reasonBytes, stop: func() {}}

	child, err := command(limited, name, limits)
	if err != nil {
		return nil, err
	}
	child.Stdin, child.Stdout, child.Stderr = input, output, reason
	if err = child.Start(); err == nil {
		unwatch := limitMemory(child.Process, limits.MemoryMB)
		err = child.Wait()
		unwatch()
	}

	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case output.full:
		err = fmt.Errorf("%w (the limit is %d MB)", ErrOutput, limits.OutputBytes>>20)
	case err == nil:
	case limited.Err() != nil:
		err = fmt.Errorf("%w (the limit is %v)", ErrTime, limits.Time)
	case !errors.As(err, &exit):
		err = fmt.Errorf("start the %s process: %w", name, err)
	case exit.ExitCode() == exitUnconfined:
		err = fmt.Errorf("the %s process could not be confined, so nothing ran: %s", name, reason)
	case exit.ExitCode() == exitFailed:
		err = Failure(reason.String())
	default:
		err = ErrCrashed
	}
	return output.kept.Bytes(), err
}

func command(ctx context.Context, name string, limits Limits) (*exec.Cmd, error) {
	if _, ok := Self(); ok {
		// A test binary that does not serve its children would start them for ever.
		return nil, errors.New("this process is a child that nothing served: call parser.Main first")
	}
	self, err := prepareChild()
	if err != nil {
		return nil, err
	}
	child := exec.CommandContext(ctx, self)
	child.Args = []string{processName, name, strconv.Itoa(limits.MemoryMB), strconv.Itoa(int(limits.Time.Seconds()) + 2)}
	// The child may send no signal, which is how the runtime would preempt it.
	child.Dir, child.Env = "/", []string{"GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1"}
	if zone, set := os.LookupEnv("TZ"); set {
		child.Env = append(child.Env, "TZ="+zone)
	}
	return child, nil
}

// capped keeps the first bytes written to it, and calls stop when there are more.
type capped struct {
	kept bytes.Buffer
	room int
	full bool
	stop func()
}

func (c *capped) Write(data []byte) (int, error) {
	fits := min(len(data), c.room-c.kept.Len())
	c.kept.Write(data[:fits])
	if fits < len(data) {
		c.full = true
		c.stop()
	}
	return len(data), nil
}

func (c *capped) String() string { return strings.ToValidUTF8(c.kept.String(), "\ufffd") }
