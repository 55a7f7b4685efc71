// Package cli is the albert command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptrace"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"albert/api"
	"albert/client"
	"albert/internal/home"
	"albert/internal/secret"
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

// ask reads one line. An empty answer gives the fallback.
func (a *app) ask(question, fallback string) (string, error) {
	if fallback != "" {
		question += " [" + fallback + "]"
	}
	answer, err := a.readLine(question + ": ")
	if err == nil && answer == "" {
		answer = fallback
	}
	return answer, err
}

// confirm asks a question whose answer is no unless the owner says yes.
func (a *app) confirm(question string) (bool, error) {
	answer, err := a.readLine(question + " [y/N] ")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

// readLine reads byte by byte, to leave what follows for the next reader.
func (a *app) readLine(prompt string) (string, error) {
	a.warnf("%s", prompt)
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		_, err := a.in.Read(next)
		if err != nil && len(line) == 0 {
			a.warnf("\n")
			return "", fmt.Errorf("the question got no answer (%w); run the command again in a terminal", err)
		}
		if err != nil || next[0] == '\n' {
			return strings.TrimSpace(string(line)), nil
		}
	}
}

// askSecret reads one line from the terminal without showing it.
func (a *app) askSecret(question string) (secret.Value, error) {
	console, err := terminal.Open(a.in, a.err)
	if err != nil {
		return secret.Value{}, err
	}
	defer console.Close()
	answer, err := console.ReadSecret(question + ": ")
	return secret.New(answer), err
}

// passphrase gives the vault's passphrase.
func (a *app) passphrase() (secret.Value, error) {
	const variable = "ALBERT_PASSPHRASE_FILE"
	name := os.Getenv(variable)
	if name == "" {
		value, err := a.askSecret("Passphrase for Albert's vault")
		if errors.Is(err, terminal.ErrNone) {
			err = errors.New("the vault needs its passphrase; run this in a terminal, or name a file that holds it in " + variable)
		}
		return value, err
	}
	return readPassphrase(name, variable)
}

// readPassphrase reads the file that a flag or variable names.
func readPassphrase(name, namedBy string) (secret.Value, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return secret.Value{}, fmt.Errorf("read %s: %w", namedBy, err)
	}
	text, err := home.Text(data)
	if err != nil {
		return secret.Value{}, fmt.Errorf("read %s: %w", namedBy, err)
	}
	return secret.New(strings.TrimRight(text, "\n")), nil
}

// running gives the running orchestrator, if there is one.
func (a *app) running(ctx context.Context) (*client.Client, bool) {
	c := client.Admin(a.home)
	return c, c.Listening(ctx)
}

// restart asks a running orchestrator to restart, and waits until it has.
func (a *app) restart(ctx context.Context) error {
	c, ok := a.running(ctx)
	if !ok {
		return nil
	}
	err := a.restarting(ctx, c, func(ctx context.Context) error {
		_, err := client.Call(ctx, c, api.Restart, api.None{})
		return err
	})
	if errors.Is(err, client.ErrNotRunning) {
		return errors.New("the orchestrator stopped and did not come back; its output says why. Start `albert serve` or the chat again")
	}
	return err
}

// restarting runs a request that makes the orchestrator restart, and waits for
// one that started after the request was taken. Any earlier reading of the
// status could be that of another orchestrator than the one that took it.
func (a *app) restarting(ctx context.Context, c *client.Client, request func(context.Context) error) error {
	var taken atomic.Int64
	trace := &httptrace.ClientTrace{Got100Continue: func() { taken.Store(time.Now().UnixNano()) }}
	if err := request(httptrace.WithClientTrace(ctx, trace)); err != nil {
		return err
	}
	defer a.ifSlow("Saved. Waiting for running turns to end before the restart.")()
	for {
		status, err := client.Call(ctx, c, api.GetStatus, api.None{})
		switch {
		case errors.Is(err, client.ErrCut):
		case err != nil:
			return err
		case status.Started.UnixNano() > taken.Load():
			return nil
		}
		time.Sleep(5 * time.Millisecond)
	}
}
