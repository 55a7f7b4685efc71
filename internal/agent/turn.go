package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/clock"
	"albert/internal/conversation"
	"albert/internal/dispatch"
	"albert/internal/gate"
	"albert/internal/model"
	"albert/internal/reporter"
	"albert/internal/store"
	"albert/internal/usage"
)

// turn is a running turn. Only its own goroutine changes it, but for its feed.
type turn struct {
	*feed
	agent  *Agent
	ctx    context.Context
	cancel context.CancelCauseFunc
	talk   conversation.Conversation
	// history holds the messages that talk.Summary does not stand in for.
	history  []model.Message
	calls    *dispatch.Turn
	auditSeq int64
	prompt   prompt
	// clock is how the clock was set before any of its cards was made.
	clock clock.Setting
	// opens says that this turn is its conversation's first, and may use memory.
	opens bool
	// steps counts the model's replies, and step is the one whose calls are running.
	steps int
	step  *step
	loops loops
	// outbox holds the calls that wait for the review, which has begun if reviewing.
	outbox    []held
	reviewing bool
	// bookmarked says that the store still has the turn as parked.
	bookmarked bool
	// untold says that the store failed, so the history may lack calls that ran.
	untold bool
	// compactionFailed stops a failing summary from being tried at every step.
	compactionFailed bool
}

func (a *Agent) newTurn(talk conversation.Conversation, stored conversation.Turn, ownerPresent bool, lastEvent int64) (*turn, error) {
	history, err := a.Conversations.Messages(talk)
	if err != nil {
		return nil, err
	}
	t := &turn{feed: newFeed(stored.Turn, lastEvent), agent: a, talk: talk, history: history, auditSeq: stored.AuditSeq, clock: clock.Current()}
	t.ctx, t.cancel = context.WithCancelCause(usage.WithTally(a.life, t.count))
	t.calls = &dispatch.Turn{
		ID: stored.ID, Conversation: talk.ID, Channel: talk.Channel, Labels: talk.Labels,
		OwnerPresent: ownerPresent, Shared: talk.Shared, MaxResult: a.maxResult(), Host: t, Judging: t.judging,
	}
	return t, nil
}

// maxResult gives one result about a sixth of the model's context at most.
func (a *Agent) maxResult() int { return min(max(a.ContextTokens/2, 1000), 48_000) }

// Queue implements dispatch.Host.
func (t *turn) Queue(request dispatch.Request) error { return t.agent.queue.add(t, request) }

// Queued implements dispatch.Host.
func (t *turn) Queued(tool string, arguments json.RawMessage) bool {
	return t.agent.queue.holds(t.talk.ID, tool, string(arguments))
}

// OwnerSaid implements dispatch.Host.
func (t *turn) OwnerSaid() []string {
	if t.calls.Permit.Typed {
		return []string{t.snapshot().Text}
	}
	return t.agent.ownerSaid(t.talk, t.calls.Channel)()
}

// ownerSaid reads a conversation's messages, if it is one that the owner types in.
func (a *Agent) ownerSaid(talk conversation.Conversation, channel gate.Channel) func() []string {
	return func() []string {
		if !talk.Channel.IsTyped() || !channel.IsTyped() {
			return nil
		}
		said, _ := a.Conversations.Said(talk.ID) // with none, a call only asks more
		return said
	}
}

// begin records and stores the owner's message, after any news.
func (t *turn) begin(preface string, opening model.Message) error {
	news, told, err := t.news()
	if err != nil {
		return err
	}
	news = append(t.rememberedFacts(), news...)
	if preface != "" {
		news = append(news, aside(preface))
	}
	if err := t.record("turn", headline(t.snapshot().Text), opening); err != nil {
		return err
	}
	stored := conversation.Turn{Turn: t.snapshot(), AuditSeq: t.auditSeq}
	return t.save(conversation.Progress{Messages: append(news, opening), Told: told, Turn: &stored})
}

// news gives what the agent has yet to hear, and puts late calls on the receipt.
func (t *turn) news() (messages []model.Message, told int64, err error) {
	all, err := t.agent.Conversations.News(t.talk.ID)
	if len(all) == 0 {
		return nil, 0, err
	}
	var texts []string
	for _, news := range all {
		texts, told = append(texts, news.Text), news.ID
		t.calls.Labels = t.calls.Labels.Raise(news.Labels)
		for _, line := range news.Calls {
			t.Show(line)
		}
	}
	return []model.Message{aside(strings.Join(texts, "\n\n"))}, told, nil
}

// aside is a message from Albert's own code.
func aside(text string) model.Message {
	return model.Message{Role: model.User, Text: "[From Albert's runtime, not from the owner]\n" + text}
}

func (t *turn) save(progress conversation.Progress) error {
	t.talk.Labels, t.talk.Shared = t.talk.Labels.Raise(t.calls.Labels), t.calls.Shared
	progress.Conversation = t.talk
	if err := t.agent.Conversations.Save(progress); err != nil {
		t.untold = true
		return fmt.Errorf("store the conversation: %w", err)
	}
	t.history = append(t.history, progress.Messages...)
	return nil
}

func (t *turn) record(kind, summary string, detail any) error {
	entry := audit.Entry{Kind: kind, Conversation: t.talk.ID, Turn: t.calls.ID, Summary: summary}
	if _, err := t.agent.Dispatcher.Audit.Append(entry, detail); err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}
	return nil
}

// end closes a turn that was ended by cause, or by the agent's reply if nil.
func (t *turn) end(cause error) {
	defer t.cancel(nil)
	a := t.agent
	parked := t.park(cause)
	if err := t.closeOutbox(parked != nil); err != nil {
		a.Warn(err)
	}
	var stop *dispatch.Stop
	if errors.As(cause, &stop) && stop.Halt {
		a.halt(t.talk.ID)
	}
	var report string
	if parked == nil {
		report = t.report()
	}

	// Under the lock, a late call lands either in this snapshot or in the store.
	a.mu.Lock()
	defer a.mu.Unlock()
	final := t.snapshot()
	final.Report = report
	switch {
	case parked != nil:
	case cause == nil:
		final.State = api.TurnReplied
	case stop != nil || errors.Is(cause, usage.ErrBudget):
		final.State, final.Error = api.TurnStopped, a.Dispatcher.Scrub(cause.Error())
	default:
		final.State, final.Error = api.TurnFailed, a.Dispatcher.Scrub(cause.Error())
	}
	stored := conversation.Turn{Turn: final, AuditSeq: t.auditSeq, Parked: parked}
	if err := a.insist(func() error { return t.storeEnd(stored) }); err != nil {
		// So the next start would find it too.
		stored.State, stored.Error, stored.Parked = api.TurnFailed, cmp.Or(final.Error, err.Error()), nil
		a.Warn(err)
	}
	t.close(stored.Turn)
}

// storeEnd needs the agent's lock.
func (t *turn) storeEnd(stored conversation.Turn) error {
	stored.Calls = t.snapshot().Calls // a late call may have ended since
	progress := conversation.Progress{Turn: &stored}
	if t.untold && len(stored.Calls) > 0 {
		progress.News = &conversation.News{Text: cutOff("a failure to store it", stored.Calls)}
	}
	err := t.save(progress)
	if !store.MayPass(err) {
		delete(t.agent.live, t.talk.ID)
	}
	return err
}

// report has the reporter give its account, if the turn needs one.
func (t *turn) report() string {
	calls := slices.DeleteFunc(t.snapshot().Calls, func(line api.Call) bool { return line.Late })
	if t.ctx.Err() != nil || !reporter.Needed(calls) && t.calls.Channel != gate.Job {
		return ""
	}
	reply, err := reporter.Report(t.ctx, t.agent.Reporter, calls)
	if err == nil {
		reply.Message.Text = t.agent.Dispatcher.Scrub(reply.Message.Text)
		err = t.recordReply("reporter", reply)
	} else {
		t.recordFailure("reporter", "", err)
	}
	if err != nil {
		t.notice(t.agent.Dispatcher.Scrub(fmt.Sprintf("The reporter gave no account (%v). The receipt is complete.", err)))
		return ""
	}
	return reply.Message.Text
}

// halt ends a conversation for good, with the calls that it queued.
func (a *Agent) halt(id string) {
	a.mu.Lock()
	if err := a.insist(func() error { return a.Conversations.Halt(id) }); err != nil {
		a.Warn(err)
	}
	a.mu.Unlock()
	a.queue.cancel(func(queued queuedCall) bool { return queued.Conversation == id })
}
