// Package cli is the albert command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"albert/client"
	"albert/internal/setup"
	"albert/internal/terminal"
	"albert/internal/visible"
)

// app is what every command works with. Results go to out; questions,
// warnings and errors go to err.
type app struct {
	home     string
	in       *os.File
	out, err io.Writer
	// unlocked is the set-up that this command has just made, so that its passphrase is not asked again.
	unlocked *setup.Sealed
}

// errReported ends a command with status 1 once it has said why by itself.
var errReported = errors.New("already reported")

// interactive reports whether a person can answer questions on standard input.
func (a *app) interactive() bool { return terminal.Is(a.in) }

// printf writes a result. Like warnf, it leaves no escape sequence in the text;
// pass untrusted text through visible.Line if it must stay on its line.
func (a *app) printf(format string, args ...any) {
	_, _ = io.WriteString(a.out, visible.Text(fmt.Sprintf(format, args...)))
}

// warnf writes what is no result.
func (a *app) warnf(format string, args ...any) {
	_, _ = io.WriteString(a.err, visible.Text(fmt.Sprintf(format, args...)))
}

// warnOf prints each warning as a remark.
func (a *app) warnOf(warnings []string) {
	for _, warning := range warnings {
		terminal.NewScreen(a.err).Note("Warning", warning)
	}
}

// ifSlow explains a wait, unless over is called within two seconds.
func (a *app) ifSlow(explanation string) (over func()) {
	timer := time.AfterFunc(2*time.Second, func() { a.warnf("%s\n", explanation) })
	return func() { timer.Stop() }
}

// working shows on a terminal that long work goes on, until over is called.
func (a *app) working(text string) (over func()) {
	return terminal.NewScreen(a.err).Progress(func() string { return text })
}

// running gives the running orchestrator, if there is one.
func (a *app) running(ctx context.Context) (*client.Client, bool) {
	c := client.Admin(a.home)
	return c, c.Listening(ctx)
}
