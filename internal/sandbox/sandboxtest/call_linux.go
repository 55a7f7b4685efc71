package sandboxtest

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"albert/internal/sandbox"
	"albert/internal/workspace"
)

// Spec shows the system and one empty workspace.
func Spec(t testing.TB) sandbox.Spec {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return sandbox.Spec{Mounts: workspace.Mounts{Dir: dir, Workspaces: []string{dir}, System: sandbox.SystemRoots()}}
}

// Call is one whole call: create, run, copy out, destroy.
func Call(ctx context.Context, backend sandbox.Backend, spec sandbox.Spec, argv ...string) (string, error) {
	box, err := backend.Create(ctx, spec)
	if err != nil {
		return "", err
	}
	defer func() { _ = box.Destroy() }()
	var output strings.Builder
	exit, err := box.Execute(ctx, sandbox.Command{Argv: argv, Stdout: &output, Stderr: &output})
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("exit status %d: %s", exit.Code, &output)
	}
	if err == nil {
		_, err = box.CopyOut()
	}
	return strings.TrimSpace(output.String()), err
}
