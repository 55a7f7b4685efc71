package firecracker

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

// description is the part of a Swagger 2.0 file that says what may be sent.
type description struct {
	Paths map[string]map[string]struct {
		Parameters []struct {
			In     string
			Schema object
		}
	}
	Definitions map[string]object
}

func TestRequestsFitThePublishedDescription(t *testing.T) {
	const variable = "ALBERT_TEST_FIRECRACKER_SWAGGER"
	if os.Getenv(variable) == "" {
		t.Skip(variable + " does not name the firecracker.yaml of a Firecracker release")
	}
	text, err := os.ReadFile(os.Getenv(variable))
	must(t, err)
	var published description
	must(t, yaml.Unmarshal(text, &published))
	for _, definition := range published.Definitions {
		definition["additionalProperties"] = false // Firecracker refuses unknown fields, though its description does not
	}

	r := newRig(t, false)
	r.start()
	_, err = r.RunScript(t.Context(), "1", limits)
	must(t, err)
	for call := range standInFields {
		if r.count(call) == 0 {
			t.Errorf("%s was never sent", call)
		}
	}
	for _, sent := range r.requests() {
		if err := published.check(sent); err != nil {
			t.Errorf("%s: %v", sent, err)
		}
	}
	for _, wrong := range []string{
		`PUT /vm {"state":"Paused"}`, `PATCH /vm {"state":"Asleep"}`, `PATCH /vm {}`, `PATCH /vm {"state":"Paused","more":1}`, `GET /vm/config {}`,
	} {
		if published.check(wrong) == nil {
			t.Errorf("%s passes too", wrong)
		}
	}
}

func (d description) check(sent string) error {
	parts := strings.SplitN(sent, " ", 3)
	method, path, body := strings.ToLower(parts[0]), parts[1], parts[2]
	operation, found := d.Paths[regexp.MustCompile(`^/drives/\w+$`).ReplaceAllString(path, "/drives/{drive_id}")][method]
	if !found {
		return fmt.Errorf("%s has no %s", path, method)
	}
	for _, parameter := range operation.Parameters {
		if parameter.In == "body" {
			return validate(object{"$ref": parameter.Schema["$ref"], "definitions": d.Definitions}, body)
		}
	}
	if body != "" {
		return fmt.Errorf("%s takes no body", path)
	}
	return nil
}

func validate(schema object, body string) error {
	text, err := json.Marshal(schema)
	if err != nil {
		return err
	}
	var parsed jsonschema.Schema
	if err := json.Unmarshal(text, &parsed); err != nil {
		return err
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		return err
	}
	var value any
	if err := json.Unmarshal([]byte(body), &value); err != nil {
		return err
	}
	return resolved.Validate(value)
}
