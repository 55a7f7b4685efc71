package dispatch_test

import (
	"context"
	"errors"
	"testing"

	"albert/api"
	"albert/internal/dispatch"
	"albert/internal/gate"
	"albert/internal/tool"
)

func TestWhatWasLookedUpLabelsTheConversationAndIsScrubbed(t *testing.T) {
	b := newBench(t, "")
	b.action.Effects.Destinations = []gate.Destination{{Kind: gate.Recipient, Name: "ada"}}
	b.action.Learned = gate.Private
	b.action.Freeze = func(context.Context) (tool.Frozen, error) {
		return tool.Frozen{Details: []api.Detail{{Name: "file", Text: "key = DECOY-KEY"}}}, nil
	}
	var card api.Approval
	turn := newTurn(b.Dispatcher, func(shown api.Approval) bool { card = shown; return false })
	if _, err := b.Step(t.Context(), turn, []dispatch.Request{{ID: "call", Tool: "probe", Arguments: "{}"}}); err != nil {
		t.Fatal(err)
	}
	if !turn.Labels.Has(gate.Private) {
		t.Error("a refused call left the conversation unlabelled")
	}
	if got := card.Details[0].Text; got != "key = [secret]" {
		t.Errorf("the card shows %q", got)
	}
	if card.Always != "" {
		t.Errorf("a user name was drafted as a site:%s", card.Always)
	}
}

func TestACallWhoseRecheckFailsDoesNotRun(t *testing.T) {
	b := newBench(t, "")
	b.action.Recheck = func(context.Context) error { return errors.New("it changed") }
	b.action.Run = func(context.Context) (tool.Result, error) {
		t.Error("it ran")
		return tool.Result{}, nil
	}
	if line, err := b.step(t.Context(), 0, dispatch.Request{Arguments: "{}"}); err != nil || line.Outcome != api.Failed {
		t.Errorf("got %+v, %v", line, err)
	}
}
