// Package gate decides whether a call may run. It is a pure function of what
// the call does, where it came from and the owner's rules: no I/O, no model.
package gate

// Verdict is ordered from strictest to loosest. The zero value denies.
type Verdict uint8

// The three verdicts.
const (
	Deny Verdict = iota
	Ask
	Allow
)

func (v Verdict) String() string {
	switch v {
	case Allow:
		return "allow"
	case Ask:
		return "ask"
	default:
		return "deny"
	}
}

// Decision is a verdict with its grounds. The zero value denies.
type Decision struct {
	Verdict Verdict
	Tier    Tier
	// Rule names what decided: a built-in rule or one from the constitution.
	Rule string
	// Reason is one sentence on why; Remedy says what the owner can do about it.
	Reason, Remedy string
	// Unasked marks a denial that would have been a question outside a job.
	Unasked bool
}

// Tighten returns the stricter of two decisions, so that a second opinion can
// never loosen the first. On a tie the first stands.
func (d Decision) Tighten(second Decision) Decision {
	if second.Verdict > Allow {
		second.Verdict = Deny
	}
	if second.Verdict >= d.Verdict {
		return d
	}
	second.Tier = d.Tier
	return second
}
