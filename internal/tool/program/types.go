package program

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"albert/internal/visible"
)

// checkTypes refuses a type that JSON Schema lacks. The validator takes one, and then fails every call.
func checkTypes(schema json.RawMessage) error {
	var root any
	if err := json.Unmarshal(schema, &root); err != nil {
		return err
	}
	return checkTypesAt("schema", root)
}

func checkTypesAt(where string, value any) error {
	known := []string{"string", "number", "integer", "boolean", "null", "array", "object"}
	schema, _ := value.(map[string]any)
	for _, named := range oneOrMany(schema["type"]) {
		if name, _ := named.(string); !slices.Contains(known, name) {
			return fmt.Errorf("%s has the type %.40q; use one of %s", visible.Clip(where, 200), fmt.Sprint(named), strings.Join(known, ", "))
		}
	}
	inner := subschemas(schema)
	for _, name := range slices.Sorted(maps.Keys(inner)) {
		for _, part := range oneOrMany(inner[name]) {
			if err := checkTypesAt(where+"."+name, part); err != nil {
				return err
			}
		}
	}
	return nil
}

// subschemas leaves out keywords such as default and const, whose values are data.
func subschemas(schema map[string]any) map[string]any {
	inner := map[string]any{}
	for keyword, value := range schema {
		switch keyword {
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			named, _ := value.(map[string]any)
			for name, part := range named {
				inner[keyword+"."+name] = part
			}
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
			"unevaluatedProperties", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			inner[keyword] = value
		}
	}
	return inner
}

func oneOrMany(value any) []any {
	if many, isList := value.([]any); isList || value == nil {
		return many
	}
	return []any{value}
}
