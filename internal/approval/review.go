package approval

import (
	"errors"
	"slices"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/layer"
)

// MaxItems bounds the cards of one review.
const MaxItems = 100

// ErrSettled means that a grant on an earlier item took the card down. That is
// no yes: the call runs only if the gate now allows it.
var ErrSettled = errors.New("a grant covers it")

// Numbered makes an issued card one item of a review that opens now.
func Numbered(card api.Approval, item, items int) api.Approval {
	card.Item, card.Items, card.Expires = item, items, newExpiry()
	return card
}

// PostReview puts issued cards to the owner at once, each with what the gate was
// given of its call. The caller must Wait for each question, or Close it.
func (d *Desk) PostReview(cards []api.Approval, calls []gate.Call, policy *gate.Policy) []*Question {
	questions := make([]*Question, len(cards))
	for i, card := range cards {
		if len(cards) > 1 {
			card = Numbered(card, i+1, len(cards))
		}
		questions[i] = d.newQuestion(card)
		questions[i].call, questions[i].later, questions[i].policy = calls[i], questions[i+1:], policy
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open = append(d.open, questions...)
	return questions
}

// settleLater takes down the later cards of the review that this one's grant covers.
func (q *Question) settleLater() {
	for _, later := range q.later {
		if q.grantCovers(later) && later.Withdraw() {
			close(later.answer)
		}
	}
}

// grantCovers foresees whether the gate will allow a later call once this one's grant is in force.
func (q *Question) grantCovers(later *Question) bool {
	call := later.call
	switch folder := q.card.Folder; {
	case folder != "" && later.card.Folder != "" && layer.Within(later.card.Folder, folder):
		call.Effects.Reads = []layer.Path{{Name: later.card.Reads[0], Layer: layer.Reference}}
	case q.card.Grantable && later.card.Grantable && covers(destinationGrant("", "", q.call), call):
		call.Granted = slices.Concat(call.Granted, q.call.Effects.Destinations)
	default:
		return false
	}
	return q.policy.Decide(call).Verdict == gate.Allow
}

// Item is a question as it was closed, which can be stored over a restart.
type Item struct {
	Card api.Approval `json:"card"`
	// Answer is nil if the owner gave none.
	Answer *api.Answer `json:"answer,omitempty"`
}

// Close ends a question that will not be waited for. It gives nil for one that a grant settled.
func (q *Question) Close() *Item {
	if q.Withdraw() {
		return &Item{Card: q.card}
	}
	if answer, answered := <-q.answer; answered {
		return &Item{q.card, &answer}
	}
	return nil
}

// Reopen undoes Close. The card goes up again only if it has no answer.
func (d *Desk) Reopen(item Item) *Question {
	if item.Answer == nil {
		return d.Post(item.Card)
	}
	question := d.newQuestion(item.Card)
	question.answer <- *item.Answer
	return question
}
