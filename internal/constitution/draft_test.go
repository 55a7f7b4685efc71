package constitution

import (
	"testing"

	"albert/internal/gate"
)

func TestADraftedRuleAllowsExactlyItsDestination(t *testing.T) {
	parsed, err := Parse(append(Default(), DraftRule("send_email", []string{"ada@example.com"})...), "/home/owner")
	if err != nil {
		t.Fatal(err)
	}
	for to, want := range map[string]gate.Verdict{"ada@example.com": gate.Allow, "eve@example.com": gate.Ask} {
		effects := gate.Effects{Declared: true, Irreversible: true, Destinations: []gate.Destination{{Kind: gate.Recipient, Name: to}}}
		if got := parsed.Policy.Decide(gate.Call{Tool: "send_email", Effects: effects, Channel: gate.Terminal}); got.Verdict != want {
			t.Errorf("a mail to %s: %+v", to, got)
		}
	}
	for _, wide := range []string{"*@example.com", "*.example.com", "a\n```@example.com", ""} {
		if draft := DraftRule("send_email", []string{wide}); draft != "" {
			t.Errorf("%q gave %s", wide, draft)
		}
	}
}
