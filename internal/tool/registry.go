package tool

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"albert/internal/model"
	"albert/internal/plainjson"
)

// maxArgumentBytes bounds the arguments of one call.
const maxArgumentBytes = 4 << 20

// Registry is the fixed set of tools. Nothing adds to it once it is made.
type Registry struct {
	byName  map[string]*Registered
	offered []model.Tool
}

// Registered is a tool that is ready to check arguments.
type Registered struct {
	Tool
	// Hash covers all that a model is told about the tool.
	Hash   string
	schema func() (*jsonschema.Resolved, error)
}

// NewRegistry registers tools, whose names must differ.
func NewRegistry(tools ...Tool) (*Registry, error) {
	registry := &Registry{byName: map[string]*Registered{}}
	for _, t := range tools {
		if registry.byName[t.Name] != nil {
			return nil, fmt.Errorf("two tools are named %q", t.Name)
		}
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", t.Name, t.Description, t.Schema))
		registry.byName[t.Name] = &Registered{
			Tool: t, Hash: hex.EncodeToString(sum[:]),
			schema: sync.OnceValues(func() (*jsonschema.Resolved, error) { return CompileSchema(t.Schema) }),
		}
		if !t.Unlisted {
			registry.offered = append(registry.offered, model.Tool{Name: t.Name, Description: t.Description, Schema: brief(t.Schema)})
		}
	}
	return registry, nil
}

// brief leaves out of a schema what tells a model nothing and would be paid for
// in every request. Arguments are still checked against the whole.
func brief(schema json.RawMessage) json.RawMessage {
	for _, idle := range []string{`,"additionalProperties":false`, `,"required":[]`} {
		schema = bytes.ReplaceAll(schema, []byte(idle), nil)
	}
	return schema
}

// CompileSchema readies a JSON Schema. It loads nothing that the schema refers to.
func CompileSchema(text json.RawMessage) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

// Find gives the tool of that name, or nil.
func (r *Registry) Find(name string) *Registered { return r.byName[name] }

// Offered lists the tools as a model sees them, always in the same order.
func (r *Registry) Offered() []model.Tool {
	return slices.DeleteFunc(slices.Clone(r.offered), func(offered model.Tool) bool {
		ready := r.byName[offered.Name].Ready
		return ready != nil && !ready()
	})
}

// Caller names the tool through which a model calls unlisted ones.
const Caller = "call_tool"

// Unwrap gives the call that a call of Caller stands for, so that every step of
// its path sees the real tool. Any other call, or a malformed one, stays as it is.
func (r *Registry) Unwrap(name, arguments string) (realName, realArguments string) {
	var inner struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	if name != Caller || r.Find(Caller) == nil || json.Unmarshal([]byte(arguments), &inner) != nil || inner.Name == "" {
		return name, arguments
	}
	// Some models send the arguments as a string of JSON.
	if json.Unmarshal(inner.Arguments, &realArguments) != nil {
		realArguments = string(inner.Arguments)
	}
	return inner.Name, realArguments
}

// Check holds normalised arguments against the tool's schema.
func (t *Registered) Check(arguments json.RawMessage) error {
	schema, err := t.schema()
	if err != nil {
		return fmt.Errorf("the tool's schema is broken: %w", err)
	}
	var value any
	if err := json.Unmarshal(arguments, &value); err != nil {
		return err
	}
	if err := schema.Validate(value); err != nil {
		return fmt.Errorf("the arguments do not fit the tool's schema: %s", strings.TrimPrefix(err.Error(), "validating root: "))
	}
	return nil
}

// Normalise gives the one spelling of a model's arguments: a JSON object with
// sorted keys, none repeated and none null, so that no two readers can differ.
func Normalise(arguments string) (json.RawMessage, error) {
	if len(arguments) > maxArgumentBytes {
		return nil, fmt.Errorf("the arguments are over the limit of %d MB; do it in smaller parts", maxArgumentBytes>>20)
	}
	if strings.TrimSpace(arguments) == "" {
		return json.RawMessage("{}"), nil
	}
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, fmt.Errorf("the arguments are not valid JSON: %w", err)
	}
	object, isObject := value.(map[string]any)
	if _, err := decoder.Token(); !isObject || err != io.EOF {
		return nil, errors.New("the arguments must be one JSON object")
	}
	maps.DeleteFunc(object, func(_ string, field any) bool { return field == nil })
	return plainjson.Marshal(object)
}
