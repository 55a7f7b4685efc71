package sandboxtest

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"albert/internal/change"
	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/workspace"
)

// Run tests the back end that open returns. TestMain must call Main.
func Run(t *testing.T, open func(albertHome string) sandbox.Backend) {
	for _, group := range [][]testCase{commandCases(), fileCases(), changeCases(), isolationCases(), limitCases(), agreementCases(), extraCases()} {
		for _, c := range group {
			t.Run(c.name, func(t *testing.T) { c.run(newFixture(t, open)) })
		}
	}
}

type testCase struct {
	name string
	run  func(*fixture)
}

// fixture is an owner's home folder, with a workspace, a reference and Albert's home in it.
type fixture struct {
	Checks
	backend                  sandbox.Backend
	home, work, docs, albert string
	layers                   layer.Map
	limits                   sandbox.Limits
	tree                     *workspace.Tree
}

func newFixture(t *testing.T, open func(string) sandbox.Backend) *fixture {
	f := &fixture{Checks: Checks{t}}
	home, err := os.MkdirTemp("", "owner") // short enough for a socket's path
	f.Must(err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	f.home, err = filepath.EvalSymlinks(home)
	f.Must(err)
	t.Setenv("HOME", f.home)
	// The workspace's name holds every character that mount options give a meaning.
	f.work, f.docs, f.albert = f.home+`/w, a:b\`, f.home+"/docs", f.home+"/albert"
	for _, dir := range []string{f.work, f.docs, f.albert} {
		f.Must(os.Mkdir(dir, 0o755))
	}
	f.layers = layer.Map{
		Workspaces: []string{f.work},
		References: []string{f.docs},
		System:     append(sandbox.SystemRoots(), f.probe()),
		Hidden:     append(layer.HiddenPaths(f.home), f.albert),
	}
	f.backend = open(f.albert)
	t.Cleanup(func() { f.Must(f.backend.Close()) })
	return f
}

// write makes a file on the host. A relative name starts in the workspace.
func (f *fixture) write(name, content string) {
	f.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(f.work, name)
	}
	f.Must(os.MkdirAll(filepath.Dir(name), 0o755))
	f.Must(os.WriteFile(name, []byte(content), 0o644))
}

func (f *fixture) view() *workspace.View {
	if f.tree == nil {
		tree, err := workspace.Open(f.layers)
		f.Must(err)
		f.Cleanup(func() { _ = tree.Close() })
		f.tree = tree
	}
	return f.tree.View()
}

func (f *fixture) mounts() workspace.Mounts {
	f.Helper()
	mounts, err := f.view().Mounts()
	f.Must(err)
	return mounts
}

func (f *fixture) create() sandbox.Sandbox {
	f.Helper()
	box, err := f.backend.Create(f.Context(), sandbox.Spec{Mounts: f.mounts(), Limits: f.limits})
	f.Must(err)
	f.Cleanup(func() { f.Must(box.Destroy()) })
	return box
}

// script is a shell command in which `probe NAME ARGUMENT...` runs one of the probes.
func (f *fixture) script(text string, output io.Writer, arguments ...string) sandbox.Command {
	text = `probe() { ` + probeVariable + `=1 "$PROBE" "$@"; }` + "\n" + text
	return sandbox.Command{
		Argv:   append([]string{"/bin/sh", "-c", text, "sh"}, arguments...),
		Env:    []string{"PROBE=" + f.probe()},
		Stdout: output, Stderr: output, Timeout: patience(),
	}
}

// in runs a script, which must succeed, and returns what it printed.
func (f *fixture) in(box sandbox.Sandbox, text string, arguments ...string) string {
	f.Helper()
	var output strings.Builder
	exit, err := box.Execute(f.Context(), f.script(text, &output, arguments...))
	if err != nil || exit.Code != 0 {
		f.Fatalf("%s\nstatus %d, error %v, output:\n%s", text, exit.Code, err, &output)
	}
	return strings.TrimSpace(output.String())
}

func (f *fixture) sh(text string, arguments ...string) string {
	f.Helper()
	return f.in(f.create(), text, arguments...)
}

// refuses checks that each script fails.
func (f *fixture) refuses(scripts ...string) {
	f.Helper()
	f.Equal(f.sh(`for s; do if (eval "$s") >/dev/null 2>&1; then echo "allowed: $s"; fi; done`, scripts...), "")
}

// changes runs a script and spells out its change set, a line for each change.
func (f *fixture) changes(text string) string {
	f.Helper()
	box := f.create()
	f.in(box, "set -e; umask 022; "+text)
	set, err := box.CopyOut()
	f.Must(err)
	var lines []string
	for _, c := range set.Changes {
		words := []string{string(c.Op), strings.TrimPrefix(c.Path, f.work+"/"), c.Target}
		if c.Op == change.Write || c.Op == change.Mkdir {
			words = append(words, c.Mode.String(), f.content(c))
		}
		if c.Emptied {
			words = append(words, "emptied")
		}
		if c.Propose {
			words = append(words, "proposed")
		}
		lines = append(lines, strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
	}
	return strings.Join(lines, "\n")
}

func (f *fixture) content(c change.Change) string {
	if c.Op != change.Write {
		return ""
	}
	file, err := c.Open()
	f.Must(err)
	defer file.Close()
	data, err := io.ReadAll(file)
	f.Must(err)
	if int64(len(data)) != c.Size {
		f.Errorf("%s has %d bytes, but its change says %d", c.Path, len(data), c.Size)
	}
	return strings.TrimSpace(string(data))
}

// patience is how long anything may take. On a slow machine, ALBERT_TEST_SLOWDOWN multiplies it.
func patience() time.Duration {
	factor, _ := strconv.Atoi(os.Getenv("ALBERT_TEST_SLOWDOWN")) // zero if it is not set
	return time.Duration(max(factor, 1)) * 2 * time.Minute
}

// Eventually waits until done reports true, and fails the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience()); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// Running counts the host's processes that have marker as an argument.
func Running(marker string) (count int) {
	names, _ := filepath.Glob("/proc/[0-9]*/cmdline") // the pattern is well formed
	for _, name := range names {
		if line, _ := os.ReadFile(name); slices.Contains(strings.Split(string(line), "\x00"), marker) {
			count++
		}
	}
	return count
}
