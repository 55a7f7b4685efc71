// Package sandbox says what every isolation back end owes its caller.
package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"reflect"
	"time"

	"albert/internal/change"
	"albert/internal/workspace"
)

// ErrUnavailable means that no program can run. The error that wraps it names the fix.
var ErrUnavailable = errors.New("no working sandbox, so no program can run")

// Backend makes sandboxes. It is safe for concurrent use.
type Backend interface {
	Name() string
	// Create returns a fresh sandbox that shows the files as they are now. If
	// this machine cannot isolate it, the error wraps ErrUnavailable.
	Create(ctx context.Context, spec Spec) (Sandbox, error)
	// Close destroys every sandbox and waits until their processes are gone.
	Close() error
}

// Spec lists everything that a sandbox gets.
type Spec struct {
	Mounts workspace.Mounts
	Limits Limits
	// Cache is an optional folder of Albert's own, which must not change while a
	// command runs. Commands see it at inside.CacheDir, and write to a copy.
	Cache string
	// Pinned maps places under /sandbox to folders of Albert's own, given by
	// their real paths, which commands can read and run but not change.
	Pinned map[string]string
	// Lasting, which only the namespaces back end takes, is for a jail.
	Lasting Lasting
}

// Sandbox runs commands, one at a time. Nothing they write reaches the host.
type Sandbox interface {
	// Execute returns once the command and all that it started are gone. A
	// non-zero exit is not an error. Passing a limit returns a *LimitError, and
	// cancelling returns the context's cause; both spoil the sandbox, so that
	// half-done work cannot be copied out.
	Execute(ctx context.Context, command Command) (Exit, error)
	// Listen opens a TCP port on the sandbox's own 127.0.0.1, between commands.
	// What they send there arrives at the returned listening socket, which is
	// the caller's to close. [Listener] serves on it.
	Listen() (socket *os.File, port int, err error)
	// CopyIn puts a file under inside.InputDir.
	CopyIn(name string, content io.Reader) error
	// CopyOut returns what the commands wrote, unchecked. No command runs
	// afterwards. The content can be read until Destroy.
	CopyOut() (change.Set, error)
	// CopyOutCache is CopyOut for inside.CacheDir, whose root the paths call "/". It
	// may follow CopyOut.
	CopyOutCache() ([]change.Change, error)
	// LeftInHome names a few of the files that commands wrote under $HOME, outside
	// dot folders. They go with the sandbox. It follows CopyOut.
	LeftInHome() []string
	// Destroy may be called at any time, and more than once.
	Destroy() error
}

// Command is one program to run in the first workspace.
type Command struct {
	// Argv starts with the program's absolute path.
	Argv []string
	// Env holds NAME=value pairs, which override those of Environment.
	Env []string
	// A nil stream is empty or discarded. If Stdout and Stderr are the same
	// writer, it gets both in the order in which they were written.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Timeout and MaxOutput (in bytes) limit the command unless they are zero.
	Timeout   time.Duration
	MaxOutput int64
	// Terminal, which only the namespaces back end takes, replaces Stdin and Stdout.
	Terminal *Terminal
}

// MergesOutput reports whether Stdout and Stderr are the same writer.
func (c Command) MergesOutput() bool {
	return (c.Stdout == nil || reflect.TypeOf(c.Stdout).Comparable()) && c.Stdout == c.Stderr
}

// Exit is how a command ended.
type Exit struct {
	// Code is the exit status, or 128 plus the number of the fatal signal.
	Code int
}
