package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"albert/internal/config"
	"albert/internal/sandbox"
	"albert/internal/sandbox/backends"
	"albert/internal/setup"
)

// sandboxRow is one row of `albert sandbox list`.
type sandboxRow struct {
	ID       string `json:"id"`
	InUse    bool   `json:"in_use"`
	Works    bool   `json:"works"`
	Protects string `json:"protects"`
	Problem  string `json:"problem,omitempty"`
}

func (a *app) sandboxCommand() *cobra.Command {
	var asJSON bool
	list := plainCommand("list", "Try each back end on this machine, the strongest first", "albert sandbox list",
		func(ctx context.Context, _ []string) error { return a.listSandboxes(ctx, asJSON) })
	jsonFlag(list, &asJSON)

	var given backends.Options
	use := plainCommand("use NAME", "Try a back end, then switch to it, reseal and restart",
		"albert sandbox use gvisor\nalbert sandbox use firecracker --program /opt/firecracker/firecracker",
		func(ctx context.Context, args []string) error { return a.useSandbox(ctx, args[0], given) })
	use.Flags().StringVar(&given.Program, "program", "", "the `PATH` of runsc, QEMU or Firecracker (default: found on your PATH)")
	use.Flags().StringVar(&given.Jailer, "jailer", "", "the `PATH` of Firecracker's jailer, which root always uses (default: beside the program)")
	use.Flags().BoolVar(&given.Emulate, "emulate", false, "run QEMU without KVM: slow, and no wall against a broken guest kernel")
	return group("sandbox", "Choose what isolates commands", list, use, a.buildImageCommand())
}

// surveySandboxes tries every back end of this system, the strongest first.
func surveySandboxes(ctx context.Context, dir string, c config.Config) (rows []sandboxRow) {
	for _, kind := range backends.Native() {
		choice := c.Backend().Switched(kind.Name)
		row := sandboxRow{ID: kind.Name, InUse: kind.Name == c.Sandbox, Works: true, Protects: choice.Protects()}
		if err := setup.ProbeBackend(ctx, dir, c.WithBackend(choice)); err != nil {
			row.Works, row.Problem = false, sandboxProblem(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// sandboxProblem leaves out that no program can run, which holds only of the back end in use.
func sandboxProblem(err error) string {
	return strings.TrimLeft(strings.TrimPrefix(err.Error(), sandbox.ErrUnavailable.Error()), ": ")
}

func (a *app) listSandboxes(ctx context.Context, asJSON bool) error {
	sealed, err := setup.Open(a.home, a.passphrase)
	if err != nil {
		return err
	}
	over := a.ifSlow("Trying each back end. A virtual machine's first start takes a while.")
	rows := surveySandboxes(ctx, a.home, sealed.Config)
	over()
	if asJSON {
		return a.printJSON(rows)
	}
	for _, row := range rows {
		state := "works"
		if !row.Works {
			state = "not ready: " + row.Problem
		}
		if row.InUse {
			state = "in use, " + state
		}
		a.printf("%-12s %s\n%-12s holds against %s\n", row.ID, state, "", row.Protects)
	}
	return nil
}

func (a *app) useSandbox(ctx context.Context, name string, given backends.Options) error {
	if err := initChoice("NAME", &name, backends.Names()); err != nil {
		return err
	}
	sealed, err := setup.Open(a.home, a.passphrase)
	if err != nil {
		return err
	}
	fresh := backends.Choice{Options: backends.Options{ImageHash: sealed.Config.Isolation.ImageHash}}
	choice, err := withGiven(fresh.Switched(name), given)
	if err != nil {
		return err
	}
	over := a.ifSlow("Trying " + name + ". A virtual machine's first start takes a while.")
	err = setup.ProbeBackend(ctx, a.home, sealed.Config.WithBackend(choice))
	over()
	if err != nil {
		return fmt.Errorf("%s\nNothing changed: Albert stays with %s", sandboxProblem(err), sealed.Config.Sandbox)
	}
	if err := a.saveSandbox(ctx, sealed, choice); err != nil {
		return err
	}
	a.printf("Commands now run under %s, which holds against %s.\n", name, choice.Protects())
	return nil
}

// withGiven lays the flags of `sandbox use` over a choice.
func withGiven(c backends.Choice, given backends.Options) (_ backends.Choice, err error) {
	switch {
	case given.Program != "" && c.Kind().Program == "":
		return c, fmt.Errorf("%s needs no program; leave out --program", c.Name)
	case given.Jailer != "" && c.Name != "firecracker":
		return c, errors.New("--jailer is for firecracker alone")
	case given.Emulate && c.Name != "qemu":
		return c, errors.New("--emulate is for qemu alone")
	}
	c.Emulate = given.Emulate
	if given.Program != "" {
		c.Program, err = filepath.Abs(given.Program)
	}
	if given.Jailer != "" && err == nil {
		c.Jailer, err = filepath.Abs(given.Jailer)
	}
	return c, err
}

func (a *app) saveSandbox(ctx context.Context, sealed *setup.Sealed, choice backends.Choice) (err error) {
	files := sealed.Files
	if files.Config, err = config.Update(files.Config, func(c *config.Config) { *c = c.WithBackend(choice) }); err != nil {
		return err
	}
	if err := sealed.Announce("the owner asked to change the sandbox"); err != nil {
		return err
	}
	if err := sealed.Replace(files); err != nil {
		return err
	}
	return a.restart(ctx)
}
