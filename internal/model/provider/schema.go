package provider

import (
	"bytes"
	"encoding/json"

	"albert/internal/plainjson"
)

// withoutBounds returns schema less the limits on sizes and numbers, which
// Anthropic's structured output rejects. Callers check replies against the
// limits themselves. Members keep their order, since models write in it.
func withoutBounds(schema json.RawMessage) json.RawMessage {
	return rewrite(schema, func(keyword string, value json.RawMessage) json.RawMessage {
		switch keyword {
		case "minItems", "maxItems", "minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
			return nil
		case "items":
			return withoutBounds(value)
		case "properties", "$defs", "anyOf", "allOf":
			return rewrite(value, func(_ string, member json.RawMessage) json.RawMessage { return withoutBounds(member) })
		}
		return value
	})
}

// rewrite replaces each member of an object or array with what change returns,
// and drops it for nil. Anything else is returned as it is.
func rewrite(value json.RawMessage, change func(name string, member json.RawMessage) json.RawMessage) json.RawMessage {
	value = bytes.TrimSpace(value)
	if !json.Valid(value) || value[0] != '{' && value[0] != '[' {
		return value
	}
	// The value is valid, so the decoder cannot fail.
	decoder := json.NewDecoder(bytes.NewReader(value))
	_, _ = decoder.Token()
	var members [][]byte
	for decoder.More() {
		var name string
		var label []byte
		if value[0] == '{' {
			token, _ := decoder.Token()
			name, _ = token.(string)
			label, _ = plainjson.Marshal(name)
			label = append(label, ':')
		}
		var member json.RawMessage
		_ = decoder.Decode(&member)
		if member = change(name, member); member != nil {
			members = append(members, append(label, member...))
		}
	}
	return bytes.Join([][]byte{value[:1], bytes.Join(members, []byte(",")), value[len(value)-1:]}, nil)
}
