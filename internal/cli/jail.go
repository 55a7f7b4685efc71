package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"albert/client"
	"albert/internal/jail"
	"albert/internal/visible"
)

// exitStatus ends a command with that status, and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// jailFailed is the status when the program's work did not land, or the jail itself failed.
const jailFailed exitStatus = 125

func (a *app) jailCommand() *cobra.Command {
	var apply, discard string
	var launch jail.Launch
	cmd := &cobra.Command{
		Use: "jail [-- COMMAND...]", Short: "Run any program, such as another agent, under Albert's layers",
		Long:    "Run a program in a sandbox, with a stand-in for your model key, and review its changes when it ends.\nWith no command, offer the work that earlier runs left.",
		Example: "  albert jail -- opencode\n  albert jail\n  albert jail --discard k3f7q2m5x6ab",
		RunE: func(cmd *cobra.Command, args []string) error {
			if apply+discard != "" && len(args) > 0 {
				return misuse(cmd, errors.New("--apply and --discard take no command"))
			}
			if discard != "" {
				return a.discardRun(discard)
			}
			ctx := cmd.Context()
			err := a.connected(ctx, func(c *client.Client) error {
				if apply != "" {
					return a.applyRun(ctx, c, apply)
				}
				kept, err := a.offerKeptRuns(ctx, c)
				if err == nil && len(args) > 0 {
					return a.jail(ctx, c, launch, args)
				}
				if kept == 0 {
					a.printf("No work is kept. Run a program with `albert jail -- COMMAND`.\n")
				}
				return err
			})
			if _, known := errors.AsType[exitStatus](err); err == nil || known || len(args) == 0 {
				return err
			}
			if status := a.report(err); status != 1 {
				return exitStatus(status)
			}
			return jailFailed // 1 would pass for the program's own status
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&apply, "apply", "", "land the kept work of the run with that `ID`")
	cmd.Flags().StringVar(&discard, "discard", "", "drop the kept work of the run with that `ID`")
	cmd.Flags().BoolVar(&launch.Namespaces, "namespaces", false, "run in namespaces though a stronger sandbox is configured")
	cmd.MarkFlagsMutuallyExclusive("apply", "discard")
	return cmd
}

func (a *app) jail(ctx context.Context, c *client.Client, launch jail.Launch, args []string) error {
	program, err := exec.LookPath(args[0])
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		a.warnf("albert: cannot run %q: %v\nName a program and its arguments, as in `albert jail -- bash -c 'make test'`. `albert jail` alone offers kept work.\n",
			args[0], cmp.Or(errors.Unwrap(err), err))
		return exitStatus(127)
	}
	run, err := jail.New(a.home)
	if err != nil {
		return err
	}
	defer run.Release()
	launch.Run, launch.Program, launch.Arguments = run.ID, program, args[1:]
	code, err := a.execute(ctx, c, run, launch)
	if err != nil {
		a.warnf("albert: %v\n", err)
		if run.HoldsWork() {
			a.sayKept(run)
		} else {
			_ = run.Discard() // it holds nothing, and is never offered
		}
		if stopped, ok := errors.AsType[stoppedBy](err); ok {
			return exitStatus(128 + stopped)
		}
		return jailFailed
	}
	if err := a.landRun(ctx, c, run); err != nil && code == 0 {
		return jailFailed
	}
	return exitStatus(code)
}

type stoppedBy syscall.Signal

func (s stoppedBy) Error() string { return "the program was stopped: " + syscall.Signal(s).String() }

func (a *app) execute(ctx context.Context, c *client.Client, run *jail.Run, launch jail.Launch) (int, error) {
	launch.Dir, _ = os.Getwd() // without one, it starts in the first workspace
	if _, err := client.Call(ctx, c, jail.PlanRoute, launch); err != nil {
		return 0, err
	}
	a.sayWhereItStarts(run, launch.Dir)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case got := <-signals:
			stop(stoppedBy(got.(syscall.Signal)))
		case <-ctx.Done():
		}
	}()
	return run.Execute(ctx, c, launch.Arguments, jail.Streams{In: a.in, Out: a.out, Err: a.err})
}

// sayWhereItStarts keeps an owner who is in another project from thinking that the program works on that one.
func (a *app) sayWhereItStarts(run *jail.Run, ownersDir string) {
	plan, err := run.Plan() // Execute says what is wrong with it
	if here, _ := filepath.EvalSymlinks(ownersDir); err == nil && here != plan.Spec.Mounts.Dir {
		a.warnf("The program cannot work in this folder, so it starts in %s. `albert folders add FOLDER` adds a workspace.\n", visible.Line(plan.Spec.Mounts.Dir))
	}
}
