// Package workspacetest lays out decoy folders for tests.
package workspacetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"albert/internal/layer"
	"albert/internal/workspace"
)

// Disk is a temporary folder that holds one folder of each layer: work,
// reference, toolchain, vault (hidden) and outside (undeclared). Whatever is
// named taxes is guarded. Its methods take names relative to it.
type Disk struct {
	Layers layer.Map
	t      testing.TB
	root   string
}

// New makes the folders, and points HOME at their parent.
func New(t testing.TB) *Disk {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	d := &Disk{t: t, root: root}
	d.Must(err)
	t.Setenv("HOME", root)
	for _, name := range []string{"work", "reference", "toolchain", "vault", "outside"} {
		d.Must(os.Mkdir(d.Path(name), 0o755))
	}
	d.Layers = layer.Map{
		Workspaces: []string{d.Path("work")}, References: []string{d.Path("reference")},
		System: []string{d.Path("toolchain")}, Hidden: append(layer.HiddenPaths(root), d.Path("vault")),
		Guarded: []string{"/**/taxes/**"},
	}
	d.Layers.Hidden = d.Layers.Hidden[len(layer.HiddenPaths("")):] // decoys only
	return d
}

// Must fails the test on an error.
func (d *Disk) Must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// Open opens the layers until the test ends.
func (d *Disk) Open() *workspace.Tree {
	d.t.Helper()
	tree, err := workspace.Open(d.Layers)
	d.Must(err)
	d.t.Cleanup(func() { d.Must(tree.Close()) })
	return tree
}

// Path makes a name absolute.
func (d *Disk) Path(name string) string { return filepath.Join(d.root, name) }

// Name is the opposite of Path.
func (d *Disk) Name(path string) string { return strings.TrimPrefix(path, d.root+"/") }

// Write makes a file and its parents.
func (d *Disk) Write(name, content string) {
	d.t.Helper()
	d.Must(os.MkdirAll(filepath.Dir(d.Path(name)), 0o755))
	d.Must(os.WriteFile(d.Path(name), []byte(content), 0o644))
}

// Link makes a symbolic link.
func (d *Disk) Link(name, target string) {
	d.t.Helper()
	d.Must(os.Symlink(target, d.Path(name)))
}

// Fill spreads source-like files of about 1 kB over folders of fifty.
func (d *Disk) Fill(dir string, files int) {
	d.t.Helper()
	body := strings.Repeat("func handle(request *Request) error { return nil }\n", 20)
	for i := range files {
		d.Write(fmt.Sprintf("%s/area%d/part%d/file%d.go", dir, i/2500, i/50, i), fmt.Sprintf("%s// marker %d\n", body, i))
	}
}

// Git runs the real git in a folder and returns its output.
func (d *Disk) Git(dir string, arguments ...string) string {
	d.t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=Owner", "-c", "user.email=owner@example.com"}, arguments...)...)
	command.Dir, command.Env = d.Path(dir), []string{"HOME=" + d.root, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	output, err := command.CombinedOutput()
	if err != nil {
		d.t.Fatalf("git %q: %v\n%s", arguments, err, output)
	}
	return string(output)
}
