package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"albert/internal/plainjson"
)

// Update rewrites the values that change alters and leaves the rest of the text,
// comments included, as it is. change sees what Written gives. The result parses.
func Update(text []byte, change func(*Config)) ([]byte, error) {
	c, doc, err := decode(text)
	if err != nil {
		return nil, err
	}
	before := map[string]string{}
	for key, value := range fields(c) {
		before[key], _ = encode(value) // decoded text is valid
	}
	change(&c)
	after := fields(c)
	for _, key := range slices.Sorted(maps.Keys(after)) {
		value, valid := encode(after[key])
		if !valid {
			return nil, &Error{doc.line(key), key + " must be valid UTF-8"}
		}
		if value == before[key] {
			continue
		}
		if doc, err = index(doc.with(key, value)); err != nil {
			return nil, err
		}
		text = []byte(doc.text)
	}
	if _, err := Parse(text); err != nil {
		return nil, err
	}
	return text, nil
}

// fields gives every value of a struct by its dotted key.
func fields(table any) map[string]any {
	values := map[string]any{}
	for field, value := range reflect.ValueOf(table).Fields() {
		key := field.Tag.Get("toml")
		if value.Kind() != reflect.Struct {
			values[key] = value.Interface()
			continue
		}
		for name, inner := range fields(value.Interface()) {
			values[key+"."+name] = inner
		}
	}
	return values
}

func encode(value any) (text string, valid bool) {
	switch value := value.(type) {
	case string:
		return quote(value), utf8.ValidString(value)
	case []string:
		var items []string
		for _, item := range value {
			items = append(items, quote(item))
		}
		valid = utf8.ValidString(strings.Join(value, " "))
		if line := "[" + strings.Join(items, ", ") + "]"; len(line) <= 80 {
			return line, valid
		}
		return "[\n  " + strings.Join(items, ",\n  ") + ",\n]", valid
	default:
		return fmt.Sprint(value), true
	}
}

// quote writes a TOML basic string, which is a JSON string with DEL escaped.
func quote(text string) string {
	quoted, _ := plainjson.Marshal(text) // a string always encodes
	return strings.ReplaceAll(string(quoted), "\x7f", `\u007f`)
}
