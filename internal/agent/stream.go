package agent

import (
	"strings"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/model"
	"albert/internal/visible"
)

// stream makes one request and shows its text as it comes. A provider knows its
// own key and could echo it, so the reply is scrubbed like any other text.
func (t *turn) stream(request model.Request) (model.Reply, error) {
	scrub := t.agent.Dispatcher.Scrub
	shown := false
	var heard strings.Builder
	words := wordBuffer{emit: func(text string) {
		if !shown {
			text = strings.TrimLeft(text, "\n")
		}
		if text != "" {
			t.say(scrub(text), !shown)
			shown = true
		}
	}}
	request.OnText = func(delta string) {
		heard.WriteString(delta)
		words.write(delta)
	}
	reply, err := t.agent.Model.Complete(t.ctx, request)
	if heard.Len() == 0 {
		words.write(reply.Message.Text)
	}
	words.flush()

	message := &reply.Message
	message.Role, message.Text = model.Assistant, scrub(message.Text)
	for i, call := range message.Calls {
		message.Calls[i] = model.Call{ID: scrub(call.ID), Name: scrub(call.Name), Arguments: scrub(call.Arguments)}
	}
	if native := string(message.Native); scrub(native) != native {
		message.Native = nil
	}
	if err != nil {
		t.recordFailure("agent", heard.String(), err)
	}
	return reply, err
}

// recordFailure logs a request that gave no usable reply, with any text that came.
func (t *turn) recordFailure(role, text string, failure error) {
	d := t.agent.Dispatcher
	reason := d.Scrub(failure.Error())
	entry := audit.Entry{
		Kind: "model", Conversation: t.talk.ID, Turn: t.calls.ID, Outcome: string(api.Failed), Summary: role + ": " + visible.Clip(reason, 200),
	}
	if _, err := d.Audit.Append(entry, map[string]string{"error": reason, "text": d.Scrub(text)}); err != nil {
		t.agent.Warn(err)
	}
}

// wordBuffer holds back an unfinished word, so that no key is emitted in halves.
type wordBuffer struct {
	emit func(string)
	held []byte
}

func (w *wordBuffer) write(delta string) {
	word := len(delta)
	for word > 0 && delta[word-1] > ' ' && delta[word-1] < 0x7f {
		word--
	}
	if word > 0 {
		w.held = append(w.held, delta[:word]...)
		w.flush()
	}
	w.held = append(w.held, delta[word:]...)
}

func (w *wordBuffer) flush() {
	w.emit(string(w.held))
	w.held = w.held[:0]
}
