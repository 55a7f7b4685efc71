package agent

import (
	"errors"
	"fmt"
	"slices"

	"albert/api"
	"albert/internal/approval"
	"albert/internal/conversation"
	"albert/internal/dispatch"
	"albert/internal/gate"
)

// held is a call in the turn's outbox.
type held struct {
	Request  dispatch.Request `json:"request"`
	Card     api.Approval     `json:"card"`
	question *approval.Question
}

// Hold implements dispatch.Host.
func (t *turn) Hold(request dispatch.Request, card api.Approval) error {
	if len(t.outbox) >= approval.MaxItems {
		return fmt.Errorf("the outbox holds %d calls, which is the limit; end the turn so that the owner can review them", approval.MaxItems)
	}
	if slices.ContainsFunc(t.outbox, func(h held) bool { return h.Request.Tool == request.Tool && h.Request.Arguments == request.Arguments }) {
		return errors.New("the same call is in the outbox already")
	}
	t.outbox = append(t.outbox, held{Request: request, Card: card})
	return nil
}

// openReview puts the whole outbox to the owner at once.
func (t *turn) openReview() {
	for i := range t.outbox {
		item := &t.outbox[i]
		if !t.reviewing {
			item.Card = approval.Numbered(item.Card, i+1, len(t.outbox))
		}
		item.question = t.agent.Dispatcher.Desk.Post(item.Card)
	}
	// Whoever hears of the first card finds them all.
	for _, item := range t.outbox {
		t.Ask(item.Card)
	}
	t.reviewing = true
}

// review takes each answered call down the whole path again, in order. A yes
// counts only if the call's card comes out the same.
func (t *turn) review() error {
	for len(t.outbox) > 0 {
		item := t.outbox[0]
		answer, err := item.question.Wait(t.ctx)
		switch {
		case errors.Is(err, approval.ErrClosed):
			return errPaused
		case errors.Is(err, approval.ErrExpired):
			t.outbox = t.outbox[1:]
			if err := t.drop(item, gate.Decision{Rule: item.Card.Rule, Reason: "The owner did not answer in time."}); err != nil {
				return err
			}
			continue
		case err != nil:
			return err
		}
		if err := t.unpark(); err != nil {
			return err
		}
		item.Request.Given = &dispatch.Given{Card: item.Card, Answer: answer}
		results, stop := t.agent.Dispatcher.Step(t.ctx, t.calls, []dispatch.Request{item.Request})
		if _, parked := errors.AsType[*dispatch.Parked](stop); parked {
			return errPaused
		}
		t.outbox = t.outbox[1:]
		if err := errors.Join(stop, t.tellOfOutbox(results[0])); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) drop(item held, why gate.Decision) error {
	why.Remedy = "Ask for it again."
	result, err := t.agent.Dispatcher.Drop(t.calls, item.Request, why)
	return errors.Join(err, t.tellOfOutbox(result))
}

func (t *turn) tellOfOutbox(result dispatch.Result) error {
	line := result.Line
	text := fmt.Sprintf("Your call %s %s has left the outbox as %s.\n%s", line.Tool, line.Summary, line.Outcome, result.Text)
	// The conversation's own labels are stored only when the turn ends, which a crash can prevent.
	news := conversation.News{Text: text, Labels: t.calls.Labels}
	t.agent.mu.Lock()
	defer t.agent.mu.Unlock()
	return t.agent.insist(func() error { return t.agent.Conversations.Tell(t.talk.ID, news) })
}

// closeOutbox takes down the open cards. Unless the turn is only parked, the
// calls that are left never run.
func (t *turn) closeOutbox(parked bool) (err error) {
	for _, item := range t.outbox {
		if item.question != nil {
			item.question.Withdraw()
		}
		if !parked {
			err = errors.Join(err, t.drop(item, gate.Decision{Rule: "turn-ended", Reason: "The turn ended while it was in the outbox."}))
		}
	}
	return err
}
