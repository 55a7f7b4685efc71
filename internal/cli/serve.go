package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"albert/internal/home"
	"albert/internal/idle"
	"albert/internal/orchestrator"
	"albert/internal/seal"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := plainCommand("serve", "Run the orchestrator in the foreground", "albert serve",
		func(ctx context.Context, _ []string) error {
			return a.serve(ctx, func() error {
				a.warnf("Albert is ready. Its home is %s.\n", a.home)
				return nil
			})
		})
	cmd.Long = "Run the orchestrator in the foreground.\n" +
		"SIGTERM or Ctrl-C lets running turns end first. A second one stops them."
	return cmd
}

// serve runs an orchestrator until a signal, and calls ready once it answers.
func (a *app) serve(ctx context.Context, ready func() error) error {
	program, err := currentProgram()
	if err != nil {
		return err
	}
	h := &host{app: a, options: orchestrator.Options{Web: true, Log: a.err}}
	// Until the passphrase is read and the seal holds, a signal ends the process at once.
	if err := h.open(); err != nil {
		return err
	}
	signals, stopSignals := stopRequests()
	defer stopSignals()
	// A closing terminal may send several, so none counts as a second signal. Under nohup it stays ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	if err := h.startAlone(ctx); err != nil {
		return err
	}
	ctx, stopTrimming := context.WithCancel(ctx)
	defer stopTrimming()
	go idle.Trim(ctx)
	if err := ready(); err != nil {
		return errors.Join(err, a.drain(h.own, signals))
	}
	select {
	case <-signals:
	case <-ctx.Done():
	case err = <-h.own.Done():
	}
	err = errors.Join(err, a.drain(h.own, signals))
	if mismatch, ok := errors.AsType[*seal.Mismatch](err); ok && mismatch.Binary && len(mismatch.Changed) == 0 && program.replaced() {
		a.warnf("The program was replaced. Starting the new one, which checks the seal.\n")
		return fmt.Errorf("start %s: %w", program.path, syscall.Exec(program.path, os.Args, os.Environ()))
	}
	return err
}

// startAlone outwaits a passing command that holds the home, such as `albert undo`.
func (h *host) startAlone(ctx context.Context) error {
	const patience = 3 * time.Second
	for end := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		if err := h.start(); !errors.Is(err, home.ErrLocked) {
			return err
		}
		if time.Now().After(end) || ctx.Err() != nil {
			return fmt.Errorf("an orchestrator is already running in %s; `albert status` names its process", h.app.home)
		}
		if err := h.open(); err != nil {
			return err
		}
	}
}

func stopRequests() (signals <-chan os.Signal, stop func()) {
	received := make(chan os.Signal, 2)
	signal.Notify(received, os.Interrupt, syscall.SIGTERM)
	return received, func() { signal.Stop(received) }
}

// program is the executable file as it was when this process started.
type program struct {
	path string
	file os.FileInfo
}

func currentProgram() (program, error) {
	path, err := os.Executable()
	if err != nil {
		return program{}, err
	}
	file, err := os.Stat(path)
	return program{path, file}, err
}

func (p program) replaced() bool {
	now, err := os.Stat(p.path)
	return err == nil && !os.SameFile(now, p.file)
}
