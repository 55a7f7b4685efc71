package judge

import (
	"bytes"
	"encoding/json"

	"albert/internal/plainjson"
)

// encode takes only this package's own values, which always encode.
func encode(value any) string {
	text, err := plainjson.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// rewriteStrings passes every string of a JSON text, keys included, through
// change. Nothing else moves, so a repeated key cannot hide a value. Text that
// is not JSON is treated as one string.
func rewriteStrings(text json.RawMessage, change func(string) string) json.RawMessage {
	if !json.Valid(text) {
		return json.RawMessage(encode(change(string(text))))
	}
	var out []byte
	for {
		start := bytes.IndexByte(text, '"')
		if start < 0 {
			return append(out, text...)
		}
		end := start + 1
		for ; text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		var value string
		_ = json.Unmarshal(text[start:end+1], &value) // a string of valid JSON
		out = append(append(out, text[:start]...), encode(change(value))...)
		text = text[end+1:]
	}
}
