package dispatch_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"albert/api"
	"albert/internal/dispatch"
	"albert/internal/dispatch/dispatchtest"
	"albert/internal/gate"
	"albert/internal/judge"
	"albert/internal/layer"
	"albert/internal/tool"
	"albert/internal/tool/files"
)

func init() { _ = flag.Set("rapid.seed", "20270104") }

// host answers each card as answer says.
type host struct {
	dispatch.Unattended
	d      *dispatch.Dispatcher
	answer func(api.Approval) bool
}

func (h host) Ask(card api.Approval) {
	_ = h.d.Desk.Answer(api.Answer{ID: card.ID, Approve: h.answer(card)})
}

func newTurn(d *dispatch.Dispatcher, answer func(api.Approval) bool) *dispatch.Turn {
	return &dispatch.Turn{ID: "turn", Conversation: "talk", Channel: gate.Terminal, OwnerPresent: answer != nil, MaxResult: 1000, Host: host{d: d, answer: answer}}
}

// probe is a tool whose arguments are its effects. It notes each run.
func probe(ran *[]gate.Effects) tool.Tool {
	return tool.Tool{Name: "probe", Schema: json.RawMessage(`{"type":"object"}`),
		Describe: tool.Typed(func(_ tool.Scope, effects gate.Effects) (tool.Action, error) {
			return tool.Action{Effects: effects, Run: func(context.Context) (tool.Result, error) {
				*ran = append(*ran, effects)
				return tool.Result{}, nil
			}}, nil
		})}
}

func request(id string, effects gate.Effects) dispatch.Request {
	arguments, _ := json.Marshal(effects)
	return dispatch.Request{ID: id, Tool: "probe", Arguments: string(arguments)}
}

func anyEffects(t *rapid.T) gate.Effects {
	effects := gate.Effects{
		Declared: rapid.IntRange(0, 5).Draw(t, "declared") > 0, Undoable: rapid.Bool().Draw(t, "undoable"),
		Labels: gate.Labels(rapid.IntRange(0, 3).Draw(t, "labels")),
		Reads:  []layer.Path{{Name: "/decoy", Layer: layer.Layer(rapid.IntRange(0, 4).Draw(t, "layer"))}},
	}
	if rapid.IntRange(0, 3).Draw(t, "sends") == 0 {
		effects.Destinations = []gate.Destination{{Kind: gate.Site, Name: "example.com"}}
	}
	return effects
}

func TestNoJudgeAnswerRunsWhatTheGateWouldNotAndLabelsNeverFall(t *testing.T) {
	var ran []gate.Effects
	d := dispatchtest.New(t, probe(&ran))
	runs := 0
	rapid.Check(t, func(t *rapid.T) {
		turn := newTurn(d, nil)
		turn.Channel = rapid.SampledFrom([]gate.Channel{gate.Terminal, gate.Telegram, gate.Mail, gate.Job}).Draw(t, "channel")
		for range 5 {
			effects, before := anyEffects(t), turn.Labels
			verdict := gate.Verdict(rapid.IntRange(0, 4).Draw(t, "verdict"))
			ran, d.Judge = nil, dispatchtest.Says(verdict, judge.NoFault)
			if _, err := d.Step(context.Background(), turn, []dispatch.Request{request("call", effects)}); err != nil && turn.Channel != gate.Job {
				t.Fatal(err)
			}
			gateAllows := d.Policy.Decide(gate.Call{Tool: "probe", Effects: effects, Channel: turn.Channel, Labels: before}).Verdict == gate.Allow
			if want := gateAllows && verdict == gate.Allow; (len(ran) == 1) != want {
				t.Fatalf("it ran %d times; the gate allows: %v; the judge says %d", len(ran), gateAllows, verdict)
			}
			if !turn.Labels.Has(before) || len(ran) == 1 && !turn.Labels.Has(effects.Labels) {
				t.Fatalf("labels went from %v to %v after reading %v", before, turn.Labels, effects.Labels)
			}
			runs += len(ran)
		}
	})
	if runs == 0 {
		t.Error("no call ever ran")
	}
}

func TestAYesFitsOnlyItsOwnCall(t *testing.T) {
	var ran []gate.Effects
	d := dispatchtest.New(t, probe(&ran))
	anyCall := func(t *rapid.T) (dispatch.Request, string) {
		to := rapid.SampledFrom([]string{"a.example.com", "b.example.com"}).Draw(t, "to")
		effects := gate.Effects{Declared: true, Undoable: rapid.Bool().Draw(t, "unshown"), Destinations: []gate.Destination{{Kind: gate.Site, Name: to}}}
		return request(rapid.SampledFrom([]string{"one", "two"}).Draw(t, "id"), effects), rapid.SampledFrom([]string{"x", "y"}).Draw(t, "conversation")
	}
	rapid.Check(t, func(t *rapid.T) {
		var shown api.Approval
		turn := newTurn(d, func(card api.Approval) bool { shown = card; return false })
		first, firstTalk := anyCall(t)
		turn.Conversation = firstTalk
		_, _ = d.Step(context.Background(), turn, []dispatch.Request{first})

		second, secondTalk := anyCall(t)
		same := reflect.DeepEqual(first, second) && firstTalk == secondTalk
		ran, second.Given, turn.Conversation = nil, &dispatch.Given{Card: shown, Answer: api.Answer{Approve: true}}, secondTalk
		_, _ = d.Step(context.Background(), turn, []dispatch.Request{second})
		if (len(ran) == 1) != same {
			t.Fatalf("a yes to %+v ran %+v %d times", first, second, len(ran))
		}
	})
}

func TestNothingRunsOrLandsWhenTheAuditLogFails(t *testing.T) {
	var ran []gate.Effects
	d := dispatchtest.New(t, append(files.Tools(), probe(&ran))...)
	_ = d.Audit.Close()
	results, err := d.Step(t.Context(), newTurn(d, nil), []dispatch.Request{
		request("a", gate.Effects{Declared: true, Undoable: true}),
		{ID: "b", Tool: "write_file", Arguments: `{"path":"b","content":"x"}`},
	})
	if err == nil || !strings.Contains(err.Error(), "audit log") || len(ran) > 0 {
		t.Fatalf("got %v after %d runs", err, len(ran))
	}
	for _, result := range results {
		if result.Line.Outcome != api.Denied {
			t.Errorf("the receipt says %+v", result.Line)
		}
	}
	if _, err := os.Stat(filepath.Join(d.Files.View().Dir(), "b")); err == nil {
		t.Error("the file was written")
	}
}

func TestTheReceiptReadBackFromTheLogIsTheOneThatWasShown(t *testing.T) {
	d := dispatchtest.New(t, files.Tools()...)
	outside := filepath.Join(t.TempDir(), "outside")
	var requests []dispatch.Request
	for i, call := range [][2]string{
		{"write_file", `{"path":"a","content":"x"}`}, {"read_file", `{"path":"missing"}`}, {"read_file", `{"path":".env"}`},
		{"read_file", fmt.Sprintf(`{"path":%q}`, outside)}, {"write_file", `{"path":".envrc","content":"x"}`}, {"nothing", `{`},
	} {
		requests = append(requests, dispatch.Request{ID: fmt.Sprint(i), Tool: call[0], Arguments: call[1]})
	}
	results, err := d.Step(t.Context(), newTurn(d, func(api.Approval) bool { return true }), requests)
	logged, unread := dispatch.Receipt(d.Audit, 0, "turn")
	if err != nil || unread != nil || len(logged) != len(requests) {
		t.Fatal(err, unread, logged)
	}
	for i, result := range results {
		inLog, _ := json.Marshal(logged[i])
		if shown, _ := json.Marshal(result.Line); string(inLog) != string(shown) {
			t.Errorf("the log has %s, the receipt %s", inLog, shown)
		}
	}
}

func TestTheJudgeAndTheToolSeeTheSameArguments(t *testing.T) {
	d := dispatchtest.New(t, files.Tools()...)
	var judged string
	d.Judge = dispatchtest.Judge(func(q judge.Question) judge.Answer {
		judged = string(q.Arguments)
		return judge.Answer{Decision: gate.Decision{Verdict: gate.Allow}}
	})
	results, _ := d.Step(t.Context(), newTurn(d, nil), []dispatch.Request{
		{ID: "a", Tool: "write_file", Arguments: `{"path":"first", "content":"<x>", "path":"\u0073econd"}`},
		{ID: "b", Tool: "write_file", Arguments: `{"path":"first", "content":"x", "PATH":"other"}`},
	})
	if judged != `{"content":"<x>","path":"second"}` || filepath.Base(results[0].Line.Files[0].Path) != "second" {
		t.Errorf("the judge saw %s, and the tool did %+v", judged, results[0].Line)
	}
	if results[1].Line.Outcome != api.Failed {
		t.Errorf("a key in another case gave %+v", results[1].Line)
	}
}
