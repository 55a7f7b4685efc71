package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"unicode/utf8"
)

type object = map[string]any

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // the test scripted something that JSON cannot hold
	}
	return string(data)
}

// UnmarshalJSON keeps the text of a message that also holds images.
func (m *Message) UnmarshalJSON(data []byte) error {
	var wire struct {
		Role    string
		Content json.RawMessage
	}
	if err := json.Unmarshal(data, &wire); err != nil || wire.Content == nil {
		return err
	}
	m.Role = wire.Role
	var parts []struct{ Text string }
	if json.Unmarshal(wire.Content, &parts) != nil {
		return json.Unmarshal(wire.Content, &m.Content)
	}
	for _, part := range parts {
		m.Content += part.Text
	}
	return nil
}

func parse(header http.Header, body []byte) (Request, error) {
	var wire struct {
		Model    string
		Messages []Message
		Tools    []struct{ Function struct{ Name string } }
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	request := Request{Model: wire.Model, Messages: wire.Messages, Header: header, Body: body}
	if len(wire.Messages) > 0 && wire.Messages[0].Role == "system" {
		request.System, request.Messages = wire.Messages[0].Content, wire.Messages[1:]
	}
	for _, tool := range wire.Tools {
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	return request, nil
}

// stream writes one reply as a real server does: in fragments, with usage last.
type stream struct {
	w             http.ResponseWriter
	gone, closing <-chan struct{}
	number        int
	model         string
}

func (s stream) send(request Request, reply Reply) {
	if reply.Status != 0 && reply.Status != http.StatusOK {
		s.fail(reply)
		return
	}
	if reply.Cut > 0 {
		s.w = &cutWriter{s.w, reply.Cut}
	}
	s.model = cmp.Or(reply.Model, request.Model)
	s.w.Header().Set("Content-Type", "text/event-stream")
	s.delta(object{"role": "assistant", "content": ""})
	if reply.Reasoning != "" {
		s.delta(object{"reasoning_content": reply.Reasoning})
	}
	for _, fragment := range fragments(reply.Text) {
		s.delta(object{"content": fragment})
	}
	if !s.wait(reply.Hold) {
		return
	}
	finish, written := "stop", len(reply.Text)
	for index, call := range reply.Calls {
		finish = "tool_calls"
		written += s.call(index, call)
	}
	s.chunk(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": cmp.Or(reply.Finish, finish)}}})
	s.chunk(object{"choices": []object{}, "usage": object{"prompt_tokens": len(request.Body)/4 + 1, "completion_tokens": written/4 + 1}})
	s.event("[DONE]")
}

func (s stream) fail(reply Reply) {
	if !s.wait(reply.Hold) {
		return
	}
	s.w.Header().Set("Content-Type", "application/json")
	s.w.Header().Set("Retry-After", "0") // so that tests of outages do not sleep
	s.w.WriteHeader(reply.Status)
	_, _ = fmt.Fprint(s.w, encode(object{"error": object{"message": cmp.Or(reply.Text, http.StatusText(reply.Status))}}))
}

func (s stream) call(index int, call Call) (written int) {
	arguments, literal := call.Arguments.(string)
	if call.Arguments == nil {
		arguments = "{}"
	} else if !literal {
		arguments = encode(call.Arguments)
	}
	s.delta(object{"tool_calls": []object{{
		"index": index, "id": fmt.Sprintf("call_%d_%d", s.number, index), "type": "function",
		"function": object{"name": call.Name, "arguments": ""},
	}}})
	for _, fragment := range fragments(arguments) {
		s.delta(object{"tool_calls": []object{{"index": index, "function": object{"arguments": fragment}}}})
	}
	return len(arguments)
}

// wait reports whether anyone is still listening once hold is released.
func (s stream) wait(hold <-chan struct{}) bool {
	if hold == nil {
		return true
	}
	select {
	case <-hold:
		return true
	case <-s.gone:
	case <-s.closing:
	}
	return false
}

func (s stream) delta(delta object) {
	s.chunk(object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": nil}}})
}

func (s stream) chunk(chunk object) {
	chunk["id"], chunk["object"], chunk["model"] = fmt.Sprint("chatcmpl-", s.number), "chat.completion.chunk", s.model
	s.event(encode(chunk))
}

// event ignores errors: a client may hang up at any time.
func (s stream) event(data string) {
	_, _ = fmt.Fprintf(s.w, "data: %s\n\n", data)
	_ = http.NewResponseController(s.w).Flush()
}

// cutWriter drops the connection once it has written what it has left.
type cutWriter struct {
	http.ResponseWriter
	left int
}

func (w *cutWriter) Write(data []byte) (int, error) {
	n, err := w.ResponseWriter.Write(data[:min(len(data), w.left)])
	_ = http.NewResponseController(w.ResponseWriter).Flush()
	if w.left -= n; w.left == 0 {
		panic(http.ErrAbortHandler)
	}
	return n, err
}

// fragments cuts text into a few pieces, between characters.
func fragments(text string) (pieces []string) {
	size := max(8, len(text)/4)
	for text != "" {
		cut := min(size, len(text))
		for cut < len(text) && !utf8.RuneStart(text[cut]) {
			cut++
		}
		pieces, text = append(pieces, text[:cut]), text[cut:]
	}
	return pieces
}
