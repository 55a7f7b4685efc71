package dispatch

import (
	"encoding/json"
	"math"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/gate"
)

// Explain takes a call as far as the gate, and no further.
func (d *Dispatcher) Explain(name, arguments string, channel gate.Channel, labels gate.Labels) (api.Explanation, error) {
	return d.explain(&Turn{Channel: channel, Labels: labels}, Request{Tool: name, Arguments: arguments})
}

// CheckEdit says why the owner's edit of a card's arguments could not run.
func (d *Dispatcher) CheckEdit(card api.Approval, arguments json.RawMessage) error {
	_, err := d.explain(&Turn{Conversation: card.Conversation, Channel: gate.Terminal}, Request{Tool: card.Tool, Arguments: string(arguments)})
	return err
}

func (d *Dispatcher) explain(turn *Turn, request Request) (api.Explanation, error) {
	turn.MaxResult, turn.Host = math.MaxInt32, Unattended{}
	c := d.validate(turn, request)
	if !c.ended() {
		d.putToGate(c, turn.Labels)
	}
	if c.line.Outcome == api.Failed {
		return api.Explanation{}, api.Invalid("%s", c.line.Reason)
	}
	return api.Explanation{
		Tier: c.line.Tier, Verdict: c.line.Verdict, Rule: c.line.Rule,
		Reason: c.decision.Reason, Remedy: c.decision.Remedy,
	}, nil
}

const maxReplayed = 200

// Replay puts recent calls to a draft's rules, and lists those whose verdict
// at the gate would change.
func (d *Dispatcher) Replay(draft *gate.Policy) (api.Review, error) {
	review := api.Review{Changed: []api.ChangedVerdict{}}
	recent, _, err := d.Audit.Search(audit.Query{Kind: kindCall, Limit: maxReplayed})
	if err != nil {
		return review, err
	}
	for _, found := range recent {
		record, err := d.Audit.Get(found.Seq)
		if err != nil {
			return review, err
		}
		var detail entry
		if err := json.Unmarshal(record.Detail, &detail); err != nil {
			return review, err
		}
		if detail.Gate == nil {
			continue
		}
		review.Replayed++
		if before, after := d.Policy.Decide(*detail.Gate), draft.Decide(*detail.Gate); before.Verdict != after.Verdict {
			review.Changed = append(review.Changed, api.ChangedVerdict{
				Tool: found.Tool, Summary: found.Summary, Rule: after.Rule,
				Before: before.Verdict.String(), After: after.Verdict.String(),
			})
		}
	}
	return review, nil
}
