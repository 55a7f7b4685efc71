package seatbelt

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"albert/internal/change"
	"albert/internal/sandbox"
	"albert/internal/sandbox/sandboxtest"
	"albert/internal/workspace"
)

// fixture is an owner's home folder. On a Mac its back end is the real one.
type fixture struct {
	sandboxtest.Checks
	backend                         *backend
	home, work, docs, albert, calls string
	spec                            sandbox.Spec
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Checks: sandboxtest.Checks{T: t}}
	top, err := os.MkdirTemp("/var/tmp", "t") // short enough for a socket's path
	f.Must(err)
	top, err = filepath.EvalSymlinks(top)
	f.Must(err)
	f.home, f.calls = top+"/owner", top+"/calls"
	f.work, f.docs, f.albert = f.home+"/work", f.home+"/docs", f.home+"/albert"
	for _, dir := range []string{f.work, f.docs, f.albert, f.calls} {
		f.Must(os.MkdirAll(dir, 0o755))
	}
	t.Setenv("HOME", f.home)
	f.spec.Mounts = workspace.Mounts{Dir: f.work, Workspaces: []string{f.work}, References: []string{f.docs}, System: sandbox.SystemRoots()}
	f.backend = newBackend(f.albert, f.calls, testKernel())
	t.Cleanup(func() {
		f.Must(f.backend.Close())
		if left, _ := os.ReadDir(f.calls); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
		f.Must(os.RemoveAll(top))
	})
	return f
}

func (f *fixture) fails(err error, want string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("got %v, want an error that says %s", err, want)
	}
}

func (f *fixture) unavailable(err error, want string) {
	f.Helper()
	if f.fails(err, want); !errors.Is(err, sandbox.ErrUnavailable) {
		f.Errorf("%v is not ErrUnavailable", err)
	}
}

// write makes a file on the host. A relative name starts in the workspace.
func (f *fixture) write(name, content string) string {
	f.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(f.work, name)
	}
	f.Must(os.MkdirAll(filepath.Dir(name), 0o755))
	f.Must(os.WriteFile(name, []byte(content), 0o644))
	f.Must(os.Chtimes(name, time.Time{}, time.Unix(1e9, 0)))
	return name
}

func (f *fixture) hide(name string) {
	f.spec.Mounts.Masks = append(f.spec.Mounts.Masks, workspace.Mask{Path: f.write(name, "DECOY")})
}

func (f *fixture) checkMounts() error {
	return sandbox.CheckMounts(f.Context(), f.backend, f.spec.Mounts)
}

func (f *fixture) create() *box {
	f.Helper()
	b, err := f.backend.create(f.Context(), f.spec)
	f.Must(err)
	// Older Linux kernels stamp files with a coarse clock; APFS does not.
	for filled := time.Now(); !change.Now().After(filled); {
		time.Sleep(time.Millisecond)
	}
	return b
}

func script(text string, output io.Writer, arguments ...string) sandbox.Command {
	return sandbox.Command{Argv: append([]string{"/bin/bash", "-c", text, "bash"}, arguments...), Stdout: output, Stderr: output, Timeout: time.Minute}
}

// in runs a script, which must succeed, and returns what it printed.
func (f *fixture) in(b *box, text string, arguments ...string) string {
	f.Helper()
	var output strings.Builder
	exit, err := b.Execute(f.Context(), script("set -e; umask 022; "+text, &output, arguments...))
	if err != nil || exit.Code != 0 {
		f.Fatalf("%s\nstatus %d, error %v, output:\n%s", text, exit.Code, err, &output)
	}
	return strings.TrimSpace(output.String())
}

func (f *fixture) copyOut(b *box) string {
	f.Helper()
	set, err := b.CopyOut()
	f.Must(err)
	return f.spell(set.Changes)
}

func (f *fixture) spell(changes []change.Change) string {
	var lines []string
	for _, c := range changes {
		line := string(c.Op) + " " + strings.TrimPrefix(c.Path, f.work+"/") + " " + c.Target
		if c.Op == change.Write || c.Op == change.Mkdir {
			line += c.Mode.String() + " " + f.content(c)
		}
		if c.Emptied {
			line += " emptied"
		}
		if c.Propose {
			line += " proposed"
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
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
	return string(data)
}
