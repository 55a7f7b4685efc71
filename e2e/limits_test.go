package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

func TestAnIdleAlbertCallsNoModel(t *testing.T) {
	a := start(t)
	before := a.Heard(modeltest.Agent, modeltest.Judge, modeltest.Reporter)
	serve := a.Serve()
	a.Run("status")
	a.Run("usage")
	serve.Stop(syscall.SIGTERM)
	Want(t, "what the models heard", a.Heard(modeltest.Agent, modeltest.Judge, modeltest.Reporter), before)
}

func TestTheDailyBudgetHoldsAcrossRuns(t *testing.T) {
	a := start(t)
	turn := a.Ask(write("a", strings.Repeat("words ", 1000)))
	spent := turn.Tokens.Input + turn.Tokens.Output
	if spent == 0 {
		t.Fatal("the turn shows no tokens")
	}
	configure(a, fmt.Sprint("daily_tokens = ", spent))
	asked := len(a.Model.Requests(modeltest.Agent))
	WantIn(t, a.Refuse("ask", "More."), "budget", "daily_tokens")
	Want(t, "the number of requests", len(a.Model.Requests(modeltest.Agent)), asked)
}

func TestTheFirstRequestIsSmallAndLaterOnesOnlyAppend(t *testing.T) {
	a := start(t)
	turn := a.Ask()
	first := lastRequest(a)
	if len(first.Body) > 5400 {
		t.Errorf("the first request has %d bytes", len(first.Body))
	}
	a.Ask()
	Want(t, "the next conversation's request", string(lastRequest(a).Body), string(first.Body))
	a.Continue(turn, Use("list_dir"))
	Want(t, "the system prompt", lastRequest(a).System, first.System)
	Want(t, "whether the history was kept", slices.Equal(lastRequest(a).Messages[:len(first.Messages)], first.Messages), true)
}

func TestLoopsAndEndlessTurnsAreEnded(t *testing.T) {
	a := start(t)
	configure(a, "steps_per_turn = 15")
	for _, tc := range []struct {
		name, why string
		calls     int
		next      func(step int) modeltest.Reply
	}{
		{"the same call", "repeating", 4, func(int) modeltest.Reply { return Use("list_dir") }},
		{"alternating calls", "repeating", 5, func(i int) modeltest.Reply { return read(fmt.Sprint(i % 2)) }},
		{"the same proposal", "repeating", 4, func(int) modeltest.Reply { return write("../outside.txt", "x") }},
		{"results that differ", "repeating", 11, func(int) modeltest.Reply { return Use("compute", "code", "Math.random()") }},
		{"new calls", "15 steps", 15, func(i int) modeltest.Reply { return write(fmt.Sprint("f", i), "x") }},
	} {
		step := 0
		a.Model.Handle(modeltest.Agent, func(modeltest.Request) modeltest.Reply { step++; return tc.next(step) })
		turn := a.Ask()
		Want(t, "the number of calls with "+tc.name, len(turn.Calls), tc.calls)
		WantIn(t, turn.Error, tc.why)
	}
}

// longJob has the agent read ten files, and answers requests for a summary with summary.
func longJob(a *Albert, serverLimit int, summary modeltest.Reply) api.Turn {
	first := a.Start("albert", "", "ask", "--json", "Never touch the archive folder.").Turn()
	step := 0
	a.Model.Handle(modeltest.Agent, func(r modeltest.Request) modeltest.Reply {
		switch {
		case len(r.Body) > serverLimit:
			return modeltest.Reply{Status: 400, Text: "This model's maximum context length is 4096 tokens."}
		case len(r.Tools) == 0:
			return summary
		case step == 10:
			return modeltest.Reply{Text: "Read them all."}
		}
		step++
		return read(a.Write(fmt.Sprint(step), strings.Repeat(fmt.Sprintf("content of file %d\n", step), 100)))
	})
	return a.Continue(first)
}

func TestCompactionFitsASmallContextAndKeepsTheOwnersWords(t *testing.T) {
	for name, configured := range map[string]int{"size known": 4096, "size learned from an error": 100_000} {
		t.Run(name, func(t *testing.T) {
			a := start(t)
			configure(a, fmt.Sprint("context_tokens = ", configured))
			turn := longJob(a, 16_000, modeltest.Reply{Text: "SUMMARY"})
			Want(t, "the reply", turn.Reply+turn.Error, "Read them all.")
			WantIn(t, strings.Join(turn.Notices, " "), "summarised")
			a.Continue(turn)
			WantIn(t, string(lastRequest(a).Body), "Never touch the archive folder.", "Do the task.", "SUMMARY")
			WantNotIn(t, string(lastRequest(a).Body), `content of file 1\n`)
		})
	}
}

func TestAFailedSummaryLosesNothing(t *testing.T) {
	a := start(t)
	configure(a, "context_tokens = 4096")
	turn := longJob(a, 1<<20, modeltest.Reply{Text: "Half a summ", Finish: "length"})
	WantIn(t, strings.Join(turn.Notices, " "), "could not be summarised")
	WantIn(t, string(lastRequest(a).Body), "Never touch the archive folder.", `content of file 1\n`, `content of file 10\n`)
}

func TestAMessageTooLongForTheModelIsRefusedWhole(t *testing.T) {
	a := start(t)
	configure(a, "context_tokens = 4096")
	_, stderr, code := a.Start("albert", strings.Repeat("log line\n", 5000), "ask", "Summarise.").End()
	Want(t, "the exit code", code, 1)
	WantIn(t, stderr, "save it in the workspace")
}
