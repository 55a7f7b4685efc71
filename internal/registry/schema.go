package registry

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"albert/internal/tool"
	"albert/internal/visible"
)

// Limits on a schema from other people's code.
const (
	maxSchemaBytes = 32 << 10
	maxSchemaDepth = 32
	// maxSchemaParts counts a part each time that a $ref leads to it.
	maxSchemaParts = 20_000
)

// CanonicalSchema checks a schema from other people's code, and gives its one
// spelling: sorted keys, none repeated. Validating against it takes bounded
// work for each value, and never leaves the schema.
func CanonicalSchema(text json.RawMessage) (json.RawMessage, error) {
	if len(text) > maxSchemaBytes {
		return nil, fmt.Errorf("the schema is over the limit of %d kB", maxSchemaBytes>>10)
	}
	var root map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil || root["type"] != "object" {
		return nil, errors.New(`the schema must be a JSON Schema with "type": "object"`)
	}
	if err := (&schemaWalk{root: root}).visit(root, 0); err != nil {
		return nil, fmt.Errorf("the schema %w", err)
	}
	canonical, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	resolved, err := tool.CompileSchema(canonical)
	if err == nil {
		err = checkDialect(resolved.Schema())
	}
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	return canonical, nil
}

func checkDialect(schema *jsonschema.Schema) error {
	known := []string{"", "https://json-schema.org/draft/2020-12/schema", "http://json-schema.org/draft-07/schema#"}
	if !slices.Contains(known, schema.Schema) {
		return errors.New(`"$schema" must be draft 2020-12 or draft-07, or left out`)
	}
	return nil
}

// schemaWalk goes through a schema with each $ref unfolded.
type schemaWalk struct {
	root  map[string]any
	parts int
}

func (w *schemaWalk) visit(value any, depth int) error {
	if w.parts++; w.parts > maxSchemaParts || depth > maxSchemaDepth {
		return fmt.Errorf("refers to itself, or unfolds to more than %d levels or %d parts", maxSchemaDepth, maxSchemaParts)
	}
	var inner []any
	switch value := value.(type) {
	case string:
		if visible.Prose(value) != value {
			return errors.New("holds a control or invisible character, which the owner could not read")
		}
	case []any:
		inner = value
	case map[string]any:
		for key, field := range value {
			target, err := w.follow(key, field)
			if err != nil {
				return err
			}
			inner = append(inner, key, target)
		}
	}
	for _, part := range inner {
		if err := w.visit(part, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// follow gives what a field stands for: itself, or the definition that it refers to.
func (w *schemaWalk) follow(key string, field any) (any, error) {
	for _, keyword := range []string{"$ref", "$id", "$dynamicRef", "$defs", "definitions"} {
		// encoding/json ignores letter case, so the validator could see a keyword that this walk does not.
		if key != keyword && strings.EqualFold(key, keyword) {
			return nil, fmt.Errorf("has the key %q; write it as %q", key, keyword)
		}
	}
	text, isText := field.(string)
	switch {
	case isText && (key == "$id" || key == "$dynamicRef"):
		return nil, fmt.Errorf("uses %q, which is not supported", key)
	case !isText || key != "$ref":
		return field, nil
	}
	for _, section := range []string{"$defs", "definitions"} {
		definitions, _ := w.root[section].(map[string]any)
		name, local := strings.CutPrefix(text, "#/"+section+"/")
		// With an escape in it, the validator would read another name than this.
		if target, found := definitions[name]; local && found && !strings.ContainsAny(name, "/~%") {
			return target, nil
		}
	}
	return nil, fmt.Errorf(`has the $ref %q; nothing is fetched, so a $ref must name one of its own "#/$defs/NAME"`, visible.Clip(text, 80))
}
