package dispatch

import (
	"context"

	"albert/api"
	"albert/internal/approval"
	"albert/internal/tool"
)

// share gives what the agent may hear of a withheld answer. The answer itself
// goes on the receipt. One yes shares all such answers of the conversation, and
// after a no the turn does not ask again.
func (d *Dispatcher) share(ctx context.Context, c *call, answer string) (string, error) {
	turn := c.turn
	if turn.Shared {
		return answer, nil
	}
	c.line.Answer = answer
	if !turn.OwnerPresent || turn.notShared {
		return tool.WithheldNotice, nil
	}
	card := approval.Issue(api.Approval{
		Conversation: turn.Conversation, Turn: turn.ID, Call: c.line.ID, Kind: api.ShareCard,
		Tool: c.tool.Name, Arguments: c.line.Arguments, Summary: c.line.Summary, Tier: c.line.Tier,
		Rule: "share-answers", Reason: "This answer comes from a site that you have not trusted, so the agent has not seen it. " +
			"A yes shares it, and every other such answer in this conversation.",
		Details: []api.Detail{{Name: "The reader's answer", Text: answer}}, Labels: turn.Labels.Names(),
	})
	c.line.Outcome = api.Waiting
	given, unanswered := d.await(ctx, c, card)
	c.line.Outcome = api.Running
	if unanswered != nil || !given.Approve {
		turn.notShared = true
		return tool.WithheldNotice, context.Cause(ctx)
	}
	if err := d.recordAnswer(c, given); err != nil {
		return tool.WithheldNotice, err
	}
	turn.Shared, c.line.Answer = true, ""
	return answer, nil
}
