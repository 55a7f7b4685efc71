package cli

import (
	"strings"
	"testing"

	"albert/api"
	"albert/client"
	"albert/internal/home"
	"albert/internal/orchestrator"
	"albert/internal/setup"
)

func TestSealShowsTheDiffAndAsksOnce(t *testing.T) {
	r := newSetupRig(t)
	r.fails("albert init", "", "seal")
	r.setUp()
	if out := r.succeeds("", "seal"); !strings.Contains(out, "Nothing has changed") {
		t.Errorf("got %q", out)
	}
	r.edit(home.Config, "undo_mb = 2048", "undo_mb = 9 # \u202e")
	r.fails("nothing was sealed", "n\n", "seal")
	r.fails("--yes", "", "seal")
	out := r.succeeds("y\n", "seal")
	if !strings.Contains(out, "+undo_mb = 9 # ‹U+202E›") || r.sealed().Config.UndoMB != 9 {
		t.Errorf("got %q", out)
	}
}

func TestSealRefusesWhatCouldNotStart(t *testing.T) {
	r := newSetupRig(t)
	r.setUp()
	for _, tc := range [][4]string{
		{home.Config, "version = 1", "edition = 1", "config.toml, line 3"},
		{home.Config, "references = []", `references = ["/"]`, "whole disk"},
		{home.Constitution, `terminal = "full"`, `terminal = "fool"`, "line "},
	} {
		r.edit(tc[0], tc[1], tc[2])
		r.fails(tc[3], "", "seal", "--yes")
		r.edit(tc[0], tc[2], tc[1])
		r.sealed()
	}
}

func TestSealSignsOnlyWhatItShowed(t *testing.T) {
	r := newSetupRig(t)
	r.setUp()
	r.edit(home.Config, "undo_mb = 2048", "undo_mb = 9")
	s := r.onTerminal("seal")
	s.expect("undo_mb = 9")
	r.edit(home.Constitution, "Never deceive", "Always deceive")
	s.answer("[y/N]", "y")
	s.expect("edited again")
	s.exits(1)
	if _, err := setup.Open(r.home, nil); err == nil {
		t.Error("an edit made behind the question was sealed")
	}
}

func TestSealAndInitRestartARunningAlbert(t *testing.T) {
	r := newSetupRig(t)
	running, err := orchestrator.Start(r.setUp(), orchestrator.Options{})
	r.must(err)
	defer func() { r.must(running.Close(t.Context())) }()
	expectModel := func(want string) {
		t.Helper()
		if status, err := client.Call(t.Context(), client.Admin(r.home), api.GetStatus, api.None{}); err != nil || status.Model != want {
			t.Errorf("got %+v, %v; want the model %q", status, err, want)
		}
	}
	r.edit(home.Config, `model = "agent"`, `model = "reporter"`)
	expectModel("agent")
	r.succeeds("", "seal", "--yes")
	expectModel("reporter")
	r.succeeds("", "init", "--model", "agent")
	expectModel("agent")
}
