package agent

import (
	"context"
	"errors"
	"fmt"

	"albert/api"
	"albert/internal/alert"
	"albert/internal/conversation"
	"albert/internal/dispatch"
	"albert/internal/gate"
)

// lateHost hosts a queued call. Its card is found in the list of approvals.
type lateHost struct {
	dispatch.Unattended
	said func() []string
}

func (h lateHost) OwnerSaid() []string { return h.said() }

// attempt takes a queued call down the whole path again.
func (a *Agent) attempt(ctx context.Context, queued queuedCall) (settled bool, err error) {
	talk, err := a.Conversations.Get(queued.Conversation)
	if err != nil {
		return false, err
	}
	from := &dispatch.Turn{
		ID: queued.Turn, Conversation: talk.ID, Channel: queued.Channel, Labels: talk.Labels,
		OwnerPresent: queued.OwnerPresent, MaxResult: a.maxResult(), Shared: talk.Shared, Host: lateHost{said: a.ownerSaid(talk, queued.Channel)},
	}
	drop := func(rule, reason string) (bool, error) {
		result, err := a.Dispatcher.Drop(from, queued.Request, gate.Decision{Rule: rule, Reason: reason, Remedy: "Ask for it again."})
		return true, errors.Join(err, a.settle(queued, result, 0))
	}
	if talk.Halted {
		return drop("turn-ended", "Its conversation was halted.")
	}
	if queued.Clock.Rebooted() {
		return drop("judge-unreachable", "The machine restarted before the judge was back.")
	}
	if queued.Clock.Expired(queued.Expires, queueLifetime) {
		return drop("judge-unreachable", "The judge was not back within an hour.")
	}
	results, cause := a.Dispatcher.Step(ctx, from, []dispatch.Request{queued.Request})
	if stop, ok := errors.AsType[*dispatch.Stop](cause); ok && stop.Halt {
		a.halt(talk.ID)
	}
	switch {
	case len(results) == 0:
		return drop("turn-ended", "Albert was restarted before the owner answered.")
	case results[0].Line.Outcome == api.Pending:
		return false, nil
	default:
		return true, a.settle(queued, results[0], from.Labels)
	}
}

// settle puts a queued call's outcome on its own receipt and on the next one,
// and tells the agent and the owner.
func (a *Agent) settle(queued queuedCall, result dispatch.Result, labels gate.Labels) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	line := result.Line
	if t := a.find(queued.Turn); t != nil {
		t.Show(line)
	} else {
		line.Late = true
	}
	news := conversation.News{
		Text:   fmt.Sprintf("Your pending call %s %s has ended as %s.\n%s", line.Tool, line.Summary, line.Outcome, result.Text),
		Labels: labels,
	}
	return a.insist(func() error {
		if line.Late {
			news.Calls = []api.Call{line}
			if err := errors.Join(a.amend(queued.Turn, line), a.alertLate(queued.Conversation, line)); err != nil {
				return err
			}
		}
		if _, err := a.Conversations.DB.Exec(`DELETE FROM queued_calls WHERE id = ?`, queued.ID); err != nil {
			return err
		}
		return a.Conversations.Tell(queued.Conversation, news)
	})
}

func (a *Agent) amend(turn string, line api.Call) error {
	stored, err := a.Conversations.Turn(turn)
	if err != nil {
		return err
	}
	stored.Calls = withLine(stored.Calls, line)
	return a.Conversations.PutTurn(stored)
}

func (a *Agent) alertLate(conversation string, line api.Call) error {
	text := fmt.Sprintf("A call ended after its turn did. %s %s: %s. %s", line.Tool, line.Summary, line.Outcome, line.Reason)
	_, err := a.Dispatcher.Alerts.Raise(alert.Call, line.ID, conversation, text)
	return err
}
