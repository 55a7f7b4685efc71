package setup_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"albert/internal/config"
	"albert/internal/home"
	"albert/internal/home/hometest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/backends"
	"albert/internal/setup"
)

// plant puts a program in dir/bin that tells when it has run.
func plant(t *testing.T, dir, name string) (program string, ran func() bool) {
	program = filepath.Join(dir, "bin", name)
	must(t, errors.Join(os.Mkdir(filepath.Dir(program), 0o755), os.WriteFile(program, []byte("#!/bin/sh\n>\"$0.ran\""), 0o755)))
	return program, func() bool { return !home.Absent(program + ".ran") }
}

func TestARelativeEntryOfPathNamesNoIsolatingProgram(t *testing.T) {
	work := t.TempDir()
	_, ran := plant(t, work, "runsc")
	t.Chdir(work)
	t.Setenv("PATH", "bin")
	c := config.Config{Workspaces: []string{work}}.WithBackend(backends.Choice{}.Switched("gvisor"))
	if err := setup.ProbeBackend(t.Context(), t.TempDir(), c); !errors.Is(err, sandbox.ErrUnavailable) || ran() {
		t.Errorf("got %v; the workspace's program ran: %v", err, ran())
	}
}

func TestNoGrantOpensTheFolderOfAnIsolatingProgram(t *testing.T) {
	tools, links := t.TempDir(), t.TempDir()
	program, _ := plant(t, tools, "firecracker")
	must(t, os.Symlink(filepath.Dir(program), links+"/current"))
	s := setup.Sealed{Dir: t.TempDir()}
	s.Config.Isolation.Program = links + "/current/firecracker"
	for _, folder := range []string{tools, links} {
		hometest.WantError(t, s.CheckGrant(folder), "could replace it")
	}
	must(t, s.CheckGrant(t.TempDir()))
}

func TestEveryListedBackEndOpens(t *testing.T) {
	for _, kind := range backends.Native() {
		choice := backends.Choice{Name: kind.Name, Options: backends.Options{Program: "/missing/program", ImageHash: "0"}}
		backend := setup.NewBackend(t.TempDir(), config.Config{}.WithBackend(choice))
		if backend.Name() != kind.Name || reflect.TypeOf(backend) == reflect.TypeOf(sandbox.Refusing("", io.EOF)) {
			t.Errorf("%s opened as %s, a %T", kind.Name, backend.Name(), backend)
		}
		must(t, backend.Close())
	}
}
