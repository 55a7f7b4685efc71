package e2e

import (
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/home"
)

// installSDK packs the SDK and installs it in a project outside the checkout.
var installSDK = sync.OnceValues(func() (project string, err error) {
	project = filepath.Join(Bin, "project")
	script := `mkdir "$1" && npm pack --pack-destination "$1" && cd "$1" && echo {} > package.json && npm install --offline --no-audit ./*.tgz`
	install := exec.Command("sh", "-c", script, "sh", project)
	install.Dir, install.Stderr = "../sdk", io.Discard
	if output, err := install.Output(); err != nil {
		_, _ = os.Stderr.Write(output)
		return "", err
	}
	return project, nil
})

func serveForSDK(t *testing.T) (*Albert, *Process) {
	t.Helper()
	if _, err := os.Stat("../sdk/node_modules"); err != nil {
		t.Skip("the SDK's compiler is not installed; scripts/test-sdk installs it and runs this")
	}
	a := start(t)
	return a, a.Serve()
}

// app is a Node program that uses the installed SDK.
type app struct {
	a    *Albert
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

// prelude gives the test programs a way to report, and to define a tool briefly.
const prelude = `import { connect } from "albert-sdk";
const say = (...words) => console.log(words.map((w) => (typeof w === "string" ? w : JSON.stringify(w))).join(" "));
const harmless = (run, more) => ({ description: "A tool.", schema: { type: "object" }, effects: { changes: "nothing" }, run, ...more });
`

func runApp(a *Albert, source string) *app { return runNode(a, prelude+source) }

func runNode(a *Albert, source string) *app {
	a.T.Helper()
	project, err := installSDK()
	Must(a.T, err)
	log, err := os.CreateTemp(a.User, "app")
	Must(a.T, err)
	defer log.Close()
	p := &app{a: a, cmd: exec.Command("node", "--input-type=module"), log: log.Name(), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env = project, []string{"HOME=" + a.User, "ALBERT_HOME=" + a.Home}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = strings.NewReader(source), log, log
	Must(a.T, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.done)
	}()
	a.T.Cleanup(p.kill)
	return p
}

func (p *app) kill() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

func (p *app) output() string { return p.a.Read(p.log) }

func (p *app) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *app) awaitOutput(text string) {
	p.a.T.Helper()
	p.a.Until("the app says "+text, func() bool { return p.ended() || strings.Contains(p.output(), text) })
	if !strings.Contains(p.output(), text) {
		p.a.T.Fatalf("the app ended without saying %q:\n%s", text, p.output())
	}
}

// succeed waits for the app to end by itself, and gives its output.
func (p *app) succeed() string {
	p.a.T.Helper()
	p.a.Until("the app ends", p.ended)
	if !p.cmd.ProcessState.Success() {
		p.a.T.Fatalf("the app failed:\n%s", p.output())
	}
	return p.output()
}

// waitingTools gives the tools that the app has offered and the owner has not confirmed.
func (p *app) waitingTools() (waiting []api.ProgramTool) {
	p.a.T.Helper()
	p.awaitOutput("the owner must confirm")
	for _, tool := range Call(p.a, api.ListTools, api.None{}) {
		if tool.State != api.ToolConfirmed {
			waiting = append(waiting, tool)
		}
	}
	return waiting
}

func (p *app) confirm() *app {
	p.a.T.Helper()
	for _, tool := range p.waitingTools() {
		p.a.Run("tools", "confirm", tool.ID)
	}
	return p
}

// flakyHome makes a folder whose agent.sock leads to Albert's, but drops each
// connection after that many bytes of the answer. It counts the drops.
func flakyHome(a *Albert, bytes int64) (quoted string, drops *atomic.Int64) {
	a.T.Helper()
	dir, drops := a.T.TempDir(), new(atomic.Int64)
	Must(a.T, os.Symlink(filepath.Join(a.Home, home.AgentToken), filepath.Join(dir, home.AgentToken)))
	listener, err := home.Listen(filepath.Join(dir, home.AgentSocket))
	Must(a.T, err)
	a.T.Cleanup(func() { _ = listener.Close() })
	relay := func(program net.Conn) {
		defer program.Close()
		albert, err := home.Dial(a.T.Context(), filepath.Join(a.Home, home.AgentSocket))
		if err != nil {
			return
		}
		defer albert.Close()
		go func() { _, _ = io.Copy(albert, program) }()
		if _, err := io.CopyN(program, albert, bytes); err == nil {
			drops.Add(1)
		}
	}
	go func() {
		for program, err := listener.Accept(); err == nil; program, err = listener.Accept() {
			go relay(program)
		}
	}()
	name, err := json.Marshal(dir)
	Must(a.T, err)
	return string(name), drops
}
