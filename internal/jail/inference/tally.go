package inference

import (
	"bytes"
	"cmp"
	"encoding/json"

	"albert/internal/model"
)

const bytesPerToken = 4

// reported is token use as any of the three APIs gives it.
type reported struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	// These are counted in Prompt or Input too.
	PromptDetails cachedTokens `json:"prompt_tokens_details"`
	InputDetails  cachedTokens `json:"input_tokens_details"`
}

type cachedTokens struct {
	Cached int `json:"cached_tokens"`
}

// tally follows a reply's token use.
type tally struct {
	used   model.Usage
	events int
	// ended means that the reply got as far as its closing count or mark.
	ended bool
}

// read takes one line of a stream, or a whole reply.
func (t *tally) read(piece []byte) {
	piece, isEvent := bytes.CutPrefix(piece, []byte("data:"))
	if isEvent {
		t.events++
		t.ended = t.ended || string(bytes.TrimSpace(piece)) == "[DONE]"
	} else if bytes.HasPrefix(piece, []byte("{")) {
		t.events += len(piece) / bytesPerToken
	}
	var event struct {
		Usage             reported
		Message, Response struct{ Usage reported }
	}
	if !bytes.Contains(piece, []byte(`"usage"`)) || json.Unmarshal(piece, &event) != nil {
		return
	}
	r := cmp.Or(event.Usage, event.Message.Usage, event.Response.Usage)
	t.ended = t.ended || event.Message.Usage == reported{} && r.Completion+r.Output > 0
	included := r.PromptDetails.Cached + r.InputDetails.Cached
	t.used.Input = max(t.used.Input, r.Prompt+r.Input+r.CacheWrite-included)
	t.used.Cached = max(t.used.Cached, r.CacheRead+included)
	t.used.Output = max(t.used.Output, r.Completion+r.Output)
}

// abandon counts a reply that the program hung up on as the longest that it
// could be: the provider bills for thoughts and text that never arrived.
func (t *tally) abandon(maxOutput int) {
	if !t.ended {
		t.used.Output = max(t.used.Output, maxOutput)
	}
}

// total estimates what was not reported.
func (t *tally) total(requestBytes int, whole bool) model.Usage {
	used := t.used
	if used.Input+used.Cached == 0 {
		used.Input = requestBytes/bytesPerToken + 1
	}
	if used.Output == 0 || !whole {
		used.Output = max(used.Output, t.events)
	}
	return used
}
