package gate_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"albert/internal/gate"
	"albert/internal/layer"
)

type random struct{ *rand.Rand }

func pick[T any](r random, options ...T) T { return options[r.IntN(len(options))] }

// some takes each option one time in five.
func some[T any](r random, options ...T) []T {
	return slices.DeleteFunc(slices.Clone(options), func(T) bool { return r.IntN(5) > 0 })
}

var (
	files  = []string{"/work/a", "/work/b/c.pem", "/ref/a", "/etc/a"}
	places = []string{"a.test", "b.a.test:8080", "bob@a.test"}
)

func (r random) call() gate.Call {
	return sample{
		Tool: pick(r, "shell", "read_file"), Channel: pick(r, "terminal", "terminal", "telegram", "mail", "job"),
		Reads: some(r, files...), Writes: some(r, files...), Deletes: some(r, files[0]),
		To: some(r, places...), Granted: some(r, places...), Answered: some(r, places...), Credentials: some(r, "TOKEN"),
		Is: some(r, "undeclared", "owner-data", "undoable", "irreversible", "memo", "private", "untrusted"),
	}.call()
}

func (r random) address() gate.Address {
	address, _ := gate.ParseAddress(pick(r, "a.test", "*.a.test:8080", "*@a.test"))
	return address
}

func (r random) rule(verdict gate.Verdict) gate.Rule {
	glob, _ := gate.ParseGlob(pick(r, "/**", "/work", "/**/*.pem", "/etc/*", "/hidden/**"))
	return gate.Rule{
		Name: "generated", Verdict: verdict, Tools: some(r, "shell", "read_*"), Channels: some(r, gate.Terminal, gate.Job),
		Tiers: some[gate.Tier](r, 2, 3), Paths: some(r, glob, glob, glob), Access: pick(r, "", gate.Read, gate.Write),
		Destinations: some(r, r.address(), r.address()), Credentials: some(r, "TOKEN"), EvenIfUntrusted: pick(r, true, false),
	}
}

func (r random) policy() *gate.Policy {
	policy := &gate.Policy{Channels: gate.DefaultChannels(), AnswerContacts: pick(r, true, false)}
	policy.Sites = some(r, gate.TrustedSite{Address: r.address()}, gate.TrustedSite{Address: r.address(), MayReceiveData: true})
	for range r.IntN(5) {
		policy.Rules = append(policy.Rules, r.rule(pick(r, gate.Allow, gate.Allow, gate.Allow, gate.Ask, gate.Deny)))
	}
	return policy
}

// always checks a property on seeded policies and calls, which must between
// them reach every verdict.
func always(t *testing.T, holds func(r random, policy *gate.Policy, call gate.Call, before gate.Decision) bool) {
	t.Helper()
	seen := map[gate.Verdict]bool{}
	for seed := range uint64(10_000) {
		r := random{rand.New(rand.NewPCG(seed, 1))}
		policy, call := r.policy(), r.call()
		before := policy.Decide(call)
		seen[before.Verdict] = true
		if !holds(r, policy, call, before) {
			t.Fatalf("seed %d\npolicy %+v\ncall %+v\ndecision %+v", seed, policy, call, before)
		}
	}
	if len(seen) != 3 {
		t.Errorf("the generated cases reach only %v", seen)
	}
}

func TestEveryDecisionGivesItsGrounds(t *testing.T) {
	always(t, func(_ random, _ *gate.Policy, _ gate.Call, d gate.Decision) bool {
		return d.Rule != "" && d.Reason != "" && (d.Remedy == "") == (d.Verdict == gate.Allow)
	})
}

func TestNoSecondDecisionLoosensTheFirst(t *testing.T) {
	always(t, func(r random, _ *gate.Policy, _ gate.Call, first gate.Decision) bool {
		second := gate.Decision{Verdict: pick[gate.Verdict](r, 0, 1, 2, 3, 255), Tier: gate.Tier(r.IntN(4))}
		both := first.Tighten(second)
		return both.Verdict <= min(first.Verdict, second.Verdict) && both.Tier == first.Tier &&
			(second.Verdict <= gate.Allow || both.Verdict == gate.Deny)
	})
}

func TestLabelsNeverFall(t *testing.T) {
	always(t, func(r random, _ *gate.Policy, call gate.Call, _ gate.Decision) bool {
		more := gate.Labels(r.IntN(4))
		raised := call.Labels.Raise(more)
		return raised.Has(call.Labels) && raised.Has(more)
	})
}

func TestARisingLabelNeverLoosens(t *testing.T) {
	always(t, func(r random, policy *gate.Policy, call gate.Call, before gate.Decision) bool {
		call.Labels = call.Labels.Raise(gate.Labels(r.IntN(4)))
		return policy.Decide(call).Verdict <= before.Verdict
	})
}

func TestAddingADenyOrAskRuleNeverLoosens(t *testing.T) {
	always(t, func(r random, policy *gate.Policy, call gate.Call, before gate.Decision) bool {
		policy.Rules = slices.Insert(policy.Rules, r.IntN(len(policy.Rules)+1), r.rule(pick(r, gate.Deny, gate.Ask)))
		return policy.Decide(call).Verdict <= before.Verdict
	})
}

func TestTheOrderOfRulesDoesNotMatter(t *testing.T) {
	always(t, func(_ random, policy *gate.Policy, call gate.Call, before gate.Decision) bool {
		slices.Reverse(policy.Rules)
		return policy.Decide(call).Verdict == before.Verdict
	})
}

func TestNothingOpensAHiddenPath(t *testing.T) {
	always(t, func(r random, policy *gate.Policy, call gate.Call, _ gate.Decision) bool {
		list := pick(r, &call.Effects.Reads, &call.Effects.Writes, &call.Effects.Deletes)
		*list = append(*list, layer.Path{Name: "/hidden/key", Layer: pick(r, layer.Hidden, 99)})
		d := policy.Decide(call)
		return d.Verdict == gate.Deny && d.Rule == "hidden-path"
	})
}

func TestOnlyARuleThatNamesItAllowsACredential(t *testing.T) {
	always(t, func(_ random, policy *gate.Policy, call gate.Call, _ gate.Decision) bool {
		call.Effects.Credentials = append(call.Effects.Credentials, "UNNAMED")
		call.Granted = call.Effects.Destinations
		return policy.Decide(call).Verdict != gate.Allow
	})
}

// The gate's shortcut for globs must agree with the masks, which use none.
func TestARuleDeniesExactlyWhatItGuards(t *testing.T) {
	r := random{rand.New(rand.NewPCG(1, 1))}
	join := func(parts ...string) string {
		var name strings.Builder
		for range 1 + r.IntN(4) {
			name.WriteString("/" + pick(r, parts...))
		}
		return name.String()
	}
	for range 50_000 {
		pattern, name := join("a", "ab", "*", "**", "a*", "*b", "?", "[ab]", "{a,b/a}", `a\?`), join("a", "b", "ab", "a?")
		glob, err := gate.ParseGlob(pattern)
		if err != nil {
			t.Fatal(pattern, err)
		}
		policy := gate.Policy{Channels: gate.DefaultChannels(), Rules: []gate.Rule{{Paths: []gate.Glob{glob}}}}
		denied := policy.Decide(sample{Reads: []string{name}}.call()).Verdict == gate.Deny
		matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }
		if denied != slices.ContainsFunc(policy.Guarded(), matches) || !denied && matches(pattern) {
			t.Fatalf("%s on %s: denied is %v", pattern, name, denied)
		}
	}
}
