package gate

import (
	"fmt"
	"slices"
)

// Permit is what the owner approved for a job. The zero value permits nothing.
type Permit struct {
	Destinations []Destination `json:"destinations,omitempty"`
	Accounts     []string      `json:"accounts,omitempty"`
	Credentials  []string      `json:"credentials,omitempty"`
	// Send lets the job do more at its sites than fetch, such as submit a form or call a tool.
	Send bool `json:"send,omitempty"`
	// Search lets the job use the owner's search provider.
	Search bool `json:"search,omitempty"`
	// Typed says that the owner wrote the prompt, so its links count as typed.
	Typed bool `json:"typed,omitempty"`
}

// Lists reports whether the job may reach a destination.
func (p Permit) Lists(destination Destination) bool {
	address := addressOf(destination)
	return slices.ContainsFunc(p.Destinations, func(listed Destination) bool { return addressOf(listed).names(address) })
}

// permitted counts what a job's permit lists as granted, and as needing no question.
func (c Call) permitted() Call {
	if c.Channel != Job {
		c.Permit = Permit{}
		return c
	}
	c.Granted = slices.Clone(c.Granted)
	for _, destination := range c.Effects.Destinations {
		if c.Permit.Lists(destination) && (c.Permit.Send || destination.Kind != Site || c.Effects.Fetch && !c.Effects.Irreversible) {
			c.Granted = append(c.Granted, destination)
		}
	}
	return c
}

func (p Permit) meets(n need) bool {
	return n.kind == credential && slices.Contains(p.Credentials, n.name)
}

// jobLimit shows every new job to the owner, and keeps a job to its permit.
// No allow rule, trusted site or grant changes either.
func jobLimit(c Call) Decision {
	if c.Effects.Schedules {
		return Decision{Verdict: Ask, Rule: "new-job", Reason: "It sets up a job, which then runs with no one watching."}
	}
	if what := c.unlisted(); c.Channel == Job && what != "" {
		return Decision{Verdict: Ask, Rule: permitRule, Reason: fmt.Sprintf("It uses %s, which this job does not list.", what)}
	}
	return Decision{Verdict: Allow}
}

// unlisted names the first thing that the call uses beyond its permit.
func (c Call) unlisted() string {
	for _, name := range c.Effects.Accounts {
		if !slices.Contains(c.Permit.Accounts, name) {
			return fmt.Sprintf("the account %q", name)
		}
	}
	for _, name := range c.Effects.Credentials {
		if !slices.Contains(c.Permit.Credentials, name) {
			return fmt.Sprintf("the credential %q", name)
		}
	}
	for _, destination := range c.Effects.Destinations {
		switch {
		case slices.Contains(c.Granted, destination):
		case c.Permit.Lists(destination):
			return fmt.Sprintf("the right to send to %q", destination.Name)
		default:
			return fmt.Sprintf("the %s %q", destination.Kind, destination.Name)
		}
	}
	return ""
}

// permitRule denies a job what it does not list.
const permitRule = "job-permit"

// On gives the decision as it stands on a channel: in a job, an ask is a denial.
func (d Decision) On(channel Channel) Decision {
	if channel == Job && d.Verdict == Ask {
		d.Verdict, d.Unasked = Deny, true
		d.Reason += " A job has no one to ask."
		d.Remedy = "Give the job this permission, or do the work in a chat."
		if d.Rule == permitRule {
			d.Remedy = "Give the job that permission with `albert jobs edit`, or do the work in a chat."
		}
	}
	return d
}
