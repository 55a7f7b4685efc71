package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"albert/api"
	"albert/internal/alert"
	"albert/internal/conversation"
	"albert/internal/dispatch"
	"albert/internal/home"
	"albert/internal/model"
	"albert/internal/tool"
	"albert/internal/wording"
)

// maxCallsPerStep bounds the calls in one reply of the model.
const maxCallsPerStep = 200

// errPaused parks a turn between two steps, or in its review.
var errPaused = errors.New("paused for a restart")

// step is one reply of the model, with its calls' results so far.
type step struct {
	Message  model.Message      `json:"message"`
	Requests []dispatch.Request `json:"requests"`
	Results  []model.Result     `json:"results"`
}

// loop runs steps until the agent replies with no call.
func (t *turn) loop() error {
	if err := t.loadPrompt(); err != nil {
		return err
	}
	for ; t.steps < t.agent.StepsPerTurn; t.steps++ {
		if t.agent.isParking() {
			return errPaused
		}
		reply, err := t.askModel()
		if err != nil {
			return err
		}
		if len(reply.Message.Calls) == 0 {
			if err := t.conclude(reply); err != nil {
				return err
			}
			t.openReview()
			return t.review()
		}
		if t.step, err = newStep(reply, t.agent.Dispatcher.Tools); err != nil {
			return err
		}
		if err := t.runStep(); err != nil {
			return err
		}
	}
	return &dispatch.Stop{Reason: fmt.Sprintf(
		"The turn reached its limit of %d steps. Say \"go on\" to continue, or raise steps_per_turn with `albert config`.", t.steps)}
}

func (a *Agent) isParking() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.parking
}

// askModel gets the next reply, making room in the context if it must.
func (t *turn) askModel() (model.Reply, error) {
	request := t.fittingRequest()
	reply, err := t.stream(request)
	if errors.Is(err, model.ErrContextFull) {
		if failure := t.compact(min(t.agent.ContextTokens, request.Tokens())); failure != nil {
			err = fmt.Errorf("%w, and it could not be summarised (%w); nothing was lost, and a new conversation will work", err, failure)
		} else {
			reply, err = t.stream(t.request())
		}
	}
	if t.ctx.Err() != nil {
		return model.Reply{}, context.Cause(t.ctx)
	}
	if err != nil {
		return model.Reply{}, err
	}
	return reply, t.recordReply("agent", reply)
}

// recordReply logs a model's reply, with its reasoning. Dispatch logs its calls.
func (t *turn) recordReply(role string, reply model.Reply) error {
	summary := fmt.Sprintf("%s: %s, %s", role, wording.Plural(len(reply.Message.Calls), "call"), wording.Plural(reply.Usage.Output, "token"))
	reply.Message.Calls, reply.Message.Native = nil, nil
	reply.Model = t.agent.Dispatcher.Scrub(reply.Model)
	return t.record("model", summary, struct {
		model.Reply
		Reasoning string `json:"reasoning,omitempty"`
	}{reply, t.agent.Dispatcher.Scrub(reply.Reasoning)})
}

func (t *turn) conclude(reply model.Reply) error {
	switch {
	case reply.Stop == model.CutOff:
		t.notice("The reply was cut off at the model's length limit. Say \"go on\" for the rest.")
	case reply.Stop == model.Refused:
		t.notice("The model's provider refused to answer.")
	case reply.Message.Text == "":
		t.notice("The model ended the turn without a word.")
	}
	if reply.Message.Text == "" {
		return nil
	}
	return t.save(conversation.Progress{Messages: []model.Message{reply.Message}})
}

func newStep(reply model.Reply, tools *tool.Registry) (*step, error) {
	if count := len(reply.Message.Calls); count > maxCallsPerStep {
		return nil, &dispatch.Stop{Reason: fmt.Sprintf("The model made %d calls at once, and the limit is %d. None of them ran.", count, maxCallsPerStep)}
	}
	var unfit string
	switch reply.Stop {
	case model.Finished:
	case model.CutOff:
		unfit = "the reply was cut off at the model's length limit, so no call in it ran; do it in smaller parts"
	default:
		unfit = "the model's provider broke off the reply, so no call in it ran"
	}
	next := &step{Message: reply.Message}
	for _, call := range reply.Message.Calls {
		name, arguments := tools.Unwrap(call.Name, call.Arguments)
		next.Requests = append(next.Requests, dispatch.Request{ID: home.NewID(), Tool: name, Arguments: arguments, Unfit: unfit})
	}
	return next, nil
}

// runStep dispatches the calls that have no result yet. A reply is stored only
// together with all its results, so that any history can be gone on from.
func (t *turn) runStep() error {
	s := t.step
	results, stop := t.agent.Dispatcher.Step(t.ctx, t.calls, s.Requests[len(s.Results):])
	for _, result := range results {
		call := s.Message.Calls[len(s.Results)]
		failed := !slices.Contains([]api.Outcome{api.Done, api.Proposed, api.Held}, result.Line.Outcome)
		t.loops.note(result)
		s.Results = append(s.Results, model.Result{ID: call.ID, Name: call.Name, Text: result.Text, Failed: failed, Images: result.Images})
	}
	if len(s.Results) < len(s.Requests) {
		return stop
	}
	t.step = nil
	news, told, err := t.news()
	messages := append([]model.Message{s.Message, {Role: model.User, Results: s.Results}}, news...)
	if err := errors.Join(stop, err, t.save(conversation.Progress{Messages: messages, Told: told})); err != nil {
		return err
	}
	return errors.Join(t.explainHiddenFiles(results), t.loops.endStep())
}

// explainHiddenFiles tells the owner why a command may have missed a file. It
// waits for a command, which has paid for the walk through the workspace.
func (t *turn) explainHiddenFiles(results []dispatch.Result) error {
	if !slices.ContainsFunc(results, func(r dispatch.Result) bool { return r.Effects.Command }) {
		return nil
	}
	d := t.agent.Dispatcher
	for _, warning := range d.Files.Warnings() {
		dismissed, err := d.Alerts.Raise(alert.Files, warning, t.talk.ID, warning)
		if err != nil {
			return err
		}
		if !dismissed {
			t.notice(warning)
		}
	}
	return nil
}
