package jail

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/change"
	"albert/internal/dispatch"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/jail/inference"
	"albert/internal/layer"
	"albert/internal/model/provider"
	"albert/internal/sandbox"
	"albert/internal/sandbox/namespaces"
	"albert/internal/setup"
)

// Plan is all that a run's sandbox gets. It holds no secret.
type Plan struct {
	// Summary is the command line. Program is the path to run inside.
	Summary, Program string
	Spec             sandbox.Spec
	Since            time.Time
	Path             string
	// Models starts with the agent's. Anthropic tells which API they speak.
	Models    []string
	Anthropic bool
}

// Keeper is the orchestrator's side of every jail.
type Keeper struct {
	Sealed     *setup.Sealed
	Layers     layer.Map
	Dispatcher *dispatch.Dispatcher
	Forwarder  inference.Forwarder
}

// Plan lays out a run's sandbox from the layers as they are now.
func (k Keeper) Plan(launch Launch) error {
	if backend := k.Sealed.Config.Sandbox; backend != "namespaces" && !launch.Namespaces {
		return fmt.Errorf("a jail runs only in Linux namespaces, and your sandbox is %s; to accept those for this run, use `albert jail --namespaces -- COMMAND`", backend)
	}
	run, err := Find(k.Sealed.Dir, launch.Run)
	if err != nil {
		return err
	}
	name := filepath.Base(launch.Program)
	plan := Plan{
		Summary: k.Dispatcher.Scrub(strings.Join(append([]string{name}, launch.Arguments...), " ")),
		Since:   change.Now(), Path: strings.Join(append(slices.Clone(k.Sealed.ToolchainBins()), sandbox.SystemPath), ":"),
		Models: k.Forwarder.Models, Anthropic: k.Forwarder.Relay.Serves(provider.MessagesPath),
		Spec: sandbox.Spec{Limits: k.Sealed.SandboxLimits(), Lasting: sandbox.Lasting{State: filepath.Join(run.home, home.Jail, "homes", name)}},
	}
	if plan.Spec.Mounts, err = k.Dispatcher.Files.View().Mounts(); err != nil {
		return err
	}
	if dir, err := filepath.EvalSymlinks(launch.Dir); err == nil && k.Layers.Of(dir).Layer == layer.Workspace && !k.Layers.Masks(dir) {
		plan.Spec.Mounts.Dir = dir
	}
	if err := k.showProgram(&plan, launch.Program); err != nil {
		return err
	}
	entry := audit.Entry{Kind: Name, Conversation: run.ID, Turn: run.ID, Tool: Name, Outcome: string(api.Running), Summary: plan.Summary}
	if _, err := k.Dispatcher.Audit.Append(entry, map[string]string{"program": plan.Program, "dir": plan.Spec.Mounts.Dir}); err != nil {
		return err
	}
	return run.save(plan)
}

// showProgram adds the program's own file to the sandbox, if no layer has it.
func (k Keeper) showProgram(plan *Plan, program string) error {
	dir, err := filepath.EvalSymlinks(filepath.Dir(program))
	if err != nil {
		return err
	}
	// Some programs go by the name of the link that they were started through.
	plan.Program = filepath.Join(dir, filepath.Base(program))
	file, err := filepath.EvalSymlinks(plan.Program)
	if err != nil {
		return err
	}
	undeclared := func(name string) bool { return k.Layers.Of(name).Layer == layer.Undeclared }
	switch {
	case k.Layers.Masks(file):
		return fmt.Errorf("%q is hidden or guarded, so it cannot run in a jail", file)
	case undeclared(file) && !undeclared(plan.Program):
		// A jailed program could have made that link, to get at the file.
		if k.Layers.Of(plan.Program).Layer == layer.Workspace {
			return fmt.Errorf("%q leads out of the workspace; to run %q, name it", plan.Program, file)
		}
		fallthrough
	case undeclared(file):
		plan.Spec.Mounts.System = append(plan.Spec.Mounts.System, file)
		fallthrough
	case undeclared(plan.Program):
		plan.Program = file
	}
	return nil
}

// Land passes the work of a run that has ended to dispatch.
func (k Keeper) Land(ctx context.Context, landing Landing) (api.Call, error) {
	run, err := Find(k.Sealed.Dir, landing.Run)
	if err != nil {
		return api.Call{}, err
	}
	plan, err := run.Plan()
	if err != nil {
		return api.Call{}, err
	}
	set, release, err := namespaces.ReadLasting(plan.Spec, plan.Since)
	if err != nil {
		return api.Call{}, err
	}
	defer release()
	return k.Dispatcher.Land(ctx, &dispatch.Turn{
		ID: run.ID, Conversation: run.ID, Channel: gate.Terminal, Labels: gate.Private | gate.Untrusted,
		OwnerPresent: landing.Review, MaxResult: 1000, Host: dispatch.Unattended{},
	}, Name, plan.Summary, set)
}
