package provider

import (
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"albert/internal/model"
	"albert/internal/plainjson"
)

// longHistory is a conversation in which each step reads 4 kB of code.
func longHistory(steps int) model.Request {
	request := model.Request{System: "Be brief.", Tools: []model.Tool{readTool}, Messages: []model.Message{user("Go")}}
	code := strings.Repeat("\tif a < b && name != \"x\" { return nil }\n", 100)
	for step := range steps {
		id := "call_" + strconv.Itoa(step)
		request.Messages = append(request.Messages,
			model.Message{Role: model.Assistant, Text: "Next.", Calls: []model.Call{{ID: id, Name: "read_file", Arguments: `{"path":"a.go"}`}}},
			model.Message{Role: model.User, Results: []model.Result{{ID: id, Name: "read_file", Text: code}}})
	}
	return request
}

// damagedHistory holds what a weak model leaves behind.
func damagedHistory() model.Request {
	return model.Request{Tools: []model.Tool{readTool}, Messages: []model.Message{
		user("Go"),
		{Role: model.Assistant, Text: " \n"},
		user("Well?"),
		{Role: model.Assistant, Native: json.RawMessage(`["unknown"]`), Calls: []model.Call{
			{ID: "a", Name: "read_file", Arguments: `{"path":"cut`}, {ID: "b", Name: "read file!", Arguments: `[1]`},
		}},
		{Role: model.User, Results: []model.Result{{ID: "a", Text: "not JSON", Failed: true}, {ID: "b", Failed: true}}},
	}}
}

func TestDamagedHistoryIsMadeAcceptable(t *testing.T) {
	forEveryAPI(t, func(t *testing.T, provider string) {
		r := newRig(t, provider, hi(provider))
		r.ask(damagedHistory())
		for text, want := range map[string]int{"invalid_json": 2, `"name":"invalid_name"`: 1, "read file!": 0, `" \n"`: 0, "unknown": 0} {
			equal(t, text, strings.Count(r.last().body, text), want)
		}
		equal(t, "assistant messages", strings.Count(r.last().body, `"assistant"`) <= 1, true)
	})
}

func TestAGrowingHistoryKeepsItsBytes(t *testing.T) {
	forEveryAPI(t, func(t *testing.T, provider string) {
		r := newRig(t, provider, hi(provider))
		sent := func(steps int) string {
			r.ask(longHistory(steps))
			return strings.ReplaceAll(r.last().body, `,"cache_control":{"type":"ephemeral"}`, "")
		}
		equal(t, "is a prefix", strings.HasPrefix(sent(4), strings.TrimSuffix(sent(3), "]}")), true)
	})
}

func TestNativeGoesOnlyToItsOrigin(t *testing.T) {
	request := answer(t, hello, newRig(t, anthropicName, say(anthropicThinks)).ask(hello))
	forEveryAPI(t, func(t *testing.T, provider string) {
		r := newRig(t, provider, hi(provider))
		r.ask(request)
		equal(t, "reasoning is sent", strings.Contains(r.last().body, "sealed-"), provider == anthropicName)
		r.model = "another"
		r.ask(request)
		equal(t, "reasoning is sent to another model", strings.Contains(r.last().body, "sealed-"), false)
		equal(t, "text is sent", strings.Contains(r.last().body, "Één two"), true)
	})
}

func TestAnEditedMessageIsSentAsEdited(t *testing.T) {
	r := newRig(t, anthropicName, say(anthropicThinks))
	reply := r.ask(hello)
	reply.Message.Text, reply.Message.Calls = "[gone]", nil
	r.ask(answer(t, hello, reply))
	equal(t, "edited message", strings.Contains(r.last().body, `{"role":"assistant","content":[{"type":"text","text":"[gone]"}]}`), true)
}

func TestReasoningAloneIsNotSentBack(t *testing.T) {
	r := newRig(t, openAIName, say(`{"object":"response","status":"incomplete","output":[{"type":"reasoning","encrypted_content":"sealed"}]}`))
	r.ask(answer(t, hello, r.ask(hello)))
	equal(t, "reasoning is sent", strings.Contains(r.last().body, "sealed"), false)
}

func TestRejectedReasoningIsDroppedForGood(t *testing.T) {
	stale := reject(http.StatusBadRequest, `{"error":{"message":"Invalid signature in thinking block"}}`)
	r := newRig(t, anthropicName, say(anthropicThinks), stale, say(strings.ReplaceAll(anthropicThinks, "sealed-", "newer-")))
	request := answer(t, hello, r.ask(hello))
	request = answer(t, request, r.ask(request))
	r.ask(request)
	var old, newer []bool
	for _, sent := range r.requests() {
		old, newer = append(old, strings.Contains(sent.body, "sealed-")), append(newer, strings.Contains(sent.body, "newer-"))
	}
	equal(t, "old reasoning", old, []bool{false, true, false, false})
	equal(t, "newer reasoning", newer, []bool{false, false, false, true})
}

func TestRejectionAfterTextIsFinal(t *testing.T) {
	late := sayingHi[anthropicName].start + sse(`{"type":"error","error":{"code":400,"message":"bad thinking"}}`)
	r := newRig(t, anthropicName, say(anthropicThinks), say(late))
	request := answer(t, hello, r.ask(hello))
	request.OnText = func(string) {}
	_, err := r.Complete(t.Context(), request)
	says(t, err, "bad thinking")
	equal(t, "requests", len(r.requests()), 2)
}

// FuzzReply checks that whatever a server sends gives an error, or a message that can be sent back.
func FuzzReply(f *testing.F) {
	for _, stream := range sayingHi {
		f.Add(stream.start + stream.end)
	}
	f.Add(anthropicThinks)
	f.Add(reasonedResponse)
	f.Add(callChunks(`{"function":{"name":"t","arguments":"{"},"extra_content":{}}`))
	f.Fuzz(func(t *testing.T, body string) {
		for _, dialect := range []dialect{chat{}, anthropic{}, responses{}, ollama{contextTokens: 99}} {
			d := &draft{}
			response := &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(body))}
			if (&client{dialect: dialect}).read(response, d, func() {}) != nil {
				continue
			}
			request := answer(t, hello, d.reply(history{}, 0))
			request.Tools = []model.Tool{readTool}
			if _, err := plainjson.Marshal(dialect.body(request, recall(request.Messages, ""))); err != nil {
				t.Errorf("%T cannot send its own reply back: %v", dialect, err)
			}
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	for _, provider := range everyAPI {
		for _, steps := range []int{200, 2000} {
			b.Run(provider+"/"+strconv.Itoa(steps), func(b *testing.B) {
				c := newTestClient(b, Options{Provider: provider, BaseURL: "http://model.test", Model: "m"})
				request := longHistory(steps)
				b.ReportAllocs()
				for b.Loop() {
					body, err := plainjson.Marshal(c.dialect.body(request, recall(request.Messages, provider)))
					if err != nil {
						b.Fatal(err)
					}
					b.SetBytes(int64(len(body)))
				}
			})
		}
	}
}

func TestAFailureIsMarkedOnce(t *testing.T) {
	if got := resultText(model.Result{Text: "Failed: no", Failed: true}); got != "Error: no" {
		t.Errorf("got %q", got)
	}
}
