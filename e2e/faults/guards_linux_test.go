package faults

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/home"
)

func TestTheAuditLogIsSyncedBeforeAnOutwardCallStarts(t *testing.T) {
	t.Parallel()
	a := New(t)
	box, serve := addMailbox(t, a), trace(a, nil)
	a.Model.Script(mail("Synced"))
	turn := Call(a, api.StartTurn, api.TurnRequest{Text: "Send it.", Wait: true})
	a.NextCard("")

	// The verdict is cached by now, so the first connection is to the mail server.
	var steps []string
	serve.watch(func(e effect) bool {
		if e.name == "connect" || filepath.Dir(e.on) == filepath.Join(a.Home, home.Audit) {
			steps = append(steps, e.name)
		}
		return e.name == "connect"
	})
	_, _ = follow(a, turn)
	serve.kill()
	if !strings.HasSuffix(strings.Join(slices.Compact(steps), " "), "write sync connect") {
		t.Errorf("the log was not synced between its last entry and the connection: %v", steps)
	}
	a.Serve()
	WantOutcomes(t, finish(a, turn), "unknown")
	Want(t, "the mails sent", len(box.Outgoing()), 0)
}

func TestAnApprovalKeptOverARestartIsUsedOnce(t *testing.T) {
	t.Parallel()
	a := New(t)
	a.AddRules("[[rule]]\nname = 'ask first'\nverdict = 'ask'\ntool = 'shell'")
	box, orders := addMailbox(t, a), takeOrders(a)
	effects := func() int { return len(box.Outgoing()) + strings.Count(a.Read("log"), "ran") }
	for done, text := range []string{orders.add(Shell("echo ran >> log")), orders.add(mail("Once"))} {
		serve := a.Serve()
		turn := Call(a, api.StartTurn, api.TurnRequest{Text: text, Wait: true})
		yes := api.Answer{ID: a.NextCard("").ID, Approve: true}
		serve.Stop(syscall.SIGTERM)

		// The crash comes after the effect, and before the turn's end is stored.
		crashing := trace(a, nil)
		crashing.watch(func(effect) bool { return effects() > done })
		_, _ = follow(a, turn)
		crashing.kill()

		serve = a.Serve()
		_, err := try(a, api.AnswerApproval, yes)
		WantIn(t, fmt.Sprint(err), "is not waiting")
		Want(t, "the state", finish(a, turn).State, api.TurnFailed)
		Want(t, "the effects", effects(), done+1)
		serve.Stop(syscall.SIGTERM)
	}
}
