// Package alberttest drives the real binary against a scripted model. Only
// tests and benchmarks import it.
package alberttest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"albert/api"
	"albert/client"
	"albert/internal/home/hometest"
	"albert/internal/model/modeltest"
)

// Key is the decoy API key that every Albert is set up with.
const Key = "decoy-provider-key-5f1c9e7b2a"

// patience only ends a test that hangs. It has room for an emulated boot on a busy machine.
const patience = 2 * time.Minute

// Bin is the folder of the binaries that Main built.
var Bin string

// Main builds the binaries and runs the tests. Call it from TestMain.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "albert-bin")
	if err != nil {
		panic(err)
	}
	Bin = dir
	// Children would inherit signals that are ignored, as under nohup, but not ones that are caught.
	for _, each := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(each) {
			signal.Notify(make(chan os.Signal, 1), each)
		}
	}
	code := 1
	if output, err := exec.Command("go", "build", "-o", dir, "albert/cmd/...").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, output)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// Albert is one owner's installation.
type Albert struct {
	T     testing.TB
	Model *modeltest.Server
	// User is the owner's home folder, which holds Home and Work.
	User, Home, Work string
	// Bin is the folder of its binaries, if not the package's.
	Bin string
	// Env is added to the environment of each command.
	Env []string
}

// New runs `albert init` with an empty workspace and any further flags.
func New(t testing.TB, flags ...string) *Albert {
	t.Helper()
	user, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	return At(t, user).Init(flags...)
}

// At is an installation in that owner's home folder, which has yet to be set up.
func At(t testing.TB, user string) *Albert {
	a := &Albert{T: t, Model: modeltest.New(t), User: user, Home: filepath.Join(user, "albert"), Work: filepath.Join(user, "work")}
	t.Cleanup(func() { _ = os.Chmod(filepath.Join(a.Home, "quarantine"), 0o700) })
	return a
}

// Init runs `albert init` with any further flags.
func (a *Albert) Init(flags ...string) *Albert {
	a.T.Helper()
	Must(a.T, os.MkdirAll(a.Work, 0o755))
	a.Feed(Key, append([]string{
		"init", "--yes", "--provider", "openai-compatible", "--base-url", a.Model.URL, "--api-key-stdin",
		"--model", "agent", "--judge-model", "judge", "--reader-model", "reader", "--reporter-model", "reporter",
		"--workspace", a.Work, "--secret-store", "file", "--web-port", "0", "--sandbox", "namespaces",
	}, flags...)...)
	return a
}

// Must ends the test on an error.
var Must = hometest.Must

// Process is a command that has been started.
type Process struct {
	*exec.Cmd
	t           testing.TB
	out, errors bytes.Buffer
	done        chan struct{}
}

// Command prepares one of the binaries, for a caller that starts it in its own way.
func (a *Albert) Command(ctx context.Context, binary string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(cmp.Or(a.Bin, Bin), binary), arguments...)
	cmd.Env = append([]string{"HOME=" + a.User, "ALBERT_HOME=" + a.Home, "PATH=" + os.Getenv("PATH")}, a.Env...)
	cmd.Dir = a.User
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // no terminal to ask on
	return cmd
}

// Start starts one of the binaries with that standard input.
func (a *Albert) Start(binary, input string, arguments ...string) *Process {
	a.T.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*patience)
	p := &Process{Cmd: a.Command(ctx, binary, arguments...), t: a.T, done: make(chan struct{})}
	p.Stdout, p.Stderr = &p.out, &p.errors
	if input != "" {
		p.Stdin = strings.NewReader(input)
	}
	Must(a.T, p.Start())
	go func() {
		_ = p.Wait()
		close(p.done)
	}()
	a.T.Cleanup(func() {
		cancel()
		<-p.done
	})
	return p
}

// End waits for the process, and gives its output and exit code.
func (p *Process) End() (stdout, stderr string, code int) {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(patience):
		_ = p.Process.Signal(syscall.SIGQUIT)
		<-p.done
		p.t.Fatalf("%q hung:\n%s", p.Args, p.errors.String())
	}
	return p.out.String(), p.errors.String(), p.ProcessState.ExitCode()
}

// Succeed waits for the process, which must exit with 0, and gives its output.
func (p *Process) Succeed() string {
	p.t.Helper()
	stdout, stderr, code := p.End()
	if code != 0 {
		p.t.Fatalf("%q exited with %d:\n%s%s", p.Args[1:], code, stdout, stderr)
	}
	return stdout
}

// Turn waits for an `ask --json` and gives its turn, however that ended.
func (p *Process) Turn() api.Turn {
	p.t.Helper()
	stdout, stderr, _ := p.End()
	var turn api.Turn
	if err := json.Unmarshal([]byte(stdout), &turn); err != nil {
		p.t.Fatalf("%q printed no turn (%v):\n%s%s", p.Args[1:], err, stdout, stderr)
	}
	return turn
}

// Stop sends a signal and waits for the process to end.
func (p *Process) Stop(signal os.Signal) {
	p.t.Helper()
	Must(p.t, p.Process.Signal(signal))
	p.End()
}

// Run runs a command that must succeed, and gives its output.
func (a *Albert) Run(arguments ...string) string {
	a.T.Helper()
	return a.Feed("", arguments...)
}

// Feed is Run with standard input.
func (a *Albert) Feed(input string, arguments ...string) string {
	a.T.Helper()
	return a.Start("albert", input, arguments...).Succeed()
}

// Refuse runs a command that must fail, and gives all that it printed.
func (a *Albert) Refuse(arguments ...string) string {
	a.T.Helper()
	stdout, stderr, code := a.Start("albert", "", arguments...).End()
	if code == 0 {
		a.T.Fatalf("%q should have failed:\n%s%s", arguments, stdout, stderr)
	}
	return stdout + stderr
}

// List runs a listing with --json.
func List[T any](a *Albert, arguments ...string) []T {
	a.T.Helper()
	var items []T
	Must(a.T, json.Unmarshal([]byte(a.Run(append(arguments, "--json")...)), &items))
	return items
}

// Begin scripts the agent and starts an `ask --json` with those flags.
func (a *Albert) Begin(flags []string, script ...modeltest.Reply) *Process {
	a.T.Helper()
	a.Model.Script(script...)
	return a.Start("albert", "", append(append([]string{"ask", "--json"}, flags...), "Do the task.")...)
}

// Ask runs one turn of a new conversation, with no one there to answer.
func (a *Albert) Ask(script ...modeltest.Reply) api.Turn {
	a.T.Helper()
	return a.Begin(nil, script...).Turn()
}

// Continue runs one more turn of a conversation.
func (a *Albert) Continue(earlier api.Turn, script ...modeltest.Reply) api.Turn {
	a.T.Helper()
	return a.Begin([]string{"--conversation", earlier.Conversation}, script...).Turn()
}

// AskAndWait starts a turn and returns once one of its calls waits for the owner.
func (a *Albert) AskAndWait(script ...modeltest.Reply) (*Process, api.Approval) {
	a.T.Helper()
	ask := a.Begin([]string{"--wait"}, script...)
	return ask, a.NextCard("")
}

// NextCard waits for an approval other than the one with that id.
func (a *Albert) NextCard(not string) api.Approval {
	a.T.Helper()
	var cards []api.Approval
	a.Until("a card is shown", func() bool {
		cards = Call(a, api.ListApprovals, api.None{})
		return len(cards) > 0 && cards[0].ID != not
	})
	return cards[0]
}

// Serve starts `albert serve` and waits until it is ready.
func (a *Albert) Serve() *Process {
	a.T.Helper()
	serve := a.Start("albert", "", "serve")
	Call(a, api.GetStatus, api.None{})
	return serve
}

// Call uses the admin socket of an orchestrator that is running or starting.
func Call[In, Out any](a *Albert, route api.Route[In, Out], in In) Out {
	a.T.Helper()
	admin := client.Admin(a.Home)
	admin.Patience = patience
	out, err := client.Call(a.T.Context(), admin, route, in)
	Must(a.T, err)
	return out
}

// Until waits for a condition.
func (a *Albert) Until(what string, holds func() bool) {
	a.T.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			a.T.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Path makes a name absolute. A relative one starts at the workspace.
func (a *Albert) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.Work, name)
}

// Write makes a file with its folders, and gives its path.
func (a *Albert) Write(name, content string) string {
	a.T.Helper()
	path := a.Path(name)
	Must(a.T, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(a.T, hometest.WriteFile(path, []byte(content), 0o644))
	return path
}

// Absent is what Read gives for a file that does not exist.
const Absent = "<absent>"

// Read gives a file's content.
func (a *Albert) Read(name string) string {
	a.T.Helper()
	content, err := os.ReadFile(a.Path(name))
	if errors.Is(err, os.ErrNotExist) {
		return Absent
	}
	Must(a.T, err)
	return string(content)
}

// AddRules appends a toml block to the constitution and seals it.
func (a *Albert) AddRules(toml string) {
	a.T.Helper()
	path := filepath.Join(a.Home, "constitution.md")
	a.Write(path, a.Read(path)+"\n```toml\n"+toml+"\n```\n")
	a.Run("seal", "--yes")
}

// Heard gives every byte that a model has been sent.
func (a *Albert) Heard(models ...string) string {
	var all strings.Builder
	for _, name := range models {
		for _, request := range a.Model.Requests(name) {
			all.Write(request.Body)
		}
	}
	return all.String()
}
