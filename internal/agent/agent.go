// Package agent runs turns: it asks the model for a step, hands the step's
// calls to dispatch, and goes round until the model has replied.
package agent

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"albert/api"
	"albert/internal/conversation"
	"albert/internal/dispatch"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/model"
	"albert/internal/visible"
)

// Options are an agent's parts and limits. Every field is required.
type Options struct {
	Model, Reporter model.Model
	Dispatcher      *dispatch.Dispatcher
	Conversations   conversation.Store
	// Persona is the path of the owner's persona.md.
	Persona                     string
	Workspaces, References      []string
	ContextTokens, StepsPerTurn int
	// Zone is the owner's time zone. Nil means the machine's.
	Zone *time.Location
	// Memory, if set, opens each new conversation.
	Memory Memory
	// Warn hears of errors that no turn can report.
	Warn func(error)
}

// Agent runs every conversation's turns.
type Agent struct {
	Options
	queue *queue
	// life ends when a drain runs out of time.
	life context.Context
	kill context.CancelCauseFunc
	work sync.WaitGroup

	mu sync.Mutex
	// live holds the running turn of each conversation, until its end is stored.
	live map[string]*turn
	// arrears are the writes that the store has yet to take. While retrying, a timer is set for them.
	arrears  []func() error
	retrying bool
	// draining refuses new turns; parking also pauses running ones between steps.
	draining, parking bool
	// lastPrompt is the system prompt that the audit log last got.
	lastPrompt string
}

// maxRunningTurns bounds the turns that run at once.
const maxRunningTurns = 64

var (
	errStopped  = &dispatch.Stop{Reason: "The owner stopped the turn."}
	errShutdown = &dispatch.Stop{Reason: "Albert was shut down."}
)

// Open starts an agent, and takes up what the last one left unfinished.
func Open(options Options) (*Agent, error) {
	a := &Agent{Options: options, live: map[string]*turn{}}
	a.life, a.kill = context.WithCancelCause(context.Background())
	a.queue = newQueue(a)
	if err := errors.Join(a.recoverTurns(), a.queue.recover()); err != nil {
		a.kill(errShutdown)
		a.Drain(context.Background(), true)
		return nil, err
	}
	return a, nil
}

// Origin is where a message came from.
type Origin struct {
	Channel gate.Channel
	// Turn, when set, is the id to give the turn. Starting it again gives the turn
	// that has it, so a message that is delivered twice is answered once.
	Turn string
	// Labels are those of the message's own text.
	Labels gate.Labels
	// Permit is what the turn may use, if it is the run of a job.
	Permit gate.Permit
	// Aside is what Albert's own code tells the agent before the message.
	Aside string
}

// Start stores the owner's message and starts a turn on it.
func (a *Agent) Start(channel gate.Channel, request api.TurnRequest) (api.Turn, error) {
	return a.StartFrom(Origin{Channel: channel}, request)
}

// StartFrom is Start for a message that a channel or a schedule relays.
func (a *Agent) StartFrom(origin Origin, request api.TurnRequest) (api.Turn, error) {
	opening, err := a.opening(request)
	if err != nil {
		return api.Turn{}, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if origin.Turn != "" {
		stored, err := a.Conversations.Turn(origin.Turn)
		if _, missing := errors.AsType[*api.Error](err); !missing {
			return stored.Turn, err
		}
	}
	talk, err := a.admit(origin.Channel, request)
	if err != nil {
		return api.Turn{}, err
	}
	talk.Labels = talk.Labels.Raise(origin.Labels)
	state := api.Turn{
		ID: cmp.Or(origin.Turn, home.NewID()), Conversation: talk.ID, State: api.TurnRunning, Started: time.Now(),
		Text: a.Dispatcher.Scrub(request.Text), Calls: []api.Call{},
	}
	for _, attachment := range request.Attachments {
		state.Attachments = append(state.Attachments, a.Dispatcher.Scrub(attachment.Name))
		talk.Labels = talk.Labels.Raise(gate.Private | gate.Untrusted)
	}
	t, err := a.newTurn(talk, conversation.Turn{Turn: state, AuditSeq: a.Dispatcher.Audit.Head()}, request.Wait, 0)
	if err != nil {
		return api.Turn{}, err
	}
	// A conversation keeps the channel that it began on; a turn has its own.
	t.calls.Channel, t.calls.Permit = origin.Channel, origin.Permit
	if err := t.begin(origin.Aside, opening); err != nil {
		return api.Turn{}, err
	}
	started := t.snapshot()
	a.launch(t, t.start)
	return started, nil
}

// admit finds or makes the conversation of a new turn. It needs a.mu.
func (a *Agent) admit(channel gate.Channel, request api.TurnRequest) (conversation.Conversation, error) {
	var none conversation.Conversation
	switch owed := a.payArrears(); {
	case a.draining:
		return none, api.ErrRestarting
	case owed != nil:
		return none, owed
	case len(a.live) >= maxRunningTurns:
		return none, api.Conflict("%d turns are running, which is the limit; wait for one to end", maxRunningTurns)
	case request.Conversation == "":
		return conversation.Conversation{ID: home.NewID(), Title: headline(a.Dispatcher.Scrub(request.Text)), Channel: channel}, nil
	case a.live[request.Conversation] != nil:
		return none, api.Conflict("this conversation has a turn under way; wait for it or stop it (`albert approvals list` shows whether it waits for you)")
	}
	talk, err := a.Conversations.Get(request.Conversation)
	if err == nil && talk.Halted {
		err = api.Conflict("this conversation was halted and cannot go on (`albert alerts` says why); start a new one")
	}
	return talk, err
}

// headline is the start of a message, on one line.
func headline(text string) string { return visible.Squeeze(visible.Clip(text, 80)) }

// launch runs a turn to its end. It needs a.mu.
func (a *Agent) launch(t *turn, body func() error) {
	a.live[t.talk.ID] = t
	a.work.Go(func() { t.end(body()) })
}

// find gives the running turn with that id, or nil. It needs a.mu.
func (a *Agent) find(id string) *turn {
	for _, t := range a.live {
		if t.calls.ID == id {
			return t
		}
	}
	return nil
}

// Stop ends a turn with its processes, and drops the calls that it queued.
func (a *Agent) Stop(id string) error {
	a.queue.cancel(func(queued queuedCall) bool { return queued.Turn == id })
	a.mu.Lock()
	defer a.mu.Unlock()
	if t := a.find(id); t != nil {
		t.cancel(errStopped)
		return nil
	}
	stored, err := a.Conversations.Turn(id)
	if err == nil && stored.State == api.TurnRunning {
		return api.ErrRestarting
	}
	return err
}

// Turn gives a turn as it stands.
func (a *Agent) Turn(id string) (api.Turn, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if t := a.find(id); t != nil {
		return t.snapshot(), nil
	}
	stored, err := a.Conversations.Turn(id)
	return stored.Turn, err
}

// Watch sends a turn's events whose ids are above after, until it ends or parks.
func (a *Agent) Watch(ctx context.Context, id string, after int64, send func([]api.Event) error) error {
	a.mu.Lock()
	t := a.find(id)
	a.mu.Unlock()
	if t != nil {
		return t.follow(ctx, after, send)
	}
	stored, err := a.Conversations.Turn(id)
	if err != nil {
		return err
	}
	if stored.State == api.TurnRunning {
		return api.ErrRestarting
	}
	return send([]api.Event{{ID: max(after+1, firstEventID()), Type: api.EventDone, Turn: &stored.Turn}})
}

// Transcript gives a conversation with its turns.
func (a *Agent) Transcript(id string) (api.Transcript, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	talk, err := a.Conversations.Get(id)
	if err != nil {
		return api.Transcript{}, err
	}
	turns, err := a.Conversations.Turns(id)
	transcript := api.Transcript{Conversation: talk.Public(), Turns: make([]api.Turn, len(turns))}
	for i, stored := range turns {
		transcript.Turns[i] = stored.Turn
		if t := a.live[id]; t != nil && t.calls.ID == stored.ID {
			transcript.Turns[i] = t.snapshot()
		}
	}
	return transcript, err
}

// Drain refuses new turns and waits for the running ones, stopping them if ctx
// ends first. A turn that waits for the owner is parked for the next agent to
// take up. With park, so is every turn at the end of its step.
func (a *Agent) Drain(ctx context.Context, park bool) {
	a.mu.Lock()
	a.draining, a.parking = true, park
	a.mu.Unlock()
	a.Dispatcher.Desk.Close()
	a.queue.close()
	defer context.AfterFunc(ctx, func() { a.kill(errShutdown) })()
	a.work.Wait()
	a.giveUpArrears()
}
