package gate

import "fmt"

// Autonomy is how much a channel may do. Any other value denies every call.
type Autonomy string

// The levels of autonomy, from most to least.
const (
	Full             Autonomy = "full"
	AskBeforeChanges Autonomy = "ask-before-changes" // from Tier 2, memos excepted
	ReadOnly         Autonomy = "read-only"          // up to Tier 1
	Off              Autonomy = "off"
)

// DefaultChannels lists every channel with the autonomy that it has unless the
// constitution gives it another.
func DefaultChannels() map[Channel]Autonomy {
	return map[Channel]Autonomy{
		Terminal: Full, Web: Full, SDK: Full, Job: Full,
		Telegram: AskBeforeChanges, WhatsApp: AskBeforeChanges,
		Mail: ReadOnly,
	}
}

func (p *Policy) channelLimit(f *facts) Decision {
	limit := func(verdict Verdict, what string) Decision {
		return Decision{
			Verdict: verdict, Rule: "channel-policy",
			Reason: fmt.Sprintf("A conversation on the %q channel %s.", f.Channel, what),
			Remedy: "Use another channel, or change [channels] in the constitution and run `albert seal`.",
		}
	}
	switch p.Channels[f.Channel] {
	case Full:
	case AskBeforeChanges:
		if f.tier > 2 || f.tier == 2 && !f.Effects.Memo {
			return limit(Ask, "asks before it changes or sends anything")
		}
	case ReadOnly:
		if f.tier > 1 {
			return limit(Deny, "may only read what you declared")
		}
	default:
		return limit(Deny, "may use no tools")
	}
	return Decision{Verdict: Allow}
}
