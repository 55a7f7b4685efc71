// Package dispatchtest makes a real dispatcher with a scripted judge. Only tests import it.
package dispatchtest

import (
	"context"
	"path/filepath"
	"testing"

	"albert/internal/alert"
	"albert/internal/approval"
	"albert/internal/audit/audittest"
	"albert/internal/change"
	"albert/internal/dispatch"
	"albert/internal/gate"
	"albert/internal/judge"
	"albert/internal/layer"
	"albert/internal/quarantine"
	"albert/internal/store/storetest"
	"albert/internal/tool"
	"albert/internal/workspace"
)

// Judge answers each question by itself.
type Judge func(judge.Question) judge.Answer

// Decide implements dispatch.Judge.
func (j Judge) Decide(_ context.Context, _, _ string, questions []judge.Question) (answers []judge.Answer) {
	for _, question := range questions {
		answers = append(answers, j(question))
	}
	return answers
}

// Says is a judge with one verdict and one fault for everything.
func Says(verdict gate.Verdict, fault judge.Fault) Judge {
	return func(judge.Question) judge.Answer {
		return judge.Answer{Decision: gate.Decision{Verdict: verdict, Rule: "judge"}, Fault: fault, Evidence: &quarantine.Evidence{}}
	}
}

// New makes a dispatcher of those tools, with an empty workspace, no rules and
// a judge that approves everything.
func New(t testing.TB, tools ...tool.Tool) *dispatch.Dispatcher {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db, log := storetest.Open(t), audittest.Open(t)
	d := &dispatch.Dispatcher{
		Policy: &gate.Policy{Channels: gate.DefaultChannels()}, Judge: Says(gate.Allow, judge.NoFault),
		Desk: approval.NewDesk(), Audit: log, Alerts: alert.Board{DB: db, Audit: log},
		Scrub:      func(text string) string { return text },
		Quarantine: func(quarantine.Evidence) (string, error) { return "evidence", nil },
	}
	work, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	d.Files, err = workspace.Open(layer.Map{Workspaces: []string{work}})
	must(err)
	d.Journal, err = change.Open(t.TempDir(), 1<<20)
	must(err)
	t.Cleanup(func() { _, _ = d.Files.Close(), d.Journal.Close() })
	d.Grants, err = approval.OpenGrants(db, log, func(string) error { return nil })
	must(err)
	d.Tools, err = tool.NewRegistry(tools...)
	must(err)
	return d
}
