package provider

import (
	"strings"
	"testing"

	"albert/internal/model"
	"albert/internal/plainjson"
)

var anthropicThinks = sse(
	`{"type":"message_start","message":{"model":"m-1","usage":{"input_tokens":5,"cache_creation_input_tokens":10,"cache_read_input_tokens":100,"output_tokens":1}}}`,
	`{"type":"ping"}`,
	`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
	`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"sealed-1"}}`,
	`{"type":"content_block_stop","index":0}`,
	`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}`,
	`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Één "}}`,
	`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"a","name":"t","input":{}}}`,
	`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"n\":"}}`,
	`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"1}"}}`,
	`{"type":"content_block_start","index":3,"content_block":{"type":"redacted_thinking","data":"sealed-2"}}`,
	`{"type":"content_block_start","index":4,"content_block":{"type":"thinking","thinking":""}}`,
	`{"type":"content_block_delta","index":4,"delta":{"type":"thinking_delta","thinking":"a < b"}}`,
	`{"type":"content_block_delta","index":4,"delta":{"type":"signature_delta","signature":"sealed-3"}}`,
	`{"type":"content_block_start","index":5,"content_block":{"type":"text","text":"two"}}`,
	`{"type":"content_block_start","index":6,"content_block":{"type":"tool_use","id":"b","name":"t","input":{}}}`,
	`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":42}}`,
	`{"type":"message_stop"}`,
)

func TestAnthropicRequest(t *testing.T) {
	r := newRig(t, anthropicName, hi(anthropicName))
	r.ask(fullRequest())
	equal(t, "key", r.last().Header.Get("X-Api-Key"), decoyKey)
	equal(t, "version", r.last().Header.Get("Anthropic-Version"), "2023-06-01")
	const cached = `"cache_control":{"type":"ephemeral"}`
	sameJSON(t, r.last().body, "", `{"model":"m","stream":true,"max_tokens":99,
		"output_config":{"format":{"type":"json_schema","schema":{"type":"object"}}},
		"tools":[{"name":"t","description":"d","input_schema":{"type":"object"},`+cached+`}],
		"system":[{"type":"text","text":"Be brief.",`+cached+`}],
		"messages":[{"role":"user","content":[{"type":"text","text":"Go",`+cached+`}]},
			{"role":"assistant","content":[{"type":"text","text":"Looking"},
				{"type":"tool_use","id":"a","name":"t","input":{"n":1}},{"type":"tool_use","id":"b","name":"t","input":{}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"(no output)"},
				{"type":"tool_result","tool_use_id":"b","content":"no","is_error":true},{"type":"text","text":"And?",`+cached+`}]}]}`)

	r.ask(longHistory(10))
	equal(t, "cache marks", strings.Count(r.last().body, cached), 4)
}

func TestAnthropicThinkingReturnsInOrder(t *testing.T) {
	r := newRig(t, anthropicName, say(anthropicThinks))
	reply := r.ask(hello)
	r.ask(answer(t, hello, reply))
	reply.Message.Native = nil
	equal(t, "reply", reply, model.Reply{
		Model: "m-1", Stop: model.Finished, Usage: model.Usage{Input: 15, Cached: 100, Output: 42}, Reasoning: "a < b",
		Message: model.Message{Role: model.Assistant, Text: "Één two", Calls: []model.Call{
			{ID: "a", Name: "t", Arguments: `{"n":1}`}, {ID: "b", Name: "t", Arguments: `{}`},
		}},
	})
	sameJSON(t, r.last().body, "messages", `[{"role":"user","content":[{"type":"text","text":"Hello"}]},
		{"role":"assistant","content":[{"type":"thinking","thinking":"","signature":"sealed-1"},{"type":"text","text":"Één "},
			{"type":"tool_use","id":"a","name":"t","input":{"n":1}},{"type":"redacted_thinking","data":"sealed-2"},
			{"type":"thinking","thinking":"a < b","signature":"sealed-3"},{"type":"text","text":"two"},
			{"type":"tool_use","id":"b","name":"t","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"ok"},{"type":"tool_result","tool_use_id":"b","content":"ok"}]}]`)
}

func TestAnthropicUnstreamedStops(t *testing.T) {
	said := model.Message{Text: "So", Calls: []model.Call{{ID: "a", Name: "t", Arguments: `{"n":1}`}}}
	for reason, want := range map[string]model.Reply{
		"tool_use":                      {Stop: model.Finished, Message: said},
		"max_tokens":                    {Stop: model.CutOff, Message: said},
		"model_context_window_exceeded": {Stop: model.CutOff, Message: said},
		"refusal":                       {Stop: model.Refused},
	} {
		want.Model, want.Message.Role, want.Usage = "m-1", model.Assistant, model.Usage{Input: 3, Output: 4}
		want.Reasoning = "unsigned"
		r := newRig(t, anthropicName, say(`{"type":"message","model":"m-1","stop_reason":"`+reason+`","usage":{"input_tokens":3,"output_tokens":4},
			"content":[{"type":"thinking","thinking":"unsigned"},{"type":"text","text":"So"},{"type":"tool_use","id":"a","name":"t","input":{"n":1}}]}`))
		equal(t, reason, r.ask(hello), want)
	}
}

func TestAnthropicNeedsMessageStop(t *testing.T) {
	r := newRig(t, anthropicName, say(strings.TrimSuffix(anthropicThinks, sse(`{"type":"message_stop"}`))))
	_, err := r.Complete(t.Context(), hello)
	says(t, err, "broke off")
}

func TestSchemaBoundsAreLeftOutForAnthropicOnly(t *testing.T) {
	const plain = `{"properties":{"z":{"items":{"anyOf":[{"type":"string"},true]}},"maxLength":{"const":{"minItems":1}}},"required":["z"]}`
	const bounded = `{"properties":{"z":{"minItems":2,"items":{"anyOf":[{"type":"string","maxLength":9},true]},"maxItems":2},` +
		`"maxLength":{"const":{"minItems":1}}},"required":["z"]}`
	request := hello
	request.Schema = []byte(bounded)
	for dialect, want := range map[dialect]string{
		anthropic{}: plain, chat{provider: openRouterName, model: "anthropic/m"}: plain,
		chat{}: bounded, responses{}: bounded, ollama{}: bounded,
	} {
		if body, err := plainjson.Marshal(dialect.body(request, history{})); err != nil || !strings.Contains(string(body), want) {
			t.Errorf("%+v sends %s, %v", dialect, body, err)
		}
	}
}
