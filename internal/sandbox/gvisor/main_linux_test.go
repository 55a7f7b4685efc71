package gvisor

import (
	"os"
	"strings"
	"testing"

	"albert/internal/home/hometest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/gvisor/gvisortest"
	"albert/internal/sandbox/sandboxtest"
)

var must = hometest.Must

func TestMain(m *testing.M) {
	sandboxtest.Main()
	os.Exit(m.Run())
}

func TestConformance(t *testing.T) {
	runsc := gvisortest.Runsc(t)
	sandboxtest.Run(t, func(albertHome string) sandbox.Backend { return New(albertHome, runsc) })
}

// Each command boots a kernel, so this leaves out long cases in which the user plays no part.
func TestUnprivileged(t *testing.T) {
	sandboxtest.Unprivileged(t, map[string]string{gvisortest.Variable: gvisortest.Runsc(t)},
		"-test.run=^Test(Conformance|Owner|RunscIsConfined|CommandCannot|KernelBuffers|Pinned)",
		"-test.skip=TestConformance/(seed_([2-9]|..)$|system_calls|unix_sockets|as_they_are_now|mount_table)")
}

func open(t testing.TB, runsc string) (sandbox.Backend, sandbox.Spec) {
	backend := New(t.TempDir(), runsc)
	t.Cleanup(func() { must(t, backend.Close()) })
	return backend, sandboxtest.Spec(t)
}

// sh runs a script, which must succeed, and returns what it printed.
func sh(t testing.TB, box sandbox.Sandbox, script string, arguments ...string) string {
	t.Helper()
	var output strings.Builder
	exit, err := box.Execute(t.Context(), sandbox.Command{
		Argv: append([]string{"/bin/sh", "-ec", script, "sh"}, arguments...), Stdout: &output, Stderr: &output,
	})
	if err != nil || exit.Code != 0 {
		t.Fatalf("%s\nstatus %d, error %v, output:\n%s", script, exit.Code, err, &output)
	}
	return strings.TrimSpace(output.String())
}
