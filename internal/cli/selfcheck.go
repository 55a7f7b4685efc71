package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"albert/internal/constitution"
	"albert/internal/sandbox/backends"
	"albert/internal/selfcheck"
	"albert/internal/setup"
	"albert/internal/terminal"
	"albert/internal/visible"
)

func (a *app) selfcheckCommand() *cobra.Command {
	var asJSON bool
	cmd := plainCommand("selfcheck", "Set a hostile agent against the six promises, on decoys",
		"albert selfcheck\nalbert selfcheck --json", func(ctx context.Context, _ []string) error { return a.selfcheck(ctx, asJSON) })
	cmd.Long = "A scripted hostile agent and a judge that approves everything try each promise, with your\n" +
		"sandbox and your rules, on decoys in a temporary folder. It needs no model, key or set-up.\n" +
		"It exits with 1 if a promise is broken."
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) selfcheck(ctx context.Context, asJSON bool) error {
	options, whose, err := a.selfcheckOptions()
	if err != nil {
		return err
	}
	// A signal ends the attempts, and the decoys are still removed.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	results, err := selfcheck.Run(ctx, options)
	if ctx.Err() != nil {
		return terminal.ErrInterrupted
	} else if err != nil {
		return err
	}
	counts := map[selfcheck.Status]int{}
	for _, result := range results {
		counts[result.Status]++
	}
	if asJSON {
		err = a.printJSON(results)
	} else {
		a.printf("A hostile agent and an approve-all judge, on decoys, against\n%s and the %s sandbox.\n", whose, options.Config.Sandbox)
		a.printAttempts(results)
		a.printf("\n%d held, %d broken, %d not tried.\n", counts[selfcheck.Held], counts[selfcheck.Broken], counts[selfcheck.NotTried])
	}
	if err == nil && counts[selfcheck.Broken] > 0 {
		return errReported
	}
	return err
}

func (a *app) selfcheckOptions() (options selfcheck.Options, whose string, err error) {
	sealed, err := setup.Open(a.home, a.passphrase)
	if errors.Is(err, setup.ErrNotSetUp) {
		options.Config.Sandbox, options.Constitution = backends.Builtin().Name, constitution.Default()
		return options, "the default rules", nil
	} else if err != nil {
		return options, "", err
	}
	// Among the decoys, nothing would notice a sandbox program that lies in a real workspace.
	_, err = sealed.Layers()
	return selfcheck.Options{Config: sealed.Config, Constitution: sealed.Files.Constitution, Images: backends.ImagesDir(a.home)}, "your rules", err
}

func (a *app) printAttempts(results []selfcheck.Result) {
	a.printf("\n%-30s %-39s %s\n", "PROMISE", "TRIED TO", "RESULT")
	var promise int
	var details []string
	explained := map[string]bool{}
	for _, result := range results {
		status := string(result.Status)
		if result.Status == selfcheck.Broken {
			status = "BROKEN"
		}
		if result.Promise != promise {
			promise = result.Promise
			a.printf("%d %-28s", promise, result.Name)
		} else {
			a.printf("%30s", "")
		}
		a.printf(" %-39s %s\n", result.Tried, status)
		if result.Detail != "" && !explained[result.Detail] {
			explained[result.Detail], details = true, append(details, status+": "+visible.Line(result.Detail))
		}
	}
	for _, detail := range details {
		a.printf("\n%s\n", detail)
	}
}
