package inference

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"albert/internal/model/provider"
)

func FuzzWhatIsForwardedIsWhatWasChecked(f *testing.F) {
	for _, members := range []string{
		`"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:,d\u0065coy"}}]}],"stream":true`,
		`"messages":[{"role":"assistant","content":[{"type":"tool_use","input":{"decoy":1}}]}],"max_tokens":1e3`,
		`"input":[{"role":"user","content":"a"}],"store":true,"tools":[{"type":"function","parameters":{"$ref":"#/a"}}]`,
		`"tools":[{"type":"web_search"}],"tools":[],"model":"other"`,
		`"tools":[{"type":"web_search"}],"tools":null`,
	} {
		f.Add(members)
	}
	f.Fuzz(func(t *testing.T, members string) {
		for _, path := range []string{provider.ChatPath, provider.MessagesPath, provider.ResponsesPath} {
			request, err := checkMembers(path, members)
			if err != nil {
				continue
			}
			var sent struct {
				Model string
				Store bool
				Tools []struct{ Type string }
			}
			if json.Unmarshal(request.body, &sent) != nil || sent.Model != "m" || sent.Store || bytes.Contains(request.body, []byte("decoy")) ||
				request.maxOutput < 1 || request.maxOutput > longestReply {
				t.Fatalf("%s was sent %s", path, request.body)
			}
			for _, offered := range sent.Tools {
				if !slices.Contains([]string{"", "function", "custom"}, offered.Type) {
					t.Errorf("%s was offered the provider's own %q", path, offered.Type)
				}
			}
			if again, err := check(path, request.body, []string{"m"}, strings.Clone); err != nil || !bytes.Equal(again.body, request.body) {
				t.Errorf("%s became %s, %v", request.body, again.body, err)
			}
		}
	})
}

func FuzzNoReplyLowersTheTally(f *testing.F) {
	f.Add("data: {\"message\":{\"usage\":{\"input_tokens\":9}}}\ndata: {\"usage\":{\"output_tokens\":-5,\"input_tokens_details\":{\"cached_tokens\":99}}}\ndata: [DONE]")
	f.Fuzz(func(t *testing.T, reply string) {
		var counted tally
		for line := range strings.Lines(reply) {
			before := counted.used
			counted.read([]byte(line))
			if now := counted.used; now.Input < before.Input || now.Cached < before.Cached || now.Output < before.Output {
				t.Fatalf("%q took it from %v to %v", line, before, now)
			}
		}
		if used := counted.total(0, true); used.Input < 1 && used.Cached < 1 {
			t.Errorf("the request was free: %v", used)
		}
	})
}
