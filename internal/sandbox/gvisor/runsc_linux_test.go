package gvisor

import (
	"errors"
	"os"
	"strings"
	"testing"

	"albert/internal/sandbox"
)

func standIn(t *testing.T, dir, script string) string {
	must(t, os.WriteFile(dir+"/runsc", []byte("#!/bin/sh\n"+script), 0o755))
	return dir + "/runsc"
}

func TestReleases(t *testing.T) {
	for script, want := range map[string]string{
		"echo runsc version 0.0~20240729.0":     "",
		"echo runsc version release-20260105.0": "",
		"echo runsc version 0.0~20221219.0":     "release 20221219, which is too old",
		"echo runsc version release-20240722.0": "too old",
		"echo runsc version VERSION_MISSING":    "names no release",
		"echo runc version 20250101":            "names no release",
		"exit 3":                                "for its version",
	} {
		_, err := (&runsc{name: standIn(t, t.TempDir(), script)}).find()
		if want == "" {
			must(t, err)
			continue
		}
		wantUnavailable(t, err, want, "apt install runsc")
	}
}

func TestMissingRunscNamesTheFix(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, runsc := range []string{"", t.TempDir() + "/runsc"} {
		backend, spec := open(t, runsc)
		_, err := backend.Create(t.Context(), spec)
		wantUnavailable(t, err, "apt install runsc", "albert sandbox use gvisor")
	}
}

func TestReplacedRunscIsCheckedAgain(t *testing.T) {
	program := &runsc{name: standIn(t, t.TempDir(), "echo runsc version 20240729")}
	_, err := program.find()
	must(t, err)
	must(t, os.Rename(standIn(t, t.TempDir(), "echo runsc version 20221219"), program.name))
	_, err = program.find()
	wantUnavailable(t, err, "too old")
}

// This one needs a shell, which the guest's staging area does not have.
func TestRunscThatCannotStartRunsNothing(t *testing.T) {
	backend, _ := open(t, standIn(t, t.TempDir(), "echo runsc version 20240729"))
	wantUnavailable(t, sandbox.Probe(t.Context(), backend), "start runsc", "statically linked")
}

func wantUnavailable(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !errors.Is(err, sandbox.ErrUnavailable) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want ErrUnavailable and %q", err, phrase)
		}
	}
}
