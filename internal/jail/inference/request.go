// Package inference carries a jailed program's requests to the model provider:
// checked against an allow-list, scrubbed, metered and audited.
package inference

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"albert/internal/model/provider"
	"albert/internal/plainjson"
	"albert/internal/visible"
)

const (
	maxLoggedChars = 64 << 10
	// longestReply, in tokens, stands in for the limit of a request that sets none.
	longestReply = 128_000
)

// checked is a request that may be sent.
type checked struct {
	model string
	// body is encoded anew, so the provider reads exactly what was checked.
	body []byte
	// newest is the last message. Each request repeats the earlier ones.
	newest string
	// maxOutput is the most tokens that the reply may cost.
	maxOutput int
}

func check(path string, raw []byte, models []string, scrub func(string) string) (checked, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var request map[string]any
	if decoder.Decode(&request) != nil || request == nil {
		return checked{}, errors.New("the request is not a JSON object")
	}
	request, _ = scrubbed(request, scrub).(map[string]any)
	if err := allowed(path)(request); err != nil {
		return checked{}, fmt.Errorf("request%w: the jail forwards plain inference only, with the program's own tools and inline files", err)
	}
	name, _ := request["model"].(string)
	if !slices.Contains(models, name) {
		return checked{}, fmt.Errorf("the model %.80q is not configured in Albert; use one of: %s", name, strings.Join(models, ", "))
	}
	delete(request, "store")
	conversation := request["messages"]
	switch {
	case path == provider.ResponsesPath:
		request["store"], conversation = false, request["input"]
	case path == provider.ChatPath && request["stream"] == true:
		request["stream_options"] = map[string]bool{"include_usage": true}
	}
	if messages, _ := conversation.([]any); len(messages) > 0 {
		conversation = messages[len(messages)-1]
	}
	newest, _ := plainjson.Marshal(conversation) // it was JSON a moment ago
	body, err := plainjson.Marshal(request)
	return checked{name, body, visible.Clip(string(newest), maxLoggedChars), maxOutput(request)}, err
}

// maxOutput takes the largest limit, since providers differ on which they obey.
func maxOutput(request map[string]any) int {
	most := 0
	for _, name := range []string{"max_tokens", "max_completion_tokens", "max_output_tokens"} {
		if request[name] == nil {
			continue
		}
		number, _ := request[name].(json.Number)
		limit, err := number.Int64()
		if err != nil || limit <= 0 || limit > longestReply {
			return longestReply
		}
		most = max(most, int(limit))
	}
	return cmp.Or(most, longestReply)
}

// scrubbed works on decoded text, where no escape can hide a secret.
func scrubbed(value any, scrub func(string) string) any {
	switch value := value.(type) {
	case string:
		return scrub(value)
	case []any:
		for i, member := range value {
			value[i] = scrubbed(member, scrub)
		}
	case map[string]any:
		clean := make(map[string]any, len(value))
		for name, member := range value {
			clean[scrub(name)] = scrubbed(member, scrub)
		}
		return clean
	}
	return value
}
