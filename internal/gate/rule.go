package gate

import (
	"fmt"
	"slices"
	"strings"

	"albert/internal/layer"
)

// Access narrows a rule's paths to reading or to writing. Deleting is writing.
type Access string

// The kinds of access. The zero value means both.
const (
	Read  Access = "read"
	Write Access = "write"
)

// Rule is one of the owner's rules. It matches a call that meets all of its
// conditions; any one entry meets a list, and an empty list is no condition.
type Rule struct {
	Verdict Verdict
	// Tools are names, or prefixes that end in "*".
	Tools        []string
	Channels     []Channel
	Tiers        []Tier
	Paths        []Glob
	Destinations []Address
	Credentials  []string
	Access       Access
	// EvenIfUntrusted keeps an allow for Tier 3 in an untrusted conversation.
	EvenIfUntrusted bool

	Name, Reason string
	// Line is where the rule stands in the constitution.
	Line int
}

func (r *Rule) matches(f *facts) bool {
	return (len(r.Tiers) == 0 || slices.Contains(r.Tiers, f.tier)) &&
		(len(r.Channels) == 0 || slices.Contains(r.Channels, f.Channel)) &&
		(len(r.Tools) == 0 || r.hasTool(f.Tool)) &&
		(len(r.Destinations) == 0 || slices.ContainsFunc(f.addresses, r.hasAddress)) &&
		(len(r.Credentials) == 0 || slices.ContainsFunc(f.Effects.Credentials, r.hasCredential)) &&
		(len(r.Paths) == 0 || r.touches(&f.Effects))
}

// meetsAll reports whether an allow rule covers everything that makes the call ask.
func (r *Rule) meetsAll(f *facts) bool {
	for _, n := range f.needs {
		if !r.meets(n) {
			return false
		}
	}
	// "These files may go there" lets no other file go along.
	if len(r.Paths) > 0 && len(r.Destinations) > 0 {
		return !slices.ContainsFunc(f.Effects.Reads, func(path layer.Path) bool { return !r.hasPath(path.Name) })
	}
	return true
}

func (r *Rule) meets(n need) bool {
	switch {
	case n.kind == strangers:
		return false // one of them could be a destination that another rule denies
	case n.kind == credential:
		return r.hasCredential(n.name)
	case len(r.Paths)+len(r.Destinations)+len(r.Credentials) == 0:
		return true // the rule is about whole tools, channels or tiers
	case n.kind == outward:
		return r.hasAddress(n.address)
	case n.kind == outsideRead:
		return r.Access != Write && r.hasPath(n.name)
	case n.kind == deletion:
		return r.Access != Read && r.hasPath(n.name)
	default:
		return false
	}
}

func (r *Rule) hasTool(name string) bool {
	for _, tool := range r.Tools {
		if prefix, open := strings.CutSuffix(tool, "*"); tool == name || open && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

func (r *Rule) hasCredential(name string) bool { return slices.Contains(r.Credentials, name) }

// hasAddress reads an allow rule to the letter, and any other rule widely.
func (r *Rule) hasAddress(address Address) bool {
	for _, own := range r.Destinations {
		if r.Verdict == Allow && own.names(address) || r.Verdict != Allow && own.spans(address) {
			return true
		}
	}
	return false
}

func (r *Rule) touches(e *Effects) bool {
	return r.Access != Write && r.hasAnyPath(e.Reads) ||
		r.Access != Read && (r.hasAnyPath(e.Writes) || r.hasAnyPath(e.Deletes))
}

func (r *Rule) hasAnyPath(paths []layer.Path) bool {
	for i := range paths {
		if r.hasPath(paths[i].Name) {
			return true
		}
	}
	return false
}

func (r *Rule) hasPath(name string) bool {
	for _, glob := range r.Paths {
		if glob.matches(name) {
			return true
		}
	}
	return false
}

func (r *Rule) title() string {
	return fmt.Sprintf("The rule %q at line %d of the constitution", r.Name, r.Line)
}

func (r *Rule) decision() Decision {
	d := Decision{Verdict: r.Verdict, Rule: r.Name, Reason: r.Reason}
	if d.Reason == "" {
		d.Reason = fmt.Sprintf("%s says %s.", r.title(), r.Verdict)
	}
	if r.Verdict != Allow {
		d.Remedy = fmt.Sprintf("To change this, edit the rule at line %d of constitution.md and run `albert seal`.", r.Line)
	}
	return d
}
