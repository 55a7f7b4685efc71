//go:build linux

// Package deploy tests what scripts/release builds, away from the checkout and as ordinary users.
package deploy

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

const (
	version = "1.2.3"
	// These user ids need no account.
	ownerID, keeperID = 61001, 61002
	// patience only ends a test that hangs.
	patience = 2 * time.Minute
)

// dist holds the release, and installed its package, unpacked.
var dist, installed string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "albert-release")
	if err != nil {
		panic(err)
	}
	dist, installed = filepath.Join(dir, "dist"), filepath.Join(dir, "root")
	code := 1
	const build = `chmod 755 "$1" && ../scripts/release --quick --out "$1/dist" --version "$2" "$3" && dpkg-deb -R "$1"/dist/*.deb "$1/root"`
	if _, err := exec.LookPath("dpkg-deb"); err != nil {
		fmt.Println("skipped: dpkg-deb is not installed")
		code = 0
	} else if output, err := exec.Command("sh", "-c", build, "sh", dir, version, "linux/"+runtime.GOARCH).CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, output)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
}

func needRoot(t *testing.T, why string) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("only root can " + why)
	}
}

// user runs shell commands with the package's programs on PATH.
type user struct {
	t    *testing.T
	home string
	// command makes the process for a line of shell.
	command func(ctx context.Context, line string) *exec.Cmd
}

// newUser has that id if the test runs as root, and otherwise the test's own.
func newUser(t *testing.T, id uint32) *user {
	t.Helper()
	home, err := os.MkdirTemp("", "albert-user") // no other user can enter t.TempDir
	Must(t, err)
	t.Cleanup(func() { Must(t, exec.Command("sh", "-c", `chmod -R u+rwX "$0" && rm -r "$0"`, home).Run()) })
	attributes := &syscall.SysProcAttr{Setsid: true}
	if os.Geteuid() == 0 {
		Must(t, os.Chown(home, int(id), int(id)))
		attributes.Credential = &syscall.Credential{Uid: id, Gid: id}
	}
	return &user{t: t, home: home, command: func(ctx context.Context, line string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, "/bin/sh", "-ec", line)
		cmd.Dir, cmd.SysProcAttr = home, attributes
		cmd.Env = []string{"HOME=" + home, "PATH=" + installed + "/usr/bin:/usr/bin:/bin", "LANG=C.UTF-8", "ROOT=" + installed, "DIST=" + dist}
		return cmd
	}}
}

// start runs a line until stop is called, or the test ends.
func (u *user) start(line string) (stop func()) {
	ctx, cancel := context.WithCancel(u.t.Context())
	cmd := u.command(ctx, line)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	Must(u.t, cmd.Start())
	stop = func() {
		cancel()
		_ = cmd.Wait()
	}
	u.t.Cleanup(stop)
	return stop
}

func (u *user) try(line string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	defer cancel()
	var out, errs bytes.Buffer
	cmd := u.command(ctx, line)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &errs, 20*time.Second
	err = cmd.Run()
	return out.String(), errs.String(), err
}

func (u *user) run(line string) string {
	u.t.Helper()
	stdout, stderr, err := u.try(line)
	if err != nil {
		u.t.Fatalf("%s: %v\n%s%s", line, err, stdout, stderr)
	}
	return stdout + stderr
}

func (u *user) refuse(line string) string {
	u.t.Helper()
	stdout, stderr, err := u.try(line)
	if err == nil {
		u.t.Errorf("%s should have failed:\n%s%s", line, stdout, stderr)
	}
	return stdout + stderr
}

// await repeats a line until it succeeds.
func (u *user) await(line string) {
	u.t.Helper()
	u.run("until " + line + "; do sleep 0.05; done")
}

// setUp runs `albert init`, which makes the workspace ~/Albert.
func (u *user) setUp() *modeltest.Server {
	u.t.Helper()
	model := modeltest.New(u.t)
	u.run("albert init --yes --secret-store file --provider openai-compatible --base-url " + model.URL +
		" --model agent --judge-model judge --reader-model reader --reporter-model reporter")
	return model
}

func (u *user) ask(model *modeltest.Server, script ...modeltest.Reply) (turn api.Turn) {
	u.t.Helper()
	model.Script(script...)
	stdout, stderr, _ := u.try("albert ask --json 'Do the task.'")
	if err := json.NewDecoder(strings.NewReader(stdout)).Decode(&turn); err != nil {
		u.t.Fatalf("no turn (%v):\n%s%s", err, stdout, stderr)
	}
	return turn
}

// doMainJob has Albert change the workspace from its sandbox, without a secret file in sight, and undo that.
func (u *user) doMainJob(model *modeltest.Server) {
	u.t.Helper()
	u.run("cd ~/Albert; echo invoice >a.txt; echo TOKEN=decoy >.env")
	WantNotIn(u.t, u.run("albert doctor"), "failed", "skipped")
	WantOutcomes(u.t, u.ask(model,
		Use("read_file", "path", "a.txt"), Use("compute", "code", "6*7"),
		Shell("test ! -e .env && mkdir 2027 && mv a.txt 2027 && id -u >who")), "done done done")
	Want(u.t, "the files", u.run("cd ~/Albert; cat 2027/a.txt who"), "invoice\n"+u.run("id -u"))
	u.run("albert undo")
	Want(u.t, "the files after undo", u.run("cd ~/Albert; ls -A"), ".env\na.txt\n")
}
