package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/approval"
	"albert/internal/clock"
	"albert/internal/conversation"
	"albert/internal/dispatch"
	"albert/internal/gate"
)

// pauseLifetime is how long a turn that was paused for a restart may still go on.
const pauseLifetime = 5 * time.Minute

// bookmark is where a parked turn goes on.
type bookmark struct {
	Channel      gate.Channel  `json:"channel"`
	Permit       gate.Permit   `json:"permit,omitzero"`
	OwnerPresent bool          `json:"owner_present"`
	Steps        int           `json:"steps"`
	Time         time.Time     `json:"time"`
	Clock        clock.Setting `json:"clock,omitzero"`
	LastEvent    int64         `json:"last_event,omitempty"`
	// Step and Card are set if a call waits for the owner, and Later if others of its step do.
	Step      *step           `json:"step,omitempty"`
	Card      api.Approval    `json:"card,omitzero"`
	Later     []approval.Item `json:"later,omitempty"`
	Outbox    []held          `json:"outbox,omitempty"`
	Reviewing bool            `json:"reviewing,omitempty"`
}

// carry leaves a parked card no more time than it truly has.
func (b *bookmark) carry(card *api.Approval) {
	if b.Clock.Expired(card.Expires, approval.Lifetime) {
		card.Expires = time.Time{}
	}
	card.Expires = b.Clock.Carry(card.Expires)
}

// park gives the turn's bookmark, or nil if cause ends the turn for good.
func (t *turn) park(cause error) json.RawMessage {
	mark := bookmark{
		Channel: t.calls.Channel, Permit: t.calls.Permit, OwnerPresent: t.calls.OwnerPresent,
		Steps: t.steps, Time: time.Now(), Clock: t.clock, LastEvent: t.lastEvent(), Outbox: t.outbox, Reviewing: t.reviewing,
	}
	var parked *dispatch.Parked
	switch {
	case errors.As(cause, &parked):
		t.step.Requests[len(t.step.Results)].Again = true
		mark.Step, mark.Card, mark.Later = t.step, parked.Card, parked.Later
	case !errors.Is(cause, errPaused):
		return nil
	}
	text, err := json.Marshal(mark)
	if err != nil {
		t.agent.Warn(err)
	}
	return text
}

// recoverTurns takes up the parked turns, and closes those that a crash cut.
func (a *Agent) recoverTurns() error {
	open, err := a.Conversations.OpenTurns()
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, stored := range open {
		if stored.Parked == nil {
			err = errors.Join(err, a.closeCrashed(stored))
		} else {
			err = errors.Join(err, a.resume(stored))
		}
	}
	return err
}

func (a *Agent) resume(stored conversation.Turn) error {
	var mark bookmark
	if err := json.Unmarshal(stored.Parked, &mark); err != nil {
		return err
	}
	mark.carry(&mark.Card)
	for i := range mark.Outbox {
		mark.carry(&mark.Outbox[i].Card)
	}
	talk, err := a.Conversations.Get(stored.Conversation)
	if err != nil {
		return err
	}
	t, err := a.newTurn(talk, stored, mark.OwnerPresent, mark.LastEvent)
	if err != nil {
		return err
	}
	t.calls.Channel, t.calls.Permit, t.steps, t.step = mark.Channel, mark.Permit, mark.Steps, mark.Step
	t.outbox, t.reviewing, t.bookmarked = mark.Outbox, mark.Reviewing, true
	if t.reviewing {
		t.openReview()
		a.launch(t, t.review)
		return nil
	}
	var question *approval.Question
	if t.step != nil {
		question = a.Dispatcher.Desk.Post(mark.Card)
		t.Ask(mark.Card)
		t.reopen(mark)
	}
	a.launch(t, func() error { return t.goOn(mark, question) })
	return nil
}

// reopen gives the later calls of a parked step their cards back.
func (t *turn) reopen(mark bookmark) {
	for _, item := range mark.Later {
		mark.carry(&item.Card)
		at := slices.IndexFunc(t.step.Requests, func(r dispatch.Request) bool { return r.ID == item.Card.Call })
		t.step.Requests[at].Question, t.step.Requests[at].Again = t.agent.Dispatcher.Desk.Reopen(item), true
		if item.Answer == nil {
			t.Ask(item.Card)
		}
	}
}

// closeReopened takes those cards down again, if the step does not go on.
func (s *step) closeReopened() (items []approval.Item) {
	for _, request := range s.Requests {
		if request.Question != nil {
			items = append(items, *request.Question.Close())
		}
	}
	return items
}

// goOn continues a parked turn. A waiting call takes the whole path again, under
// the rules now in force, and the answer counts only if its card is the same.
func (t *turn) goOn(mark bookmark, question *approval.Question) error {
	if question != nil {
		answer, err := question.Wait(t.ctx)
		switch {
		case errors.Is(err, approval.ErrClosed):
			return &dispatch.Parked{Card: mark.Card, Later: t.step.closeReopened()}
		case err != nil && mark.Clock.Rebooted():
			t.cancel(&dispatch.Stop{Reason: "The machine restarted before the owner answered."})
		case err != nil:
			t.cancel(&dispatch.Stop{Reason: "The owner did not answer in time."})
		default:
			t.step.Requests[len(t.step.Results)].Given = &dispatch.Given{Card: mark.Card, Answer: answer}
		}
	} else if mark.Clock.Expired(mark.Time.Add(pauseLifetime), pauseLifetime) {
		return errShutdown
	}
	err := t.unpark()
	switch {
	case t.step == nil:
	case err != nil:
		t.step.closeReopened()
	default:
		if err = t.runStep(); err == nil {
			t.steps++
		}
	}
	if err != nil {
		return err
	}
	return t.loop()
}

// unpark removes the bookmark for certain, so that no crash can run its calls twice.
func (t *turn) unpark() error {
	if !t.bookmarked {
		return nil
	}
	t.bookmarked = false
	return t.agent.Conversations.PutTurn(conversation.Turn{Turn: t.snapshot(), AuditSeq: t.auditSeq})
}

// closeCrashed ends a turn with the receipt that the audit log gives.
func (a *Agent) closeCrashed(stored conversation.Turn) error {
	lines, err := dispatch.Receipt(a.Dispatcher.Audit, stored.AuditSeq, stored.ID)
	if err != nil {
		stored.Notices = append(stored.Notices, fmt.Sprintf("This receipt may be short, because the audit log is damaged: %v", err))
	}
	stored.State, stored.Error = api.TurnFailed, "Albert went down during this turn."
	news := conversation.News{Text: cutOff("a crash", lines)}
	for _, line := range lines {
		stored.Calls = withLine(stored.Calls, line)
		if line.Outcome == api.Unknown {
			line.Late = true
			news.Calls = append(news.Calls, line)
			if err := a.alertLate(stored.Conversation, line); err != nil {
				return err
			}
		}
	}
	return errors.Join(a.Conversations.Tell(stored.Conversation, news), a.Conversations.PutTurn(stored))
}

// cutOff tells the agent of calls that its history may lack.
func cutOff(by string, lines []api.Call) string {
	var text strings.Builder
	fmt.Fprintf(&text, "The last turn was cut off by %s. Check before you repeat any of its calls.", by)
	for _, line := range lines {
		fmt.Fprintf(&text, "\n%s %s: %s", line.Tool, line.Summary, line.Outcome)
	}
	return text.String()
}
