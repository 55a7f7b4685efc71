package gate_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"albert/internal/constitution"
	"albert/internal/gate"
	"albert/internal/layer"
)

// sample is a call as testdata/cases.toml writes it.
type sample struct {
	Want, Tool, Channel                string
	Reads, Writes, Deletes             []string
	To, Granted, Answered, Credentials []string
	Is                                 []string
}

func (s sample) call() gate.Call {
	is := func(word string) bool { return slices.Contains(s.Is, word) }
	call := gate.Call{
		Tool: s.Tool, Channel: gate.Terminal, Granted: destinations(s.Granted), Answered: destinations(s.Answered),
		Effects: gate.Effects{
			Declared: !is("undeclared"), ReadsOwnerData: is("owner-data"), Undoable: is("undoable"),
			Irreversible: is("irreversible"), Memo: is("memo"),
			Reads: paths(s.Reads), Writes: paths(s.Writes), Deletes: paths(s.Deletes),
			Destinations: destinations(s.To), Credentials: s.Credentials,
		},
	}
	if s.Channel != "" {
		call.Channel = gate.Channel(s.Channel)
	}
	if is("private") {
		call.Labels |= gate.Private
	}
	if is("untrusted") {
		call.Labels |= gate.Untrusted
	}
	return call
}

func paths(names []string) (list []layer.Path) {
	layers := map[string]layer.Layer{"work": layer.Workspace, "ref": layer.Reference, "usr": layer.System, "hidden": layer.Hidden}
	for _, name := range names {
		in, found := layers[strings.Split(name, "/")[1]]
		if !found {
			in = layer.Undeclared
		}
		list = append(list, layer.Path{Name: name, Layer: in})
	}
	return list
}

func destinations(names []string) (list []gate.Destination) {
	for _, name := range names {
		kind := gate.Site
		if strings.Contains(name, "@") {
			kind = gate.Recipient
		}
		list = append(list, gate.Destination{Kind: kind, Name: name})
	}
	return list
}

func policyOf(t testing.TB, rules string) *gate.Policy {
	t.Helper()
	c, err := constitution.Parse([]byte("```toml\n"+rules+"\n```"), "/home/ada")
	if err != nil {
		t.Fatal(err)
	}
	return c.Policy
}

func TestCases(t *testing.T) {
	data, err := os.ReadFile("testdata/cases.toml")
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Group []struct {
			Name, Rules string
			Calls       []sample
		}
	}
	if err := toml.NewDecoder(strings.NewReader(string(data))).DisallowUnknownFields().Decode(&file); err != nil || len(file.Group) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, group := range file.Group {
		t.Run(group.Name, func(t *testing.T) {
			policy := policyOf(t, group.Rules)
			for _, s := range group.Calls {
				d := policy.Decide(s.call())
				if got := fmt.Sprintf("%s %d %s", d.Verdict, d.Tier, d.Rule); got != s.Want {
					t.Errorf("got %q for %+v", got, s)
				}
			}
		})
	}
}

func TestZeroValuesDeny(t *testing.T) {
	if d := new(gate.Policy).Decide(sample{}.call()); d.Verdict != gate.Deny {
		t.Errorf("an empty policy gave %+v", d)
	}
	if d := policyOf(t, "").Decide(gate.Call{}); d.Verdict != gate.Deny || d.Tier != 3 {
		t.Errorf("an empty call got %+v", d)
	}
}

func TestALapsedRuleIsNamed(t *testing.T) {
	policy := policyOf(t, `rule = [{ name = "bob", verdict = "allow", destination = "bob@example.com" }]`)
	d := policy.Decide(sample{To: []string{"bob@example.com"}, Is: []string{"untrusted"}}.call())
	if !strings.Contains(d.Remedy, `"bob" at line 2`) || !strings.Contains(d.Remedy, "even_if_untrusted") {
		t.Errorf("remedy: %s", d.Remedy)
	}
}

func TestGuarded(t *testing.T) {
	policy := policyOf(t, `rule = [
		{ verdict = "deny", path = ["~/taxes", "*.pem"] },
		{ verdict = "ask", path = "/work/hr/**", tool = "read_file" },
		{ verdict = "deny", path = "~/taxes/**", access = "read" },
		{ verdict = "deny", path = "/work/frozen", access = "write" },
		{ verdict = "deny", path = "/work/docs", tool = ["write_file", "edit_file"] },
		{ verdict = "deny", path = "/work/plans", destination = "example.com" },
		{ verdict = "allow", path = "~/books" },
	]`)
	want := []string{"/**/*.pem", "/**/*.pem/**", "/home/ada/taxes", "/home/ada/taxes/**", "/work/hr", "/work/hr/**"}
	if got := policy.Guarded(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// BenchmarkDecide has a thousand rules of five kinds, none of which ends the search early.
func BenchmarkDecide(b *testing.B) {
	var rules strings.Builder
	kinds := []string{
		`path = "~/projects/client%d/**"`, `path = "*.ext%d"`, `destination = "host%d.example.com"`,
		`tool = "server%d__*"`, "tool = \"send_email\"\nchannel = \"web\"\ntier = 3\ndestination = \"user%d@example.com\"",
	}
	for i := range 1000 {
		fmt.Fprintf(&rules, "[[rule]]\nverdict = %q\n"+kinds[i%5]+"\n", gate.Verdict(i%3), i)
	}
	policy := policyOf(b, rules.String())
	for name, s := range map[string]sample{
		"read":  {Tool: "read_file", Reads: []string{"/work/albert/internal/gate/policy.go"}},
		"shell": {Tool: "shell", Is: []string{"undoable"}},
		"send":  {Tool: "send_email", To: []string{"bob@example.com"}, Reads: []string{"/home/ada/projects/a.pdf"}},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for call := s.call(); b.Loop(); {
				policy.Decide(call)
			}
		})
	}
}
