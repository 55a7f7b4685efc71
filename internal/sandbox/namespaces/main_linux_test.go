package namespaces

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"albert/internal/home/hometest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/parser"
	"albert/internal/sandbox/sandboxtest"
)

// childVariable tells a copy of the test binary that a test started it, and why.
const childVariable = "NAMESPACES_TEST_CHILD"

func TestMain(m *testing.M) {
	parser.Main()
	sandboxtest.Main()
	os.Exit(m.Run())
}

func TestConformance(t *testing.T) { sandboxtest.Run(t, New) }

func TestUnprivileged(t *testing.T) {
	sandboxtest.Unprivileged(t, nil, "-test.run=^Test(Conformance|KilledHost|ForkBurst|NothingLeaks)")
}

var must = hometest.Must

func open(t testing.TB) (sandbox.Backend, sandbox.Spec) {
	backend := New(t.TempDir())
	t.Cleanup(func() { must(t, backend.Close()) })
	return backend, sandboxtest.Spec(t)
}

// again runs the current test in a child process, with the given attributes.
func again(t *testing.T, why string, attributes *syscall.SysProcAttr) *exec.Cmd {
	child := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^"+t.Name()+"$")
	child.Env, child.SysProcAttr = append(os.Environ(), childVariable+"="+why, "TMPDIR="+t.TempDir()), attributes
	return child
}

// inOwnNamespaces reruns the test where it can mount and set limits without
// touching the machine. It reports whether the caller is that second run.
func inOwnNamespaces(t *testing.T) bool {
	if os.Getenv(childVariable) != "" {
		return true
	}
	output, err := again(t, "namespaces", &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}
