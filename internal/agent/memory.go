package agent

import (
	"context"
	"fmt"

	"albert/internal/conversation"
	"albert/internal/gate"
	"albert/internal/model"
	"albert/internal/tool"
)

// Memory gives a new conversation the owner's own words, in scope.MaxResult
// bytes or so. With nothing to tell, its texts are empty.
type Memory interface {
	Facts(scope tool.Scope) (string, error)
	// Pending gives the things to do later that pass the judge again, and for the
	// owner a notice of each that does not.
	Pending(ctx context.Context, scope tool.Scope) (text string, notices []string, err error)
	// Unindex takes a conversation out of what can be recalled.
	Unindex(conversation string) error
}

// memoryScope gives memory about a sixteenth of the model's context at most.
func (t *turn) memoryScope() tool.Scope {
	return tool.Scope{
		Conversation: t.talk.ID, Turn: t.calls.ID, Channel: t.calls.Channel, Labels: t.calls.Labels,
		MaxResult: min(t.agent.ContextTokens/16*model.BytesPerToken, 6000),
	}
}

// rememberedFacts gives what goes before the first message of a conversation.
func (t *turn) rememberedFacts() []model.Message {
	if t.opens = t.agent.Memory != nil && len(t.history)+t.talk.Summarised == 0; !t.opens {
		return nil
	}
	return t.remembered(t.agent.Memory.Facts(t.memoryScope()))
}

// start runs a new turn. The judge takes time, so pending actions wait until here.
func (t *turn) start() error {
	if t.opens {
		text, notices, err := t.agent.Memory.Pending(t.ctx, t.memoryScope())
		for _, notice := range notices {
			t.notice(t.agent.Dispatcher.Scrub(notice))
		}
		if messages := t.remembered(text, err); messages != nil {
			if err := t.save(conversation.Progress{Messages: messages}); err != nil {
				return err
			}
		}
	}
	return t.loop()
}

// remembered records a text from memory and makes a message of it. Trouble with
// memory does not stop a conversation.
func (t *turn) remembered(text string, err error) []model.Message {
	text = t.agent.Dispatcher.Scrub(text)
	if text != "" && err == nil {
		err = t.record("prompt", "memories for a new conversation", map[string]string{"text": text})
	}
	if err != nil {
		t.notice(fmt.Sprintf("Memory was left out: %v.", err))
	}
	if text == "" || err != nil {
		return nil
	}
	t.calls.Labels = t.calls.Labels.Raise(gate.Private)
	return []model.Message{aside(text)}
}
