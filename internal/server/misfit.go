package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// misfit words a decoding error in JSON's terms, since a caller knows nothing of Go's types.
func misfit(err error) string {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "json: ")
	}
	found := map[string]string{"array": "a list", "object": "an object", "string": "a string", "number": "a number", "bool": "true or false"}
	return fmt.Sprintf("%s has %s where %s belongs", cmp.Or(wrong.Field, "it"), cmp.Or(found[wrong.Value], "the "+wrong.Value), shape(wrong.Type))
}

func shape(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Struct:
		var names []string
		for i := range t.NumField() {
			name, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ",")
			names = append(names, name)
		}
		return "an object { " + strings.Join(names, ", ") + " }"
	default:
		return "another kind of value"
	}
}
