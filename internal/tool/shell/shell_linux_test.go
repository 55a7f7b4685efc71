package shell

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"albert/internal/egress/broker"
	"albert/internal/gate"
	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/sandbox/buildcache"
	"albert/internal/sandbox/namespaces"
	"albert/internal/sandbox/parser"
	"albert/internal/secret"
	"albert/internal/tool"
	"albert/internal/workspace"
)

func TestMain(m *testing.M) {
	parser.Main()
	defer trustTestServers()()
	m.Run()
}

type fixture struct {
	testing.TB
	tool       tool.Tool
	scope      tool.Scope
	secrets    *secret.Store
	newTool    func() tool.Tool
	work, docs string
}

// newFixture has the toolchains of whoever runs the test.
func newFixture(t testing.TB) fixture {
	f := fixture{TB: t, work: t.TempDir(), docs: t.TempDir()}
	home := os.Getenv("HOME")
	roots, binDirs := sandbox.Toolchains(home, os.Getenv("PATH"))
	tree, err := workspace.Open(layer.Map{
		Workspaces: []string{f.work}, References: []string{f.docs},
		System: append(sandbox.SystemRoots(), roots...), Hidden: layer.HiddenPaths(home),
	})
	if err != nil {
		t.Fatal(err)
	}
	backend := namespaces.New(t.TempDir())
	t.Cleanup(func() { _, _ = backend.Close(), tree.Close() })
	if f.secrets, err = secret.Create(secret.Options{Kind: "file", Home: t.TempDir()}); err != nil {
		t.Fatal(err)
	}
	f.newTool = func() tool.Tool {
		made, err := Tool(Options{
			Backend: backend, Broker: broker.New(f.secrets), Limits: sandbox.Limits{DiskMB: 200}, BinDirs: binDirs,
			Cache: buildcache.New(t.TempDir(), 1<<30),
		})
		if err != nil {
			t.Fatal(err)
		}
		return made
	}
	f.tool, f.scope = f.newTool(), tool.Scope{Files: tree.View(), MaxResult: 1000}
	return f
}

func (f fixture) describe(args arguments) (tool.Action, error) {
	raw, err := json.Marshal(args)
	if err != nil {
		f.Fatal(err)
	}
	return f.tool.Describe(f.scope, raw)
}

func (f fixture) run(ctx context.Context, args arguments) (tool.Result, error) {
	action, err := f.describe(args)
	if err != nil {
		f.Fatal(err)
	}
	result, err := action.Run(ctx)
	if result.Release != nil {
		f.Cleanup(result.Release)
	}
	return result, err
}

func TestDescribe(t *testing.T) {
	f := newFixture(t)
	action, err := f.describe(arguments{Command: "make"})
	want := gate.Effects{Declared: true, Command: true, Undoable: true, Labels: gate.Private | gate.Untrusted, Reads: []layer.Path{
		{Name: f.work, Layer: layer.Workspace, Root: f.work}, {Name: f.docs, Layer: layer.Reference, Root: f.docs},
	}}
	if err != nil || !reflect.DeepEqual(action.Effects, want) || action.Effects.Tier() != 2 || !action.Contained {
		t.Errorf("got %+v, %v", action, err)
	}
	for want, args := range map[string]arguments{
		"empty":     {Command: " \n"},
		"NUL":       {Command: "a\x00b"},
		"128 KB":    {Command: strings.Repeat("x", maxCommand+1)},
		"1 to 3600": {Command: "true", TimeoutSeconds: 1e18},
	} {
		if _, err := f.describe(args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestResults(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		args    arguments
		ending  string
		failed  bool
		changes int
	}{
		{arguments{Command: "echo a; echo b >&2; [[ -d . ]]"}, "a\nb\n", false, 0},
		{arguments{Command: "touch made"}, "[no output]", false, 1},
		{arguments{Command: "#" + strings.Repeat("x", maxCommand-1)}, "[no output]", false, 0},
		{arguments{Command: "touch made; printf oops; exit 3"}, "oops\n[exit status 3]", true, 1},
		{arguments{Command: "no-such-program"}, "`albert init --find-toolchains` brings it here.]", true, 0},
		{arguments{Command: "touch " + f.docs + "/x"}, "so the owner commits.]", true, 0},
		{arguments{Command: "seq 100000"}, "\n99999\n100000\n", false, 0},
		{arguments{Command: "touch made; sleep 60", TimeoutSeconds: 1},
			"[stopped at the time limit of 1s; its changes were dropped. timeout_seconds can be up to 3600.]", true, 0},
		{arguments{Command: "touch made; yes"}, "its changes were dropped. Print less, or write to a file.]", true, 0},
		{arguments{Command: "fallocate -l 1G /tmp/big"}, "the disk limit is 200 MB. The owner can raise it under [limits] in config.toml.]", true, 0},
	} {
		result, err := f.run(t.Context(), c.args)
		if err != nil || !strings.HasSuffix(result.Text, c.ending) || len(result.Text) > f.scope.MaxResult ||
			result.Failed != c.failed || len(result.Changes.Changes) != c.changes {
			t.Errorf("%.40s: got %+v, %v", c.args.Command, result, err)
		}
	}
}

func TestCancelledCommandReturnsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := newFixture(t).run(ctx, arguments{Command: "touch made"})
	if !errors.Is(err, context.Canceled) || len(result.Changes.Changes) > 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestInstalledToolchains(t *testing.T) {
	for program, command := range map[string]string{
		"python3": `echo 'x = -42' >m.py; python3 -c 'import m, multiprocessing as p; print(p.Pool(1).map(abs, [m.x])[0])'`,
		"node":    `echo "const net = require('net'), s = net.createServer(c => c.end('42\\n')).listen(8000, () => net.connect(8000, 'localhost', () => s.close()).pipe(process.stdout))" >m.js; node m.js`,
		"go":      `echo 'package m; const X = 42' >/tmp/m.go; go build /tmp/m.go && ls "$(go env GOMODCACHE)" >m.txt && echo 42`,
	} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(program + " is not installed")
			}
			result, err := newFixture(t).run(t.Context(), arguments{Command: command})
			changes := result.Changes.Changes
			if err != nil || result.Text != "42\n" || len(changes) != 1 || !strings.HasPrefix(filepath.Base(changes[0].Path), "m.") {
				t.Errorf("got %+v, %v", result, err)
			}
		})
	}
}

func TestOverlayQuirksAreExplained(t *testing.T) {
	f := newFixture(t)
	explains := func(command, want string) {
		if result, err := f.run(t.Context(), arguments{Command: command}); err != nil || !strings.Contains(result.Text, want) {
			t.Errorf("%s: got %q, %v", command, result.Text, err)
		}
	}
	if _, err := exec.LookPath("perl"); err != nil {
		t.Skip("perl, which makes the bare rename call, is not installed")
	}
	if err := os.Mkdir(f.work+"/old", 0o755); err != nil {
		t.Fatal(err)
	}
	explains(`perl -e 'rename "old", "new" or die $!'`, "only mv can rename")
	if os.Chown(f.work+"/old", -1, 54321) != nil {
		t.Skip("only root can give a folder to another group")
	}
	explains("touch old/file", "another user or group")
}
