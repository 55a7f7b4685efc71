package gate

import (
	"slices"
	"strings"
)

// Trusts reports whether what a site says may reach the agent. Unlike sending
// to it, that does not depend on what the conversation has read.
func (p *Policy) Trusts(site Destination) bool {
	address := addressOf(site)
	return slices.ContainsFunc(p.Sites, func(trusted TrustedSite) bool { return trusted.Address.names(address) })
}

// Lists reports whether a trusted site, or an allow rule for the tool, spells
// out this very host and port. A wildcard or a host without a port does not.
func (p *Policy) Lists(tool string, site Destination) bool {
	address := addressOf(site)
	if address.port == "" || strings.HasPrefix(address.host, "*") {
		return false
	}
	return slices.ContainsFunc(p.Sites, func(trusted TrustedSite) bool { return trusted.Address == address }) ||
		slices.ContainsFunc(p.Rules, func(rule Rule) bool {
			return rule.Verdict == Allow && (len(rule.Tools) == 0 || rule.hasTool(tool)) && slices.Contains(rule.Destinations, address)
		})
}

func (c Call) fetchesGranted(destination Destination) bool {
	return c.Effects.Fetch && !c.Effects.Irreversible && destination.Kind == Site && slices.Contains(c.Granted, destination)
}
