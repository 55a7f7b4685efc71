package inference

import (
	"strings"
	"testing"

	"albert/internal/model"
	"albert/internal/model/provider"
)

const chat, responses, messages = provider.ChatPath, provider.ResponsesPath, provider.MessagesPath

func checkMembers(path, members string) (checked, error) {
	return check(path, []byte(`{"model":"m",`+members+`}`), []string{"m"}, strings.NewReplacer("decoy", "[secret]").Replace)
}

func TestOnlyPlainInferenceIsAllowed(t *testing.T) {
	const url = `"https://example.com/a"`
	part := func(list, text string) string { return `"` + list + `":[{"role":"user","content":[` + text + `]}]` }
	for _, tc := range []struct{ path, members, refusal string }{
		{chat, part("messages", `{"type":"image_url","image_url":{"url":"data:image/png;base64,AA"}}`), ""},
		{chat, `"tools":[{"type":"function","function":{"name":"f","parameters":{"$ref":"#/$defs/a"}}}]`, ""},
		{chat, part("messages", `{"type":"image_url","image_url":{"url":`+url+`}}`), "must be a data: URL"},
		{chat, part("messages", `{"type":"image_url","image_url":`+url+`}`), "image_url has a form"},
		{chat, part("messages", `{"type":"text","Image_URL":{"url":`+url+`}}`), "Image_URL is not allowed"},
		{chat, part("messages", `{"type":"file","file":{"file_data":`+url+`}}`), "must be a data: URL"},
		{chat, part("messages", `{"type":"video_url"}`), `type "video_url"`},
		{chat, `"tools":[{"type":"function","function":{"parameters":{"anyOf":[{"$ref":` + url + `}]}}}]`, "another document"},
		{chat, `"web_search_options":{}`, "not allowed"},
		{chat, `"plugins":[{"id":"web"}]`, "not allowed"},
		{chat, `"models":["other"]`, "not allowed"},
		{chat, `"model":"m:online"`, "not configured"},
		{responses, part("input", `{"type":"input_text","text":"hi"}`) + `,"tools":[{"type":"function","name":"f"}]`, ""},
		{responses, `"tools":[{"type":"mcp","server_url":` + url + `}]`, `type "mcp"`},
		{responses, `"tools":[{"type":"code_interpreter"}]`, `type "code_interpreter"`},
		{responses, part("input", `{"type":"input_file","file_url":`+url+`}`), "file_url is not allowed"},
		{responses, `"input":[{"type":"function_call_output","output":[{"type":"input_image","image_url":` + url + `}]}]`, "must be a data: URL"},
		{responses, `"input":[{"id":"stored"}]`, "has a form"},
		{responses, `"previous_response_id":"stored"`, "not allowed"},
		{responses, `"service_tier":"priority"`, `may not be "priority"`},
		{responses, `"background":true`, "not allowed"},
		{messages, part("messages", `{"type":"tool_use","id":"1","name":"f","input":{"url":`+url+`}}`) + `,"tools":[{"name":"f"}]`, ""},
		{messages, `"tools":[{"type":"web_fetch_20250910","name":"web_fetch"}]`, `type "web_fetch_20250910"`},
		{messages, `"mcp_servers":[]`, "not allowed"},
		{messages, part("messages", `{"type":"tool_result","content":[{"type":"image","source":{"type":"url","url":`+url+`}}]}`), `may not be "url"`},
		{messages, part("messages", `{"type":"document","source":{"type":"file","file_id":"1"}}`), "file_id is not allowed"},
	} {
		_, err := checkMembers(tc.path, tc.members)
		if (err == nil) != (tc.refusal == "") || err != nil && !strings.Contains(err.Error(), tc.refusal) {
			t.Errorf("%s %s gave %v, want %q", tc.path, tc.members, err, tc.refusal)
		}
	}
}

func TestTheProviderGetsWhatWasChecked(t *testing.T) {
	for _, tc := range []struct{ path, members, want string }{
		{chat, `"tools":[{"type":"web_search"}],"tools":null,"store":true`, `{"model":"m","tools":null}`},
		{chat, `"stream":true,"stream_options":{"include_usage":false}`, `{"model":"m","stream":true,"stream_options":{"include_usage":true}}`},
		{responses, `"input":"a d\u0065coy"`, `{"input":"a [secret]","model":"m","store":false}`},
	} {
		if got, err := checkMembers(tc.path, tc.members); err != nil || string(got.body) != tc.want {
			t.Errorf("%s became %s (%v), want %s", tc.members, got.body, err, tc.want)
		}
	}
}

func TestTokensAreCounted(t *testing.T) {
	full := model.Usage{Input: 70, Cached: 30, Output: 5}
	for reply, want := range map[string]model.Usage{
		`{"usage":{"prompt_tokens":100,"completion_tokens":5,"prompt_tokens_details":{"cached_tokens":30}}}`:              full,
		`data: {"response":{"usage":{"input_tokens":100,"output_tokens":5,"input_tokens_details":{"cached_tokens":30}}}}`: full,
		`data: {"message":{"usage":{"input_tokens":60,"cache_creation_input_tokens":10,"cache_read_input_tokens":30}}}
data: {"usage":{"output_tokens":5}}`: full,
		"data: {}\ndata: {}": {Input: 101, Output: 2},
	} {
		var counted tally
		for line := range strings.Lines(reply) {
			counted.read([]byte(line))
		}
		if got := counted.total(400, true); got != want {
			t.Errorf("%s counted as %+v, want %+v", reply, got, want)
		}
	}
}

func TestOnlyBetasThatShapeAReplyPass(t *testing.T) {
	if got := allowedBetas("mcp-client-2025-04-04, interleaved-thinking-2025-05-14,effort-x"); got != "interleaved-thinking-2025-05-14" {
		t.Errorf("got %q", got)
	}
}
