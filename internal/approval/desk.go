// Package approval holds the questions that wait for the owner, and the grants
// that the owner gave.
package approval

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"albert/api"
	"albert/internal/clock"
	"albert/internal/gate"
)

// Lifetime is how long a question waits for its answer.
const Lifetime = 30 * time.Minute

// glance is how often a waiting question looks at the wall clock. No timer counts
// the time that a machine sleeps, or notices when its clock is set.
const glance = time.Second

var (
	// ErrExpired means that the owner did not answer in time.
	ErrExpired = errors.New("the owner did not answer in time")
	// ErrClosed means that the orchestrator is stopping with the question still open.
	ErrClosed = errors.New("the question is still open")
)

// Issue gives a card its expiry and an id of its own, so that a call that asks
// anew takes no answer that was meant for an earlier card.
func Issue(card api.Approval) api.Approval {
	var id [12]byte
	_, _ = rand.Read(id[:]) // it never fails
	card.ID, card.Expires = hex.EncodeToString(id[:]), newExpiry()
	return card
}

// newExpiry keeps the wall clock alone: the monotonic one stops while a laptop sleeps.
func newExpiry() time.Time { return time.Now().Add(Lifetime).Round(0) }

// Same reports whether two cards are of one call, and agree in all that the owner
// is shown and in the content behind it. A yes fits no other card.
func Same(a, b api.Approval) bool {
	bound := func(card api.Approval) []byte {
		// Labels may rise while a call waits in the outbox, and alter nothing that it sends.
		card.ID, card.Expires, card.Item, card.Items, card.Labels = "", time.Time{}, 0, 0, nil
		text, _ := json.Marshal(card)
		return text
	}
	text := bound(a)
	return text != nil && bytes.Equal(text, bound(b))
}

// StillFits reports whether a yes to a card that was shown ahead is one to the card as it is now.
func StillFits(shown, now api.Approval) bool {
	return Same(shown, now) && !risen(shown.Labels, now.Labels)
}

// risen reports whether there is a label now that the owner did not see.
func risen(seen, now []string) bool {
	return slices.ContainsFunc(now, func(label string) bool { return !slices.Contains(seen, label) })
}

// Desk is where questions wait.
type Desk struct {
	closed chan struct{}
	once   sync.Once

	mu   sync.Mutex
	open []*Question // oldest first
}

// NewDesk makes an empty desk.
func NewDesk() *Desk { return &Desk{closed: make(chan struct{})} }

// Question is a card that has been put to the owner.
type Question struct {
	desk   *Desk
	card   api.Approval
	clock  clock.Setting
	answer chan api.Answer // closed if a grant settles it
	// call, later and policy are set in a review, for the grant that the answer may give.
	call   gate.Call
	later  []*Question
	policy *gate.Policy
}

func (d *Desk) newQuestion(card api.Approval) *Question {
	return &Question{desk: d, card: card, clock: clock.Current(), answer: make(chan api.Answer, 1)}
}

// Card is what the owner was shown.
func (q *Question) Card() api.Approval { return q.card }

// Post puts an issued card to the owner. The caller must Wait or Withdraw.
func (d *Desk) Post(card api.Approval) *Question {
	question := d.newQuestion(card)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open = append(d.open, question)
	return question
}

// Wait gives the owner's answer, or ErrExpired, ErrClosed, ErrSettled or why ctx ended.
func (q *Question) Wait(ctx context.Context) (api.Answer, error) {
	var err error
	for err == nil {
		select {
		case answer, answered := <-q.answer:
			return answerOrSettled(answer, answered)
		case <-time.After(min(time.Until(q.card.Expires), glance)):
			if q.Expired() {
				err = ErrExpired
			}
		case <-q.desk.closed:
			err = ErrClosed
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	if !q.Withdraw() {
		// The owner was told that this answer counts.
		answer, answered := <-q.answer
		return answerOrSettled(answer, answered)
	}
	return api.Answer{}, err
}

func answerOrSettled(answer api.Answer, answered bool) (api.Answer, error) {
	if !answered {
		return api.Answer{}, ErrSettled
	}
	return answer, nil
}

// Expired reports whether the card's time is over, answered or not.
func (q *Question) Expired() bool { return q.clock.Expired(q.card.Expires, Lifetime) }

// Withdraw takes the card down, and reports whether it was still open.
func (q *Question) Withdraw() bool {
	return q.desk.take(func(other *Question) bool { return other == q }) != nil
}

// Answer answers one open question, once.
func (d *Desk) Answer(answer api.Answer) error {
	question := d.take(func(q *Question) bool { return q.card.ID == answer.ID && !q.Expired() })
	if question != nil {
		if answer.Approve && answer.Grant {
			question.settleLater()
		}
		question.answer <- answer
		return nil
	}
	select {
	case <-d.closed:
		return api.ErrRestarting
	default:
		return api.NotFound("approval %q is not waiting: it was answered, has expired or never was; `albert approvals list` shows the open ones", answer.ID)
	}
}

func (d *Desk) take(matches func(*Question) bool) *Question {
	d.mu.Lock()
	defer d.mu.Unlock()
	at := slices.IndexFunc(d.open, matches)
	if at < 0 {
		return nil
	}
	question := d.open[at]
	d.open = slices.Delete(d.open, at, at+1)
	return question
}

// List gives the open cards, oldest first.
func (d *Desk) List() []api.Approval {
	d.mu.Lock()
	defer d.mu.Unlock()
	cards := make([]api.Approval, 0, len(d.open))
	for _, question := range d.open {
		if !question.Expired() {
			cards = append(cards, question.card)
		}
	}
	return cards
}

// Close ends every wait, now and later, with ErrClosed.
func (d *Desk) Close() { d.once.Do(func() { close(d.closed) }) }
