package provider

import (
	"errors"
	"strings"
	"testing"

	"albert/internal/model"
)

func TestOllamaRequest(t *testing.T) {
	r := newRig(t, ollamaName, hi(ollamaName))
	r.ask(fullRequest())
	sameJSON(t, r.last().body, "", `{"model":"m","stream":true,"truncate":false,"shift":false,"options":{"num_ctx":32768,"num_predict":99},
		"format":{"type":"object"},
		"tools":[{"type":"function","function":{"name":"t","description":"d","parameters":{"type":"object"}}}],
		"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Go"},
			{"role":"assistant","content":"Looking","tool_calls":[
				{"id":"a","function":{"name":"t","arguments":{"n":1}}},{"id":"b","function":{"name":"t","arguments":{}}}]},
			{"role":"tool","tool_call_id":"a","tool_name":"t","content":"(no output)"},
			{"role":"tool","tool_call_id":"b","tool_name":"t","content":"Error: no"},{"role":"user","content":"And?"}]}`)
}

func TestOllamaReply(t *testing.T) {
	r := newRig(t, ollamaName, say(`{"model":"m","message":{"thinking":"Hmm"}}
		{"model":"m","message":{"content":"So","tool_calls":[{"id":"a","function":{"name":"t","arguments":{"n":1}}},{"id":"b","function":{"name":"t"}}]}}
		{"model":"m","message":{},"done":true,"done_reason":"stop","prompt_eval_count":20,"eval_count":7}`))
	reply := r.ask(hello)
	r.ask(answer(t, hello, reply))
	equal(t, "thinking is returned", strings.Contains(r.last().body, `"thinking":"Hmm"`), true)
	reply.Message.Native = nil
	equal(t, "reply", reply, model.Reply{
		Model: "m", Stop: model.Finished, Usage: model.Usage{Input: 20, Output: 7}, Reasoning: "Hmm",
		Message: model.Message{Role: model.Assistant, Text: "So", Calls: []model.Call{
			{ID: "a", Name: "t", Arguments: `{"n":1}`}, {ID: "b", Name: "t", Arguments: `{}`},
		}},
	})
	equal(t, "stop", newRig(t, ollamaName, say(`{"done":true,"done_reason":"length"}`)).ask(hello).Stop, model.CutOff)
}

func TestOllamaNeverAnswersFromACutPrompt(t *testing.T) {
	r := newRig(t, ollamaName, say(`{"message":{"content":"Hi"},"done":true,"prompt_eval_count":32768}`))
	_, err := r.Complete(t.Context(), hello)
	equal(t, "error", errors.Unwrap(err), model.ErrContextFull)
}

func TestOllamaModelNotPulled(t *testing.T) {
	_, err := newRig(t, ollamaName, reject(404, `{"error":"model 'm' not found"}`)).Complete(t.Context(), hello)
	says(t, err, "ollama pull")
}
