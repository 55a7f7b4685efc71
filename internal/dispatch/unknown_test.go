package dispatch_test

import (
	"context"
	"encoding/json"
	"testing"

	"albert/api"
	"albert/internal/dispatch"
	"albert/internal/dispatch/dispatchtest"
	"albert/internal/gate"
	"albert/internal/tool"
)

func TestARuleDoesNotRepeatACallWhoseOutcomeIsUnknown(t *testing.T) {
	runs := 0
	d := dispatchtest.New(t, tool.Tool{Name: "pay", Schema: json.RawMessage(`{"type":"object"}`),
		Describe: func(tool.Scope, json.RawMessage) (tool.Action, error) {
			return tool.Action{Effects: gate.Effects{Declared: true, Irreversible: true}, Run: func(context.Context) (tool.Result, error) {
				runs++
				return tool.Result{}, tool.ErrUnknown
			}}, nil
		}})
	d.Policy.Rules = []gate.Rule{{Name: "standing", Verdict: gate.Allow, Tools: []string{"pay"}}}
	pay := func(turn *dispatch.Turn, arguments string, want api.Outcome, wantRuns int) {
		t.Helper()
		results, err := d.Step(t.Context(), turn, []dispatch.Request{{ID: "call", Tool: "pay", Arguments: arguments}})
		if err != nil || results[0].Line.Outcome != want || runs != wantRuns {
			t.Errorf("%s gave %+v, %v, after %d runs", arguments, results[0].Line, err, runs)
		}
	}
	turn := newTurn(d, nil)
	pay(turn, `{"to":"ada","sum":5}`, api.Unknown, 1)
	pay(turn, `{"sum": 5, "to": "ada"}`, api.Failed, 1)
	pay(turn, `{"to":"bob","sum":5}`, api.Unknown, 2)
	pay(newTurn(d, nil), `{"to":"ada","sum":5}`, api.Unknown, 3)

	d.Policy.Rules, turn = nil, newTurn(d, func(api.Approval) bool { return true })
	pay(turn, `{}`, api.Unknown, 4)
	pay(turn, `{}`, api.Unknown, 5) // the owner may say yes again
}
