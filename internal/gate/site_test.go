package gate

import "testing"

func TestAGrantedFetchIsTierTwo(t *testing.T) {
	site, other := Destination{Site, "example.com"}, Destination{Site, "other.test"}
	policy := &Policy{Channels: DefaultChannels()}
	for _, tc := range []struct {
		name    string
		effects Effects
		verdict Verdict
		tier    Tier
	}{
		{"a fetch", Effects{Fetch: true, Destinations: []Destination{site}}, Allow, 2},
		{"no fetch", Effects{Destinations: []Destination{site}}, Allow, 3},
		{"a submission", Effects{Fetch: true, Irreversible: true, Destinations: []Destination{site}}, Allow, 3},
		{"with a credential", Effects{Fetch: true, Credentials: []string{"KEY"}, Destinations: []Destination{site}}, Ask, 3},
		{"with another site", Effects{Fetch: true, Destinations: []Destination{site, other}}, Ask, 3},
	} {
		tc.effects.Declared = true
		got := policy.Decide(Call{Effects: tc.effects, Channel: Terminal, Labels: Private, Granted: []Destination{site}})
		if got.Verdict != tc.verdict || got.Tier != tc.tier {
			t.Errorf("%s: got %+v", tc.name, got)
		}
	}
}

func TestOnlyAnExactHostAndPortIsListed(t *testing.T) {
	pattern := func(text string) Address { return addressOf(Destination{Site, text}) }
	policy := &Policy{
		Sites: []TrustedSite{{Address: pattern("wiki.test:8080")}, {Address: pattern("docs.test")}, {Address: pattern("*.lan.test:80")}},
		Rules: []Rule{
			{Verdict: Allow, Tools: []string{"web_fetch"}, Destinations: []Address{pattern("localhost:3000")}},
			{Verdict: Allow, Tools: []string{"shell"}, Destinations: []Address{pattern("localhost:4000")}},
			{Verdict: Ask, Destinations: []Address{pattern("localhost:5000")}},
		},
	}
	for name, want := range map[string]struct{ listed, trusted bool }{
		"wiki.test:8080": {true, true}, "wiki.test:8081": {}, "docs.test:443": {false, true}, "docs.test": {false, true},
		"a.lan.test:80": {false, true}, "localhost:3000": {true, false}, "localhost:4000": {}, "localhost:5000": {},
	} {
		site := Destination{Site, name}
		if listed, trusted := policy.Lists("web_fetch", site), policy.Trusts(site); listed != want.listed || trusted != want.trusted {
			t.Errorf("%s: listed %v, trusted %v", name, listed, trusted)
		}
	}
}
