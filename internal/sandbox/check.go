package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"albert/internal/change"
	"albert/internal/layer"
	"albert/internal/sandbox/mountinfo"
	"albert/internal/workspace"
)

// Probe does a whole call on a throwaway workspace. Making namespaces can
// succeed where mounting in them does not.
func Probe(ctx context.Context, backend Backend) error {
	dir, err := os.MkdirTemp("", "albert-probe-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	dir = resolve(dir)
	mounts := workspace.Mounts{Dir: dir, Workspaces: []string{dir}, System: SystemRoots()}
	ran, err := runScript(ctx, backend, mounts, "echo works > probe")
	if err == nil && (len(ran.changes) != 1 || ran.changes[0].Path != dir+"/probe") {
		err = errors.New("a file written in the sandbox did not come back")
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrUnavailable) {
		return fmt.Errorf("%w (%w): Albert needs Linux 5.12 or later, with user namespaces and overlayfs", ErrUnavailable, err)
	}
	return err
}

// SystemRoots returns the system paths that this machine has, with links resolved.
func SystemRoots() []string {
	var all, roots []string
	for _, name := range layer.SystemPaths() {
		all = append(all, resolve(name))
	}
	for _, root := range slices.Sorted(slices.Values(all)) {
		if root != "" && !layer.WithinAny(root, roots) {
			roots = append(roots, root)
		}
	}
	return roots
}

// Nested is a Sandbox whose commands get their files from a second kernel, which
// has them from mounts of the host's. Those are the ones that decide.
type Nested interface {
	HostMounts() ([]mountinfo.Mount, error)
}

// LayerChecker is a back end with no mount table, which checks the layers in its own way.
type LayerChecker interface {
	CheckMounts(ctx context.Context, mounts workspace.Mounts) error
}

// CheckMounts looks from inside a sandbox, and reports every way in which its
// mounts differ from the declared layers. Of a Nested one it reads the host's table.
func CheckMounts(ctx context.Context, backend Backend, mounts workspace.Mounts) error {
	if checker, ok := backend.(LayerChecker); ok {
		return checker.CheckMounts(ctx, mounts)
	}
	const script = `printf '%s\0' "$HOME"
for mask; do if [ -e "$mask" ]; then printf '%s\0' "$mask"; fi; done
cat /proc/self/mountinfo`
	var masks []string
	for _, mask := range mounts.Masks {
		masks = append(masks, mask.Path)
	}
	ran, err := runScript(ctx, backend, mounts, script, masks...)
	if err != nil {
		return err
	}
	fields := strings.Split(ran.output, "\x00")
	if len(fields) < 2 {
		return errors.New("the sandbox did not report its mounts")
	}
	table, err := mountinfo.Parse(fields[len(fields)-1])
	if err != nil {
		return err
	}
	if ran.hostMounts != nil {
		table = ran.hostMounts
	}
	if ran.imaged {
		table, mounts = withoutImage(table, mounts)
	}
	problems := compareMounts(table, mounts, fields[0])
	for _, mask := range fields[1 : len(fields)-1] {
		problems = append(problems, fmt.Errorf("%q should be hidden, but is there", mask))
	}
	return errors.Join(problems...)
}

type scriptResult struct {
	output     string
	changes    []change.Change
	imaged     bool
	hostMounts []mountinfo.Mount
}

func runScript(ctx context.Context, backend Backend, mounts workspace.Mounts, script string, arguments ...string) (scriptResult, error) {
	box, err := backend.Create(ctx, Spec{Mounts: mounts})
	if err != nil {
		return scriptResult{}, err
	}
	defer func() { _ = box.Destroy() }()
	var stdout, stderr strings.Builder
	exit, err := box.Execute(ctx, Command{
		Argv:   append([]string{"/bin/sh", "-c", script, "sh"}, arguments...),
		Stdout: &stdout, Stderr: &stderr, Timeout: time.Minute,
	})
	if err != nil {
		return scriptResult{}, err
	}
	if exit.Code != 0 {
		return scriptResult{}, fmt.Errorf("a test command ended with status %d: %q", exit.Code, stderr.String())
	}
	var hostMounts []mountinfo.Mount
	if nested, ok := box.(Nested); ok {
		if hostMounts, err = nested.HostMounts(); err != nil {
			return scriptResult{}, err
		}
	}
	set, err := box.CopyOut()
	_, imaged := box.(Imaged)
	return scriptResult{stdout.String(), set.Changes, imaged, hostMounts}, err
}
