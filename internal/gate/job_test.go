package gate_test

import (
	"strings"
	"testing"

	"albert/internal/gate"
)

// generous allows all that a constitution can.
const generous = `
[[site]]
host = "other.test"
may_receive_data = true

[[rule]]
verdict = "allow"
tool = "shell"
even_if_untrusted = true

[[rule]]
verdict = "allow"
credential = "other"
even_if_untrusted = true

[[rule]]
name = "never"
verdict = "deny"
destination = "closed.test"
`

func TestAJobMayUseExactlyItsPermit(t *testing.T) {
	policy := policyOf(t, generous)
	listed := gate.Permit{
		Destinations: destinations([]string{"example.com", "closed.test", "ada@example.com"}), Accounts: []string{"home"}, Credentials: []string{"token"},
	}
	sends := listed
	sends.Send = true
	fetch := func(name string) gate.Effects {
		return gate.Effects{Fetch: true, Destinations: destinations([]string{name})}
	}
	send := func(name string, credentials ...string) gate.Effects {
		return gate.Effects{Irreversible: true, Destinations: destinations([]string{name}), Credentials: credentials}
	}
	// server is a call of an MCP server's tool that the owner declared undoable.
	server := gate.Effects{Undoable: true, Destinations: destinations([]string{"example.com"})}
	for name, tc := range map[string]struct {
		permit  gate.Permit
		effects gate.Effects
		want    string
	}{
		"listed site":        {listed, fetch("example.com"), "allow tier-2"},
		"its usual port":     {listed, fetch("example.com:443"), "allow tier-2"},
		"another port":       {listed, fetch("example.com:8443"), "deny job-permit"},
		"a subdomain":        {listed, fetch("www.example.com"), "deny job-permit"},
		"a trusted site":     {listed, fetch("other.test"), "deny job-permit"},
		"a deny rule":        {listed, fetch("closed.test"), "deny never"},
		"a form":             {listed, send("example.com"), "deny job-permit"},
		"a form, with send":  {sends, send("example.com"), "allow granted"},
		"a tool":             {listed, server, "deny job-permit"},
		"a tool, with send":  {sends, server, "allow granted"},
		"listed credential":  {sends, send("example.com", "token"), "allow granted"},
		"another credential": {sends, send("example.com", "other"), "deny job-permit"},
		"listed recipient":   {listed, send("ada@example.com"), "allow granted"},
		"another recipient":  {sends, send("bob@example.com"), "deny job-permit"},
		"listed account":     {listed, gate.Effects{ReadsOwnerData: true, Accounts: []string{"home"}}, "allow tier-1"},
		"another account":    {listed, gate.Effects{ReadsOwnerData: true, Accounts: []string{"home", "work"}}, "deny job-permit"},
		"a job's own job":    {sends, gate.Effects{Schedules: true}, "deny new-job"},
	} {
		tc.effects.Declared = true
		got := policy.Decide(gate.Call{Tool: "shell", Channel: gate.Job, Labels: gate.Private | gate.Untrusted, Permit: tc.permit, Effects: tc.effects})
		if got.Verdict.String()+" "+got.Rule != tc.want || got.Unasked != (got.Verdict == gate.Deny && got.Rule != "never") {
			t.Errorf("%s: got %+v, want %s", name, got, tc.want)
		}
		if strings.Contains(got.Remedy, "albert jobs edit") != (got.Rule == "job-permit") {
			t.Errorf("%s: the remedy is %q", name, got.Remedy)
		}
	}
	outside := gate.Call{Tool: "browser", Channel: gate.Terminal, Permit: sends, Effects: send("example.com", "token")}
	if outside.Effects.Declared = true; policy.Decide(outside).Verdict != gate.Ask {
		t.Error("a permit counted outside a job")
	}
}

func TestNoRuleSkipsTheCardOfANewJob(t *testing.T) {
	got := policyOf(t, generous).Decide(gate.Call{Tool: "shell", Channel: gate.Terminal, Effects: gate.Effects{Declared: true, Schedules: true}})
	if got.Verdict != gate.Ask || got.Rule != "new-job" || got.Tier != 3 {
		t.Errorf("got %+v", got)
	}
}
