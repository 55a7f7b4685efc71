package provider

import (
	"encoding/json"
	"strings"
	"testing"

	"albert/internal/model"
)

func callChunks(fragments ...string) string {
	for i, fragment := range fragments {
		fragments[i] = `{"choices":[{"delta":{"tool_calls":[` + fragment + `]}}]}`
	}
	return sse(append(fragments, `{"choices":[{"finish_reason":"stop"}]}`, `[DONE]`)...)
}

// fullRequest has one of everything.
func fullRequest() model.Request {
	return model.Request{
		System: "Be brief.", Tools: []model.Tool{{Name: "t", Description: "d", Schema: json.RawMessage(`{"type":"object"}`)}},
		Schema: json.RawMessage(`{"type":"object"}`), MaxTokens: 99,
		Messages: []model.Message{
			user("Go"),
			{Role: model.Assistant, Text: "Looking", Calls: []model.Call{{ID: "a", Name: "t", Arguments: `{"n":1}`}, {ID: "b", Name: "t", Arguments: `{}`}}},
			{Role: model.User, Text: "And?", Results: []model.Result{{ID: "a", Name: "t"}, {ID: "b", Name: "t", Text: "no", Failed: true}}},
		},
	}
}

func TestChatRequest(t *testing.T) {
	r := newRig(t, compatibleName, hi(compatibleName))
	r.ask(fullRequest())
	sameJSON(t, r.last().body, "", `{"model":"m","stream":true,"stream_options":{"include_usage":true},"max_tokens":99,
		"response_format":{"type":"json_schema","json_schema":{"name":"reply","strict":true,"schema":{"type":"object"}}},
		"tools":[{"type":"function","function":{"name":"t","description":"d","parameters":{"type":"object"}}}],
		"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Go"},
			{"role":"assistant","content":"Looking","tool_calls":[
				{"id":"a","type":"function","function":{"name":"t","arguments":"{\"n\":1}"}},
				{"id":"b","type":"function","function":{"name":"t","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"a","content":"(no output)"},{"role":"tool","tool_call_id":"b","content":"Error: no"},
			{"role":"user","content":"And?"}]}`)

	body := chat{host: "api.openai.com"}.body(fullRequest(), history{}).(chatRequest)
	equal(t, "bounds at OpenAI", [2]int{body.MaxTokens, body.MaxCompletionTokens}, [2]int{0, 99})
}

func TestChatCallsInEveryStyle(t *testing.T) {
	const a, b = `"arguments":"{\"n\":1}"`, `"arguments":"{\"n\":2}"`
	for name, body := range map[string]string{
		"interleaved": callChunks(
			`{"index":0,"id":"x","function":{"name":"t","arguments":""}}`, `{"index":1,"id":"y","function":{"name":"t","arguments":"{\"n\""}}`,
			`{"index":0,"function":{`+a+`}}`, `{"index":1,"id":null,"function":{"name":null,"arguments":":2}"}}`),
		"no index":       callChunks(`{"id":"x","function":{"name":"t"}}`, `{"function":{`+a+`}}`, `{"id":"y","function":{"name":"t",`+b+`}}`),
		"no index or id": callChunks(`{"function":{"name":"t",` + a + `}},{"function":{"name":"t",` + b + `}}`),
		"one index":      callChunks(`{"index":0,"id":"x","function":{"name":"t",`+a+`}}`, `{"index":0,"id":"y","function":{"name":"t",`+b+`}}`),
		"one id":         callChunks(`{"index":0,"id":"x","function":{"name":"t",`+a+`}}`, `{"index":1,"id":"x","function":{"name":"t",`+b+`}}`),
		"odd ids":        callChunks(`{"index":7,"id":"t:0\u001b","function":{"name":"t",`+a+`}}`, `{"index":-1,"id":"`+strings.Repeat("y", 99)+`","function":{"name":"t",`+b+`}}`),
		"name repeated": callChunks(
			`{"index":0,"id":"x","function":{"name":"t","arguments":"{\"n\":"}}`, `{"index":0,"id":"x","function":{"name":"t","arguments":"1}"}}`,
			`{"index":0,"id":"x","function":{"name":"t","arguments":""}}`, `{"index":1,"id":"y","function":{"name":"t",`+b+`}}`),
		"unstreamed objects": `{"choices":[{"message":{"content":null,"tool_calls":[
			{"function":{"name":"t","arguments":{"n":1}}},{"function":{"name":"t","arguments":{"n":2}}}]}}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			calls := newRig(t, compatibleName, say(body)).ask(hello).Message.Calls
			if len(calls) != 2 || calls[0].ID == calls[1].ID || !identifier(calls[0].ID, 40) || !identifier(calls[1].ID, 40) {
				t.Fatalf("want two calls with their own plain IDs, got %+v", calls)
			}
			calls[0].ID, calls[1].ID = "", ""
			equal(t, "calls", calls, []model.Call{{Name: "t", Arguments: `{"n":1}`}, {Name: "t", Arguments: `{"n":2}`}})
		})
	}
}

func TestCallIDsAreUniqueInAConversation(t *testing.T) {
	r := newRig(t, compatibleName, say(callChunks(`{"id":"call_0","function":{"name":"t"}}`)))
	first := r.ask(hello)
	equal(t, "first", first.Message.Calls, []model.Call{{ID: "call_0", Name: "t", Arguments: "{}"}})
	equal(t, "ID is repeated", r.ask(answer(t, hello, first)).Message.Calls[0].ID == "call_0", false)
}

func TestChatFraming(t *testing.T) {
	const text, stop = `{"choices":[{"delta":{"content":"Hi"}}]}`, `{"choices":[{"finish_reason":"stop"}]}`
	for name, body := range map[string]string{
		"CRLF, BOM, comments": "\ufeff: hello\r\n\r\nevent: chunk\r\ndata:" + text + "\r\n\r\ndata: [DONE]\r\n\r\n",
		"data on two lines":   "data: {\"choices\":\ndata: [{\"delta\":{\"content\":\"Hi\"}}]}\n\n" + sse(chatDone),
		"no [DONE]":           sse(text, stop),
		"no last blank line":  sse(text) + "data: [DONE]",
		"empty events":        sse(`{"choices":[]}`, ``, `{}`, text, `[DONE]`),
		"summary at the end":  sse(text, `{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}`),
		"plain JSON":          "\n\n" + `{"choices":[{"message":{"content":"Hi"}}]}`,
		"content in parts":    `{"choices":[{"message":{"content":[{"type":"thinking"},{"type":"text","text":"Hi"}]}}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			reply := newRig(t, compatibleName, say(body)).ask(hello)
			equal(t, "message", reply.Message, model.Message{Role: model.Assistant, Text: "Hi"})
			equal(t, "stop", reply.Stop, model.Finished)
		})
	}
}

func TestChatStopsAndUsage(t *testing.T) {
	call := `{"model":"m-1","choices":[{"delta":{"content":"So","tool_calls":[{"id":"x","function":{"name":"t","arguments":"{\"n"}}]}}]}`
	usage := `{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":5,"total_tokens":120,"prompt_tokens_details":{"cached_tokens":70}}}`
	partial := model.Message{Text: "So", Calls: []model.Call{{ID: "x", Name: "t", Arguments: `{"n`}}}
	for ending, want := range map[string]model.Reply{
		`{"finish_reason":"tool_calls"}`:     {Stop: model.Finished, Message: partial},
		`{"finish_reason":"length"}`:         {Stop: model.CutOff, Message: partial},
		`{"finish_reason":"content_filter"}`: {Stop: model.Refused},
		`{"delta":{"refusal":"No."}}`:        {Stop: model.Refused, Message: model.Message{Text: "No."}},
	} {
		want.Model, want.Message.Role, want.Usage = "m-1", model.Assistant, model.Usage{Input: 30, Cached: 70, Output: 20}
		r := newRig(t, compatibleName, say(sse(call, `{"choices":[`+ending+`]}`, `{"choices":[{"finish_reason":"stop"}]}`, usage, chatDone)))
		equal(t, ending, r.ask(hello), want)
	}
}

func TestChatErrorInAChoice(t *testing.T) {
	r := newRig(t, openRouterName, say(sse(`{"choices":[{"finish_reason":"error","error":{"code":502,"message":"Upstream fell over"}}]}`, chatDone)))
	_, err := r.Complete(t.Context(), hello)
	says(t, err, "HTTP 502: Upstream fell over")
}

func TestGeminiSignatures(t *testing.T) {
	const signature = `"extra_content":{"google":{"thought_signature":"sig"}}`
	r := newRig(t, geminiName, say(callChunks(`{"id":"x","function":{"name":"t"},`+signature+`}`)))
	r.ask(answer(t, hello, r.ask(hello)))
	equal(t, "own signature is returned", strings.Contains(r.last().body, signature), true)
	equal(t, "own call is excused", strings.Contains(r.last().body, unsignedCall), false)
	r.ask(fullRequest())
	equal(t, "excuses for another model's step", strings.Count(r.last().body, unsignedCall), 1)
}

func TestOpenRouter(t *testing.T) {
	details := func(entry string) string { return `{"choices":[{"delta":{"reasoning_details":[` + entry + `]}}]}` }
	r := newRig(t, openRouterName, say(sse(
		details(`{"type":"reasoning.text","text":"Let "}`), details(`{"type":"reasoning.text","text":"me"}`),
		details(`{"type":"reasoning.text","signature":"sig"}`), details(`{"type":"reasoning.encrypted","data":"x","index":1}`),
	)+sayingHi[compatibleName].start+sse(chatDone)))
	r.dialect = chat{provider: openRouterName, model: "anthropic/m"}
	request := hello
	request.Tools = []model.Tool{readTool}
	r.ask(answer(t, request, r.ask(request)))
	sameJSON(t, r.last().body, "provider", `{"require_parameters":true,"allow_fallbacks":false,"data_collection":"deny"}`)
	sameJSON(t, r.last().body, "response_format", `null`)
	sameJSON(t, r.last().body, "cache_control", `{"type":"ephemeral"}`)
	sameJSON(t, r.last().body, "messages", `[{"role":"user","content":"Hello"},
		{"role":"assistant","content":"Hi","reasoning_details":[
			{"type":"reasoning.text","index":0,"text":"Let me","signature":"sig"},{"type":"reasoning.encrypted","index":1,"data":"x"}]},
		{"role":"user","content":"Go on"}]`)
}

func TestChatThoughtsAreKeptAndNotShown(t *testing.T) {
	r := newRig(t, compatibleName, say(sse(`{"choices":[{"delta":{"reasoning_content":"Hmm"}}]}`)+sayingHi[compatibleName].start+sse(chatDone)))
	r.ask(answer(t, hello, r.ask(hello)))
	equal(t, "returned", strings.Contains(r.last().body, `"content":"Hi","reasoning_content":"Hmm"`), true)
}

func TestReasoningIsGivenOnceUnderEitherName(t *testing.T) {
	for _, fields := range []string{`"reasoning":"Hmm"`, `"reasoning_content":"Hmm"`, `"reasoning":"Hmm","reasoning_content":"Hmm"`} {
		r := newRig(t, compatibleName, say(sse(`{"choices":[{"delta":{`+fields+`}}]}`)+sayingHi[compatibleName].start+sse(chatDone)))
		equal(t, fields, r.ask(hello).Reasoning, "Hmm")
	}
}
