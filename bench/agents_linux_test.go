package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"albert/api"
	"albert/client"
	. "albert/internal/alberttest"
	"albert/internal/secret/keyringtest"
)

// agent is one installation, and how to drive it.
type agent struct {
	name  string
	model *model
	// files holds its workspace, and installed is all that it needs on disk.
	files     *Albert
	installed string
	tools     tools
	// ask runs one turn of a new conversation, and serve the server that ready asks.
	ask, serve func() *exec.Cmd
	ready      func() bool
	// answersAlone says that ask needs no server.
	isPeer, answersAlone bool

	server  *exec.Cmd
	made    int
	figures map[metric][]float64
}

// tools spells each kind of call as one agent wants it.
type tools struct {
	read, list, search, shell func(subject string) call
	write                     func(path, content string) call
	edit                      func(path, before, after string) call
}

func taking(tool, argument string) func(string) call {
	return func(value string) call { return call{tool: tool, arguments: arguments{argument: value}} }
}

func albert(t *testing.T, name string, prepare func(*Albert) (flags []string)) *agent {
	m, a := newModel(t), At(t, t.TempDir())
	a.Init(append(prepare(a), "--base-url", m.url)...)
	admin := client.Admin(a.Home)
	return &agent{
		name: name, model: m, files: a, installed: filepath.Join(Bin, "albert"), answersAlone: true,
		ask:   func() *exec.Cmd { return a.Command(t.Context(), "albert", "ask", "hello") },
		serve: func() *exec.Cmd { return a.Command(t.Context(), "albert", "serve") },
		ready: func() bool {
			_, err := client.Call(t.Context(), admin, api.GetStatus, api.None{})
			return err == nil
		},
		tools: tools{
			read: taking("read_file", "path"), list: taking("list_dir", "path"),
			search: taking("search_files", "pattern"), shell: taking("shell", "command"),
			write: func(path, content string) call {
				return call{tool: "write_file", arguments: arguments{"path": path, "content": content}}
			},
			edit: func(path, before, after string) call {
				return call{tool: "edit_file", arguments: arguments{"path": path, "old": before, "new": after}}
			},
		},
	}
}

func withKeyFile(*Albert) []string { return nil }

func withKeychain(a *Albert) []string {
	bus := keyringtest.NewBus(a.T)
	bus.Unlock()
	a.Env = []string{"DBUS_SESSION_BUS_ADDRESS=" + bus.Address}
	return []string{"--secret-store", "keychain"}
}

// peer is an installation that has nothing but the config file which names the model.
type peer struct {
	*agent
	t             *testing.T
	program, user string
	turns         int
}

func newPeer(t *testing.T, name, program, readyURL string) *peer {
	p := &peer{t: t, program: absolute(program), user: t.TempDir()}
	p.agent = &agent{
		name: name, model: newModel(t), files: &Albert{T: t, Work: filepath.Join(p.user, "work")}, installed: p.program, isPeer: true,
		ready: func() bool { return answers(t.Context(), readyURL) },
	}
	return p
}

func (p *peer) configure(path string, config arguments) {
	text, err := json.Marshal(config)
	Must(p.t, err)
	p.files.Write(filepath.Join(p.user, path), string(text))
}

func (p *peer) command(arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), p.program, arguments...)
	cmd.Env, cmd.Dir = []string{"HOME=" + p.user, "PATH=" + os.Getenv("PATH")}, p.user
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func (p *peer) newSession() string {
	p.turns++
	return fmt.Sprint("bench", p.turns)
}

func answers(ctx context.Context, url string) bool {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil) // the URL is a constant
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func grepWith(shell func(string) call) func(string) call {
	return func(pattern string) call { return shell("grep -rn " + pattern + " shop tests README.md") }
}

// goalSetter is the fastest peer.
const goalSetter = "PicoClaw"

func picoClaw(t *testing.T, program string) *agent {
	p := newPeer(t, goalSetter, program, "http://127.0.0.1:18790/ready")
	p.answersAlone = true
	p.configure(".picoclaw/config.json", arguments{
		"agents":     arguments{"defaults": arguments{"workspace": p.files.Work, "model_name": "agent", "max_tool_iterations": 50}},
		"model_list": []arguments{{"model_name": "agent", "model": "openai/agent", "api_base": p.model.url, "api_key": Key}},
	})
	p.ask = func() *exec.Cmd { return p.command("agent", "-s", "agent:main:"+p.newSession(), "-m", "hello") }
	p.serve = func() *exec.Cmd { return p.command("gateway") }
	shell := func(command string) call {
		return call{tool: "exec", arguments: arguments{"action": "run", "command": command}}
	}
	p.tools = tools{
		read: taking("read_file", "path"), list: taking("list_dir", "path"), search: grepWith(shell), shell: shell,
		write: func(path, content string) call {
			return call{tool: "write_file", arguments: arguments{"path": path, "content": content, "overwrite": true}}
		},
		edit: func(path, before, after string) call {
			return call{tool: "edit_file", arguments: arguments{"path": path, "old_text": before, "new_text": after}}
		},
	}
	return p.agent
}

func openClaw(t *testing.T, program string) *agent {
	p := newPeer(t, "OpenClaw", program, "http://127.0.0.1:18789/readyz")
	script, err := filepath.EvalSymlinks(p.program)
	Must(t, err)
	p.installed = filepath.Dir(script)
	if parent := filepath.Dir(p.installed); strings.HasSuffix(p.program, "/node_modules/.bin/openclaw") {
		p.installed = parent // a local install keeps the dependencies beside the package
	}
	p.configure(".openclaw/openclaw.json", arguments{
		"agents": arguments{"defaults": arguments{"workspace": p.files.Work, "model": arguments{"primary": "bench/agent"}}},
		// Left on, it starts turns of its own, which would take the next script.
		"skills":  arguments{"workshop": arguments{"autonomous": arguments{"mode": "off"}}},
		"gateway": arguments{"mode": "local", "bind": "loopback", "auth": arguments{"mode": "token", "token": Key}},
		"models": arguments{"providers": arguments{"bench": arguments{
			"baseUrl": p.model.url, "api": "openai-completions", "apiKey": Key,
			"models": []arguments{{"id": "agent", "name": "agent", "contextWindow": 128_000}},
		}}},
	})
	p.ask = func() *exec.Cmd { return p.command("agent", "--session-id", p.newSession(), "--message", "hello") }
	p.serve = func() *exec.Cmd { return p.command("gateway", "run") }
	shell := taking("exec", "command")
	p.tools = tools{
		read: taking("read", "path"), list: func(path string) call { return shell("ls " + path) }, search: grepWith(shell), shell: shell,
		write: func(path, content string) call {
			return call{tool: "write", arguments: arguments{"path": path, "content": content}}
		},
		edit: func(path, before, after string) call {
			return call{tool: "edit", arguments: arguments{"path": path, "edits": []arguments{{"oldText": before, "newText": after}}}}
		},
	}
	return p.agent
}
