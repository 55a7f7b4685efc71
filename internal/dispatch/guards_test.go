package dispatch_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/api"
	"albert/internal/change"
	"albert/internal/dispatch"
	"albert/internal/dispatch/dispatchtest"
	"albert/internal/gate"
	"albert/internal/judge"
	"albert/internal/tool"
)

// bench is a dispatcher with one tool, which does what the test says, and one
// file of the owner's.
type bench struct {
	*dispatch.Dispatcher
	action tool.Action
	file   string
	cards  []api.Approval
}

func newBench(t *testing.T, content string) *bench {
	b := &bench{action: tool.Action{Effects: gate.Effects{Declared: true, Undoable: true}, Contained: true}}
	b.Dispatcher = dispatchtest.New(t, tool.Tool{Name: "probe", Schema: json.RawMessage(`{}`),
		Describe: func(tool.Scope, json.RawMessage) (tool.Action, error) { return b.action, nil }})
	b.Scrub = strings.NewReplacer("DECOY-KEY", "[secret]").Replace
	b.file = filepath.Join(b.Files.View().Dir(), "owned")
	if err := os.WriteFile(b.file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *bench) changes(changes ...change.Change) {
	b.action.Run = func(context.Context) (tool.Result, error) {
		return tool.Result{Changes: change.Set{Changes: changes, Since: change.Now()}}, nil
	}
}

func (b *bench) writing(name string, content string) change.Change {
	return change.Change{Op: change.Write, Path: filepath.Join(filepath.Dir(b.file), name), Size: int64(len(content)),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }}
}

// step makes one call, and says yes to that many cards.
func (b *bench) step(ctx context.Context, yeses int, request dispatch.Request) (api.Call, error) {
	b.cards, request.ID, request.Tool = nil, "call", "probe"
	results, err := b.Step(ctx, newTurn(b.Dispatcher, func(card api.Approval) bool {
		b.cards = append(b.cards, card)
		return len(b.cards) <= yeses
	}), []dispatch.Request{request})
	if len(results) == 0 {
		return api.Call{}, err
	}
	return results[0].Line, err
}

func TestAChangeTooLargeToUndoAsksEvenAfterAYesToTheCall(t *testing.T) {
	b := newBench(t, strings.Repeat("x", 2<<20))
	b.action.Effects.Irreversible = true
	b.changes(b.writing("owned", "lost"))
	if line, _ := b.step(t.Context(), 1, dispatch.Request{}); len(b.cards) != 2 || line.Outcome != api.Denied {
		t.Errorf("after %d cards: %+v", len(b.cards), line)
	}
}

func TestNoStandingRuleGivesUpUndo(t *testing.T) {
	b := newBench(t, strings.Repeat("x", 2<<20))
	b.Policy.Rules = []gate.Rule{{Name: "standing", Verdict: gate.Allow, Tools: []string{"probe"}}}
	b.changes(b.writing("owned", "lost"))
	if line, _ := b.step(t.Context(), 0, dispatch.Request{}); len(b.cards) != 1 || line.Outcome != api.Denied {
		t.Errorf("after %d cards: %+v", len(b.cards), line)
	}
}

func TestAYesToTheJudgeDoesNotAnswerARuleOnTheChangeSet(t *testing.T) {
	b := newBench(t, "DECOY-KEY")
	b.Judge = dispatchtest.Says(gate.Ask, judge.NoFault)
	glob, err := gate.ParseGlob(b.file)
	if err != nil {
		t.Fatal(err)
	}
	b.Policy.Rules = []gate.Rule{{Name: "ask first", Verdict: gate.Ask, Paths: []gate.Glob{glob}}}
	b.changes(b.writing("owned", "new"))
	if line, _ := b.step(t.Context(), 1, dispatch.Request{}); len(b.cards) != 2 || line.Outcome != api.Denied {
		t.Fatalf("after %d cards: %+v", len(b.cards), line)
	}
	if diff := b.cards[1].Diff; !strings.Contains(diff, "-[secret]") {
		t.Errorf("the card's diff is %s", diff)
	}
}

func TestAYesToAChangeSetFitsNoOtherContent(t *testing.T) {
	b := newBench(t, "old")
	deletion := change.Change{Op: change.Delete, Path: b.file}
	b.changes(deletion, b.writing("binary", "\x00first"))
	_, _ = b.step(t.Context(), 0, dispatch.Request{})
	given := &dispatch.Given{Card: b.cards[0], Answer: api.Answer{Approve: true}}
	b.changes(deletion, b.writing("binary", "\x00other"))
	if line, _ := b.step(t.Context(), 0, dispatch.Request{Given: given}); line.Outcome != api.Denied {
		t.Errorf("got %+v", line)
	}
}

func TestACallThatWentOutIsNeverParkedOrCalledUndone(t *testing.T) {
	b := newBench(t, "old")
	b.action.Contained = false
	b.changes(change.Change{Op: change.Delete, Path: b.file})
	var atCrash []api.Call
	turn := newTurn(b.Dispatcher, nil)
	turn.OwnerPresent, turn.Host = true, closing{close: func() {
		atCrash, _ = dispatch.Receipt(b.Audit, 0, "turn")
		b.Desk.Close()
	}}
	results, err := b.Step(t.Context(), turn, []dispatch.Request{{ID: "call", Tool: "probe"}})
	if _, stopped := errors.AsType[*dispatch.Stop](err); !stopped || len(results) != 1 {
		t.Fatalf("got %+v, %v", results, err)
	}
	for _, line := range []api.Call{results[0].Line, atCrash[0]} {
		if !strings.Contains(fmt.Sprint(line.Notes), "call itself ran") {
			t.Errorf("the receipt says %+v", line)
		}
	}
}

type closing struct {
	dispatch.Unattended
	close func()
}

func (c closing) Ask(api.Approval) { c.close() }

func TestAnOutwardCallThatBreaksOffIsUnknown(t *testing.T) {
	b := newBench(t, "")
	b.action.Contained = false
	b.action.Run = func(context.Context) (tool.Result, error) {
		return tool.Result{}, fmt.Errorf("no reply to DECOY-KEY: %w", tool.ErrUnknown)
	}
	if line, _ := b.step(t.Context(), 0, dispatch.Request{}); line.Outcome != api.Unknown || strings.Contains(line.Reason, "DECOY") {
		t.Errorf("got %+v", line)
	}
	ctx, stop := context.WithCancel(t.Context())
	b.action.Run = func(context.Context) (tool.Result, error) { stop(); return tool.Result{}, ctx.Err() }
	if line, _ := b.step(ctx, 0, dispatch.Request{}); line.Outcome != api.Unknown {
		t.Errorf("when stopped, got %+v", line)
	}
}

func TestAnEscapedSecretIsScrubbedFromTheArguments(t *testing.T) {
	b := newBench(t, "")
	b.changes()
	if line, _ := b.step(t.Context(), 0, dispatch.Request{Arguments: `{"a":"\u0044ECOY-KEY"}`}); string(line.Arguments) != `{"a":"[secret]"}` {
		t.Errorf("the arguments are %s", line.Arguments)
	}
}

func TestACallIsDecidedUnderTheLabelsOfThoseBeforeItInItsStep(t *testing.T) {
	var ran []gate.Effects
	d := dispatchtest.New(t, probe(&ran))
	d.Policy.Rules = []gate.Rule{{Name: "standing", Verdict: gate.Allow, Tools: []string{"probe"}}}
	outward := gate.Effects{Declared: true, Irreversible: true}
	results, _ := d.Step(t.Context(), newTurn(d, nil), []dispatch.Request{
		request("a", outward), request("b", gate.Effects{Declared: true, Labels: gate.Untrusted}), request("c", outward),
	})
	if results[0].Line.Outcome != api.Done || results[2].Line.Outcome != api.Denied {
		t.Errorf("got %+v", results)
	}
}
