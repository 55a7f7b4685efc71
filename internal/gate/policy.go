package gate

import (
	"fmt"
	"slices"
)

// Policy is the enforced part of the constitution. Do not change one that is
// in use; it is then safe for concurrent use. The zero value denies every call.
type Policy struct {
	// Channels says how much each channel may do. One left out may do nothing.
	Channels map[Channel]Autonomy
	Sites    []TrustedSite
	Rules    []Rule
	// AnswerContacts lets a reply to a known contact's mail go without a question.
	AnswerContacts bool
}

// TrustedSite is a site that the agent may fetch from without asking.
type TrustedSite struct {
	Address Address
	// MayReceiveData keeps the site trusted when a call holds private data.
	MayReceiveData bool
}

// Decide is the gate. Each step after the first can only tighten.
func (p *Policy) Decide(call Call) Decision {
	if name, found := call.Effects.hiddenPath(); found {
		return Decision{
			Verdict: Deny, Tier: 3, Rule: "hidden-path",
			Reason: fmt.Sprintf("%q is hidden, and no rule or approval opens it.", name),
			Remedy: "If Albert needs something from it, copy that part into the workspace yourself.",
		}
	}
	facts := p.weigh(call.permitted())
	decision := jobLimit(facts.Call)
	if decision.Verdict == Allow {
		decision = p.permission(facts)
	}
	decision = decision.Tighten(p.channelLimit(facts))
	if rule := p.strictestRule(facts); rule != nil {
		decision = rule.decision().Tighten(decision) // on a tie, name the owner's rule
	}
	decision.Tier = facts.tier
	return decision.On(call.Channel)
}

// Guarded lists the globs that a deny or ask rule keeps from being read. A
// command or a search names no file in advance, so these are masked from both.
func (p *Policy) Guarded() []string {
	var globs []string
	for _, rule := range p.Rules {
		if rule.Verdict != Allow && rule.Access != Write && len(rule.Destinations)+len(rule.Credentials) == 0 {
			for _, glob := range rule.Paths {
				globs = append(globs, glob.itself, glob.beneath)
			}
		}
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

// facts is a call with what the policy has worked out about it.
type facts struct {
	Call
	tier      Tier
	addresses []Address // of every destination
	needs     []need
}

func (p *Policy) weigh(call Call) *facts {
	f := &facts{Call: call}
	// A trusted site is no destination, as far as tier and questions go. Nor is
	// a granted one that the call only fetches from.
	rest := call.Effects
	rest.Destinations = nil
	for _, destination := range call.Effects.Destinations {
		address := addressOf(destination)
		f.addresses = append(f.addresses, address)
		if !p.trusts(call, address) && !call.fetchesGranted(destination) {
			rest.Destinations = append(rest.Destinations, destination)
		}
	}
	f.tier = rest.Tier()
	if len(f.addresses) > 0 {
		f.tier = max(f.tier, 2)
	}
	f.needs = needsOf(rest, func(destination Destination) bool {
		return slices.Contains(call.Granted, destination) ||
			p.AnswerContacts && slices.Contains(call.Answered, destination)
	})
	f.needs = slices.DeleteFunc(f.needs, call.Permit.meets)
	return f
}

// trusts reports whether the call is a plain fetch from a trusted site. A URL
// is itself a message, so private data needs a site that may receive it.
func (p *Policy) trusts(call Call, address Address) bool {
	if address.kind != Site || call.Effects.Irreversible {
		return false
	}
	private := call.holdsPrivateData()
	return slices.ContainsFunc(p.Sites, func(site TrustedSite) bool {
		return site.Address.names(address) && (site.MayReceiveData || !private)
	})
}

// permission allows a call that needs nothing, or whose every need one rule meets.
func (p *Policy) permission(f *facts) Decision {
	if len(f.needs) == 0 {
		decision := byTier[f.tier]
		if f.tier == 2 && len(f.addresses) > 0 {
			decision.Reason = "It only fetches from a site that you allowed."
		}
		return decision
	}
	question := f.needs[0].question()
	for i := range p.Rules {
		rule := &p.Rules[i]
		if rule.Verdict != Allow || !rule.matches(f) || !rule.meetsAll(f) {
			continue
		}
		if f.tier < 3 || !f.Labels.Has(Untrusted) || rule.EvenIfUntrusted {
			return rule.decision()
		}
		question.Remedy = fmt.Sprintf("Approve it. %s would allow it, but this conversation has read "+
			"untrusted text; even_if_untrusted = true keeps that rule in force.", rule.title())
	}
	return question
}

var byTier = [...]Decision{
	{Verdict: Allow, Rule: "tier-0", Reason: "It only computes."},
	{Verdict: Allow, Rule: "tier-1", Reason: "It only reads what you declared."},
	{Verdict: Allow, Rule: "tier-2", Reason: "Whatever it changes can be undone, or waits for you as a proposal."},
	{Verdict: Allow, Rule: "granted", Reason: "You have allowed each place that it sends to."},
}

// strictestRule finds the first matching deny rule, else the first ask rule.
func (p *Policy) strictestRule(f *facts) *Rule {
	var asks *Rule
	for i := range p.Rules {
		rule := &p.Rules[i]
		if rule.Verdict == Allow || !rule.matches(f) {
			continue
		}
		if rule.Verdict != Ask {
			return rule
		}
		if asks == nil {
			asks = rule
		}
	}
	return asks
}
