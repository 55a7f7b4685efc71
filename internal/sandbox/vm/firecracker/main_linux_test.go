package firecracker

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/sandbox/javascript"
	"albert/internal/sandbox/parser"
	"albert/internal/sandbox/sandboxtest"
	"albert/internal/sandbox/vm"
	"albert/internal/sandbox/vm/image"
)

func TestMain(m *testing.M) {
	parser.Main()
	sandboxtest.Main()
	playFirecracker()
	os.Exit(m.Run())
}

var (
	must   = hometest.Must
	limits = javascript.Limits{Time: time.Minute, MemoryMB: 256, OutputBytes: 32 << 10}
)

// rig is a monitor whose Firecracker and jailer are the stand-in, and whose KVM is a plain file.
type rig struct {
	*Monitor
	t   *testing.T
	dir string
}

func newRig(t *testing.T, jailed bool) rig {
	if jailed && os.Geteuid() != 0 {
		t.Skip("only root can use a jailer")
	}
	dir := filepath.Join(t.TempDir(), strings.Repeat("longer than a socket's address ", 4))
	must(t, os.Mkdir(dir, 0o700))
	self, err := os.Executable()
	must(t, err)
	for _, program := range []string{"firecracker", "jailer"} {
		must(t, os.WriteFile(filepath.Join(dir, program), fmt.Appendf(nil, "#!/bin/sh\nexec %q stand-in %q \"$@\"\n", self, dir), 0o700))
	}
	for _, file := range append(image.Image{Dir: dir}.Files(), filepath.Join(dir, "kvm")) {
		must(t, os.WriteFile(file, nil, 0o600))
	}
	return openRig(t, dir, jailed)
}

func openRig(t *testing.T, dir string, jailed bool) rig {
	hash, err := image.Sum(dir)
	must(t, err)
	m := New(Options{Program: filepath.Join(dir, "firecracker"), StateDir: filepath.Join(dir, "state"), Image: image.Image{Dir: dir, Hash: hash}})
	m.privileged, m.kvmDevice = jailed, filepath.Join(dir, "kvm")
	t.Cleanup(func() { must(t, m.Close()) })
	return rig{m, t, dir}
}

// bothWays runs a test with the jailer and without.
func bothWays(t *testing.T, test func(t *testing.T, r rig)) {
	t.Run("jailed", func(t *testing.T) { test(t, newRig(t, true)) })
	t.Run("plain", func(t *testing.T) { test(t, newRig(t, false)) })
}

func (r rig) misbehave(fault string) {
	must(r.t, os.WriteFile(filepath.Join(r.dir, "fault"), []byte(fault), 0o600))
}

// requests lists what the stand-in was sent, as "METHOD PATH BODY".
func (r rig) requests() []string {
	log, _ := os.ReadFile(filepath.Join(r.dir, "log")) // there is none before the first
	return strings.FieldsFunc(string(log), func(c rune) bool { return c == '\n' })
}

func (r rig) count(text string) int { return strings.Count(strings.Join(r.requests(), "\n"), text) }

func (r rig) start() vm.Machine {
	r.t.Helper()
	started, err := r.Start(r.t.Context(), 128)
	must(r.t, err)
	return started
}

func (r rig) nothingIsLeft() {
	r.t.Helper()
	if left, processes := runFolders(r.options.StateDir), sandboxtest.Running(r.dir); len(left)+processes > 0 {
		r.t.Errorf("%d processes and the folders %q are left", processes, left)
	}
}

func runFolders(stateDir string) []string {
	left, _ := filepath.Glob(filepath.Join(stateDir, "*", "run", "*"))
	return left
}

func expect(t *testing.T, stream io.Reader, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(stream, got); err != nil || string(got) != want {
		t.Fatalf("read %q, %v; want %q", got, err, want)
	}
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %.500v, want an error with %q", err, text)
		}
	}
}
