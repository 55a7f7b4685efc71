package provider

import (
	"errors"
	"testing"

	"albert/internal/model"
)

const reasonedResponse = `{"object":"response","model":"m-1","status":"completed","error":null,
	"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":64},"output_tokens":9},
	"output":[{"type":"reasoning","id":"rs_1","summary":[],"content":[],"encrypted_content":"sealed"},{"type":"reasoning","id":"rs_2"},
		{"type":"message","id":"msg_1","phase":"commentary","content":[{"type":"output_text","text":"Looking"}]},
		{"type":"function_call","id":"fc_1","call_id":"a","name":"t","arguments":"{\"n\":1}"},
		{"type":"function_call","id":"fc_2","call_id":"b","name":"t","arguments":"{}"}]}`

func TestResponsesRequest(t *testing.T) {
	r := newRig(t, openAIName, hi(openAIName))
	r.ask(fullRequest())
	equal(t, "key", r.last().Header.Get("Authorization"), "Bearer "+decoyKey)
	sameJSON(t, r.last().body, "", `{"model":"m","stream":true,"store":false,"include":["reasoning.encrypted_content"],"max_output_tokens":99,
		"text":{"format":{"type":"json_schema","name":"reply","strict":true,"schema":{"type":"object"}}},
		"tools":[{"type":"function","name":"t","description":"d","parameters":{"type":"object"},"strict":false}],
		"instructions":"Be brief.",
		"input":[{"type":"message","role":"user","content":[{"type":"input_text","text":"Go"}]},
			{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Looking"}]},
			{"type":"function_call","call_id":"a","name":"t","arguments":"{\"n\":1}"},{"type":"function_call","call_id":"b","name":"t","arguments":"{}"},
			{"type":"function_call_output","call_id":"a","output":"(no output)"},{"type":"function_call_output","call_id":"b","output":"Error: no"},
			{"type":"message","role":"user","content":[{"type":"input_text","text":"And?"}]}]}`)
}

func TestResponsesReasoningReturns(t *testing.T) {
	for name, body := range map[string]string{
		"plain JSON": reasonedResponse,
		"streamed": sse(`{"type":"response.created","response":{"status":"in_progress"}}`,
			`{"type":"response.output_item.added","item":{"type":"reasoning"}}`,
			`{"type":"response.output_text.delta","delta":"Look"}`, `{"type":"response.output_text.delta","delta":"ing"}`,
			`{"type":"response.function_call_arguments.delta","delta":"{"}`,
			`{"type":"response.completed","response":`+reasonedResponse+`}`),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, openAIName, say(body))
			reply := r.ask(hello)
			equal(t, "model", reply.Model, "m-1")
			equal(t, "usage", reply.Usage, model.Usage{Input: 36, Cached: 64, Output: 9})
			r.ask(answer(t, hello, reply))
			sameJSON(t, r.last().body, "input", `[{"type":"message","role":"user","content":[{"type":"input_text","text":"Hello"}]},
				{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"sealed"},
				{"type":"message","role":"assistant","phase":"commentary","content":[{"type":"output_text","text":"Looking"}]},
				{"type":"function_call","call_id":"a","name":"t","arguments":"{\"n\":1}"},{"type":"function_call","call_id":"b","name":"t","arguments":"{}"},
				{"type":"function_call_output","call_id":"a","output":"ok"},{"type":"function_call_output","call_id":"b","output":"ok"}]`)
		})
	}
}

func TestResponsesStops(t *testing.T) {
	for fields, want := range map[string]model.Stop{
		`"status":"completed"`: model.Finished,
		`"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}`:                        model.CutOff,
		`"status":"incomplete","incomplete_details":{"reason":"content_filter"}`:                           model.Refused,
		`"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"No"}]}]`: model.Refused,
	} {
		equal(t, fields, newRig(t, openAIName, say(`{"object":"response",`+fields+`}`)).ask(hello).Stop, want)
	}
}

func TestResponsesFailInTheStream(t *testing.T) {
	for event, want := range map[string]error{
		`{"type":"response.failed","response":{"status":"failed","error":{"code":"context_length_exceeded","message":"x"}}}`: model.ErrContextFull,
		`{"type":"error","code":"server_error","message":"x"}`:                                                               model.ErrUnavailable,
	} {
		_, err := newRig(t, openAIName, say(sse(event))).Complete(t.Context(), hello)
		equal(t, event, errors.Unwrap(err), want)
	}
}
