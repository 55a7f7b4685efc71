package sandboxtest

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"albert/internal/sandbox"
)

// Unprivileged runs the test binary again as a user who owns nothing, with flags
// that must select TestConformance. Each of programs is copied to where that user
// can run it, and named by the environment variable that is its key.
func Unprivileged(t *testing.T, programs map[string]string, flags ...string) {
	if os.Getuid() != 0 {
		t.Skip("only root can change user; the other tests already run unprivileged")
	}
	f := &fixture{Checks: Checks{t}}
	dir, err := os.MkdirTemp("", "unprivileged")
	f.Must(err)
	defer os.RemoveAll(dir)
	f.Must(os.Chmod(dir, 0o755))
	share := func(program, name string) string {
		content, err := os.ReadFile(program)
		f.Must(err)
		f.Must(os.WriteFile(dir+"/"+name, content, 0o755))
		return dir + "/" + name
	}
	child := exec.CommandContext(t.Context(), share("/proc/self/exe", "test"), append(flags, "-test.v")...)
	child.Dir, child.Env = dir, []string{"PATH=" + sandbox.SystemPath}
	for variable, program := range programs {
		child.Env = append(child.Env, variable+"="+share(program, variable))
	}
	child.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
	if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS: TestConformance ") {
		t.Fatalf("%v\n%s", err, output)
	}
}
