package inference

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A shape allows some JSON values. Its error starts with the way to what it refused.
type shape func(value any) error

type fields map[string]shape

var errShape = errors.New(" has a form that is not allowed")

// opaque allows anything. It is for what the provider only shows to the model.
func opaque(any) error { return nil }

func scalar(value any) error {
	switch value.(type) {
	case map[string]any, []any:
		return errShape
	}
	return nil
}

func oneOf(words ...string) shape {
	return func(value any) error {
		if word, _ := value.(string); !slices.Contains(words, word) {
			return fmt.Errorf(" may not be %.40q", word)
		}
		return nil
	}
}

// inline allows a URL that holds its own content.
func inline(value any) error {
	if url, _ := value.(string); !strings.HasPrefix(url, "data:") {
		return errors.New(" must be a data: URL")
	}
	return nil
}

// schema allows a JSON Schema that refers to nothing outside itself.
func schema(value any) error {
	switch value := value.(type) {
	case []any:
		return listOf(schema)(value)
	case map[string]any:
		for name, member := range value {
			target, isText := member.(string)
			if isText && (name == "$ref" || name == "$dynamicRef") && !strings.HasPrefix(target, "#") {
				return errors.New(" refers to another document")
			}
			if err := schema(member); err != nil {
				return err
			}
		}
	}
	return nil
}

func listOf(item shape) shape {
	return func(value any) error {
		items, isList := value.([]any)
		if !isList {
			return errShape
		}
		for i, member := range items {
			if err := item(member); err != nil {
				return fmt.Errorf("[%d]%w", i, err)
			}
		}
		return nil
	}
}

// textOr allows a string in place of another shape.
func textOr(other shape) shape {
	return func(value any) error {
		if _, isText := value.(string); isText {
			return nil
		}
		return other(value)
	}
}

// object allows the scalars, which are parted by spaces, and the fields. Any may be null or absent.
func object(scalars string, others fields) shape {
	allowed := fields{}
	for name := range strings.FieldsSeq(scalars) {
		allowed[name] = scalar
	}
	maps.Copy(allowed, others)
	return func(value any) error {
		members, isObject := value.(map[string]any)
		if !isObject {
			return errShape
		}
		for _, name := range slices.Sorted(maps.Keys(members)) {
			check, known := allowed[name]
			if !known {
				return fmt.Errorf(".%.40s is not allowed", name)
			}
			if members[name] == nil {
				continue
			}
			if err := check(members[name]); err != nil {
				return fmt.Errorf(".%s%w", name, err)
			}
		}
		return nil
	}
}

// byType picks an object's shape by its "type". An object without one has the type "".
func byType(kinds fields) shape {
	return func(value any) error {
		members, _ := value.(map[string]any)
		kind, isText := members["type"].(string)
		check, known := kinds[kind]
		if !known || !isText && members["type"] != nil {
			return fmt.Errorf(" may not have the type %.40q", kind)
		}
		return check(value)
	}
}
