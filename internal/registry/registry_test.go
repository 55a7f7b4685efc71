package registry

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/home/hometest"
	"albert/internal/tool"
	"albert/internal/workspace/workspacetest"
)

func roll() ProgramTool {
	return ProgramTool{
		Name: "dice__roll", Program: "f1", Description: "Roll <one> die.", TimeoutSeconds: 60,
		Schema: json.RawMessage(`{"type": "object", "description": "a < b"}`), Effects: Declaration{Changes: api.ChangesNothing},
	}
}

func hashed(t *testing.T, offered ProgramTool) ProgramTool {
	t.Helper()
	offered, err := offered.Hashed()
	hometest.Must(t, err)
	return offered
}

func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%.100s gave %v, want %q", what, err, want)
	}
}

func TestTheFileIsReadStrictly(t *testing.T) {
	add := func(f *File) error {
		f.Programs = append(f.Programs, hashed(t, roll()))
		return nil
	}
	data, err := Update(nil, add)
	hometest.Must(t, err)
	text := string(data)
	for given, want := range map[string]string{
		text: "", " \n": "", "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"): "",
		strings.Replace(text, `"nothing"`, `"undoable"`, 1): "does not match its hash",
		text + "{}":                 "goes on",
		`{}`:                        `needs "version": 1`,
		`{"version": 2, "more": 1}`: "upgrade Albert",
		`{"version": 1, "more": 1}`: `unknown field "more"`,
	} {
		_, err := Parse([]byte(given))
		wantError(t, given, err, want)
	}
	_, err = Update(data, add)
	wantError(t, "a second tool of one name", err, "listed twice")
}

func TestTheHashCoversAllThatIsConfirmed(t *testing.T) {
	first := hashed(t, roll()).Hash
	for field, edit := range map[string]func(*ProgramTool){
		"name":        func(p *ProgramTool) { p.Name += "s" },
		"program":     func(p *ProgramTool) { p.Program = "f2" },
		"description": func(p *ProgramTool) { p.Description += "!" },
		"schema":      func(p *ProgramTool) { p.Schema = json.RawMessage(`{"type":"object"}`) },
		"effects":     func(p *ProgramTool) { p.Effects.PublicResult = true },
		"timeout":     func(p *ProgramTool) { p.TimeoutSeconds++ },
	} {
		edited := roll()
		if edit(&edited); hashed(t, edited).Hash == first {
			t.Errorf("the hash leaves out the %s", field)
		}
	}
	respelled := roll()
	respelled.Schema = json.RawMessage(`{"description":"a \u003c b","type":"object"}`)
	if hashed(t, respelled).Hash != first {
		t.Error("another spelling of one schema changed the hash")
	}
}

func TestNames(t *testing.T) {
	for _, name := range []string{"shell", "__x", "a__", "A__x", "a_b__c", "a___x", "a__b__c", "a__x y", "a__é", "a__" + strings.Repeat("x", 62)} {
		wantError(t, name, CheckName(name), "must be")
	}
	wantError(t, "a good name", CheckName("my-app2__get_it"), "")
}

func TestSchemas(t *testing.T) {
	doubling := `"$ref": "#/$defs/d0", "$defs": {"d6": {}`
	for i := range 6 {
		doubling += fmt.Sprintf(`, "d%d": {"allOf": [%s{}]}`, i, strings.Repeat(fmt.Sprintf(`{"$ref": "#/$defs/d%d"},`, i+1), 10))
	}
	for fields, want := range map[string]string{
		`"properties": {"a": {"$ref": "#/$defs/a"}, "$id": {}}, "$defs": {"a": {"type": "string"}}`: "",
		`"$schema": "http://json-schema.org/draft-07/schema#"`:                                      "",

		`"$schema": "https://example.com/mine"`: "draft 2020-12",
		`"type": "string"`:                      `"type": "object"`,
		`"$ref": "https://example.com/s.json"`:  "nothing is fetched",
		`"$ref": "#"`:                           "nothing is fetched",
		`"$REF": "#"`:                           `write it as "$ref"`,
		`"$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#/$defs/a"}}`: "refers to itself",
		doubling + "}":                          "unfolds",
		`"$dynamicRef": "#a"`:                   "not supported",
		`"properties": {"a": {"pattern": "("}}`: "not valid",
		`"required": 1`:                         "not valid",
		`"title": "a\u202eb"`:                   "invisible",
		`"title": "` + strings.Repeat("x", maxSchemaBytes) + `"`: "32 kB",
	} {
		_, err := CanonicalSchema(json.RawMessage(`{"type": "object", ` + fields + `}`))
		wantError(t, fields, err, want)
	}
}

func declared(t *testing.T, text string) (d Declaration) {
	t.Helper()
	hometest.Must(t, json.Unmarshal([]byte(text), &d))
	return d
}

func TestBadDeclarations(t *testing.T) {
	for text, want := range map[string]string{
		`{"reads": ["."]}`: `"changes" must be`,
		`{"outbox": true}`: `"changes" must be`,
		`{"changes": "nothing", "recipient_arguments": ["to"]}`:                    "changes something",
		`{"changes": "nothing", "link_arguments": ["to"], "trusted_result": true}`: "anyone could",
		`{"changes": "undoable", "recipient_arguments": ["too"]}`:                  `no argument "too"`,
		`{"changes": "few"}`:                                                       `"changes" must be`,
		`{"changes": "nothing", "writes": ["."]}`:                                  "changes something",
		`{"changes": "nothing", "reads": ["."], "public_result": true}`:            "is private",
		`{"changes": "nothing", "reads": ["."], "trusted_result": true}`:           "anyone could",
		`{"changes": "nothing", "reads": ["a\nb"]}`:                                "visible text",
		`{"changes": "nothing", "destinations": ["*.example.com"]}`:                "in full",
		`{"changes": "nothing", "destinations": ["https://example.com"]}`:          "the destination",
		`{"changes": "nothing", "reads": [` + strings.Repeat(`"a",`, 32) + `"a"]}`: "the limit is 32",
	} {
		wantError(t, text, declared(t, text).Fits([]byte(`{"properties": {"to": {}}}`)), want)
	}
}

func TestWhatTheGateMakesOfADeclaration(t *testing.T) {
	disk := workspacetest.New(t)
	disk.Link("work/shortcut", disk.Path("vault"))
	scope := tool.Scope{Files: disk.Open().View()}
	policy := gate.Policy{Channels: gate.DefaultChannels()}
	for text, want := range map[string]string{
		`{}`: "3 ask undeclared-tool [private untrusted]",
		`{"changes": "nothing", "public_result": true, "trusted_result": true}`:          "1 allow tier-1 []",
		`{"changes": "nothing", "reads": [".", "~/reference"]}`:                          "1 allow tier-1 [private untrusted]",
		`{"changes": "nothing", "reads": ["~/outside"]}`:                                 "3 ask undeclared-path [private untrusted]",
		`{"changes": "undoable", "writes": ["out"], "trusted_result": true}`:             "2 allow tier-2 [private]",
		`{"changes": "undoable", "writes": ["~/reference"]}`:                             "3 ask irreversible [private untrusted]",
		`{"changes": "irreversible"}`:                                                    "3 ask irreversible [private untrusted]",
		`{"changes": "nothing", "destinations": ["example.com"], "public_result": true}`: "3 ask destination [untrusted]",
		`{"changes": "nothing", "reads": ["~/vault"]}`:                                   "3 deny hidden-path [private untrusted]",
		`{"changes": "nothing", "reads": ["shortcut"]}`:                                  "3 deny hidden-path [private untrusted]",
		`{"changes": "undoable", "writes": [".."]}`:                                      "3 deny hidden-path [private untrusted]",
	} {
		d := declared(t, text)
		hometest.Must(t, d.Check())
		effects, err := d.Effects(scope)
		hometest.Must(t, err)
		decision := policy.Decide(gate.Call{Tool: "app__tool", Effects: effects, Channel: gate.SDK})
		if got := fmt.Sprintf("%d %s %s %v", decision.Tier, decision.Verdict, decision.Rule, effects.Labels.Names()); got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}
