package dispatch

// The calls of one step that must ask are put to the owner as one review, so a
// card may be answered before the calls ahead of it have run. Three things make
// that yes as good as one given at the last moment:
//
//   - When its turn comes, the call is described and its card is drawn afresh.
//     The yes counts only if the card is the same, has gained no label and has not expired.
//   - No card shows all that a call may read, such as a command's script. So no
//     yes is carried past a change that the owner did not approve.
//   - A no stands, whatever the call's verdict has become.

import (
	"cmp"
	"context"
	"slices"

	"albert/api"
	"albert/internal/approval"
	"albert/internal/gate"
)

// post puts a call's card to the owner, with those of the later calls of its step that ask.
func (d *Dispatcher) post(ctx context.Context, c *call, card api.Approval) error {
	items, cards := []*call{c}, []api.Approval{card}
	if card.Kind != api.ShareCard {
		ahead, err := d.lookAhead(ctx, c.later)
		if err != nil {
			return err
		}
		for _, later := range ahead {
			if card, drawn := d.drawAhead(ctx, *later); drawn && len(items) < approval.MaxItems {
				items, cards = append(items, later), append(cards, card)
			}
		}
	}
	// The calls between the items wait too, which keeps the receipt in order.
	for _, later := range c.later[:slices.Index(c.later, items[len(items)-1])+1] {
		if err := d.recordWaiting(later, nil); err != nil {
			return err
		}
	}
	asked := make([]gate.Call, len(items))
	for i, item := range items {
		asked[i] = item.gateCall(item.action.Effects)
	}
	for i, question := range d.Desk.PostReview(cards, asked, d.Policy) {
		items[i].question = question
		c.turn.Host.Ask(question.Card())
	}
	return nil
}

// lookAhead gives the calls that can be asked about now, decided as things stand.
func (d *Dispatcher) lookAhead(ctx context.Context, later []*call) ([]*call, error) {
	var asking, moved []*call
	for _, c := range later {
		if c.question != nil || !c.ended() && c.decision.Verdict == gate.Allow && c.mayChange() {
			break
		}
		if c.asksAtOnce() {
			if asking = append(asking, c); !d.refresh(c) {
				moved = append(moved, c)
			}
		}
	}
	err := d.decide(ctx, moved...)
	return slices.DeleteFunc(asking, func(c *call) bool { return !c.asksAtOnce() }), err
}

func (c *call) asksAtOnce() bool {
	return !c.ended() && c.decision.Verdict == gate.Ask && !c.action.Outbox
}

func (c *call) mayChange() bool {
	e := c.action.Effects
	return !e.Declared || e.Command || e.Undoable || e.Irreversible || len(e.Writes) > 0
}

// drawAhead works on a copy, since a call that cannot be shown yet may be in its turn.
func (d *Dispatcher) drawAhead(ctx context.Context, c call) (api.Approval, bool) {
	c.freeze(ctx)
	return approval.Issue(d.card(&c)), !c.ended()
}

// takeDown gives up the cards that calls were shown with ahead. A yes is void, and a no ends its call.
func (d *Dispatcher) takeDown(calls ...*call) error {
	for _, c := range calls {
		item := c.closeQuestion()
		if item == nil || item.Answer == nil {
			continue
		}
		if !item.Answer.Approve {
			c.refusal = item
			c.refuseAsAnswered(item.Card)
		}
		if err := d.recordWaiting(c, item.Answer); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) closeQuestion() *approval.Item {
	question := c.question
	if c.question = nil; question == nil {
		return nil
	}
	return question.Close()
}

// recordWaiting records a call whose turn has not come, so that no crash leaves it unknown.
func (d *Dispatcher) recordWaiting(c *call, answer *api.Answer) error {
	if !c.ended() {
		c.line.Outcome = api.Waiting
		defer func() { c.line.Outcome = api.Running }()
	}
	return d.append(c, kindApproval, entry{Answer: answer})
}

// keepLater closes the cards of the calls behind a parked one, with any answers.
func (p *Parked) keepLater(later []*call) {
	for _, c := range later {
		if item := cmp.Or(c.closeQuestion(), c.refusal); item != nil {
			p.Later = append(p.Later, *item)
		}
	}
}

// runUnasked runs a call that is allowed, unless the owner has refused it already.
func (d *Dispatcher) runUnasked(ctx context.Context, c *call) error {
	if err := d.takeDown(c); err != nil || c.ended() {
		return err
	}
	if c.mayChange() {
		if err := d.takeDown(c.later...); err != nil {
			return err
		}
	}
	return d.run(ctx, c)
}
