package config

import (
	"errors"
	"flag"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

const minimal = "provider = \"ollama\"\nmodel = \"small\"\nworkspaces = [\"/srv/notes\"]\n"

func parse(t testing.TB, text string) Config {
	t.Helper()
	c, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return c
}

func update(t testing.TB, text string, change func(*Config)) string {
	t.Helper()
	updated, err := Update([]byte(text), change)
	if err != nil {
		t.Fatal(err)
	}
	return string(updated)
}

func TestDefaults(t *testing.T) {
	c := parse(t, minimal)
	if c.StepsPerTurn != 50 || c.Web.Port != 0 || c.BaseURL == "" || c.ContextTokens == 0 || c.JudgeModel != "small" || c.ReporterModel != "small" {
		t.Errorf("got %+v", c)
	}
	if c := parse(t, strings.Replace(minimal, "ollama", "anthropic", 1)); c.JudgeModel == c.Model || c.ReaderModel != c.JudgeModel {
		t.Errorf("the provider's small model is not used: %+v", c)
	}
}

func TestTemplateShowsEveryKeyAtItsDefault(t *testing.T) {
	c, doc, err := decode(Template())
	if err != nil {
		t.Fatal(err)
	}
	written := fields(c)
	for key, value := range fields(defaults()) {
		want, _ := encode(value)
		if got, _ := encode(written[key]); got != want || doc.line(key) == 0 {
			t.Errorf("the template has %s = %s on line %d, want %s", key, got, doc.line(key), want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	windows := strings.ReplaceAll(minimal, "\n", "\r\n")
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(windows)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, text := range []string{
		"\ufeff" + windows, string(wide), "\n\n" + strings.TrimSpace(minimal),
		strings.NewReplacer("provider", "Provider", "ollama", "Ollama").Replace(minimal),
	} {
		if got := parse(t, text); !reflect.DeepEqual(got, parse(t, minimal)) {
			t.Errorf("%q reads as %+v", text, got)
		}
		if got := parse(t, update(t, text, func(c *Config) { c.Provider = "gemini" })); got.Provider != "gemini" {
			t.Errorf("%q was not updated", text)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for _, tc := range []struct {
		added string
		line  int
		want  string
	}{
		{"engine = 'x'", 4, `unknown key "engine"`},
		{"api_key = 'hunter2'", 4, "secret store"},
		{"[web]\nundo_mb = 1", 5, "move it above"},
		{"\n[wbe]\nport = 1", 5, `"wbe`},
		{"undo_mb = 'many'", 4, "undo_mb must be a whole number"},
		{"references = '/srv'", 4, "must be a list"},
		{"undo_mb = ", 4, ""},
		{"model = 'twice'", 4, "model"},
		{"MODEL = 'twice'", 4, "set twice"},
		{"steps_per_turn = 0", 4, "between 1 and"},
		{"[web]\n\nport = 70000", 6, "web.port"},
		{"web = { issuer = 'https://id.test' }", 4, "client_id"},
		{"web = { issuer = 'https://id.test', client_id = 'a', subject = 'b' }", 4, "fixed web.port"},
		{"limits.disk_mb = -1", 4, "limits.disk_mb"},
		{"references = [\n'docs']", 4, "whole path"},
		{"hidden_patterns = ['[']", 4, "not a pattern"},
		{"base_url = 'https://me:hunter2@api.test'", 4, "password"},
		{"base_url = 'localhost:8080'", 4, "http"},
		{"sandbox = 'none'", 4, "namespaces"},
		{"quarantine_key = 'hunter2'", 4, "age1"},
		{"version = 2\nnovelty = 1", 0, "newer Albert"},
		{strings.Repeat("#\n", 1<<20), 0, "larger than"},
	} {
		_, err := Parse([]byte(minimal + tc.added))
		got, ok := errors.AsType[*Error](err)
		if !ok || got.Line != tc.line || !strings.Contains(got.Message, tc.want) || strings.Contains(got.Message, "hunter2") {
			t.Errorf("%.40q gave %v, want %q on line %d", tc.added, err, tc.want, tc.line)
		}
	}
}

func TestUpdateTouchesOnlyWhatChanged(t *testing.T) {
	text := "# mine\nprovider='ollama'  # local\nmodel   = 'small' # fast\nworkspaces = [\n  '/srv/a', # old\n]\n\n[web] # ui\nport = 1_000\n"
	if got := update(t, text, func(*Config) {}); got != text {
		t.Errorf("no change gave:\n%s", got)
	}
	got := update(t, text, func(c *Config) {
		c.Model, c.UndoMB, c.Web.Subject = "large", 7, "me"
		c.Workspaces[0] = "/srv/b"
	})
	want := "# mine\nprovider='ollama'  # local\nmodel   = \"large\" # fast\n# old\nworkspaces = [\"/srv/b\"]\n"
	if !strings.HasPrefix(strings.Replace(got, "undo_mb = 7\n", "", 1), want) || !strings.HasSuffix(got, "[web] # ui\nsubject = \"me\"\nport = 1_000\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestUpdateRefusesWhatWouldNotParse(t *testing.T) {
	for _, change := range []func(*Config){
		func(c *Config) { c.Workspaces = nil },
		func(c *Config) { c.References = []string{"/srv/\xff"} },
	} {
		if text, err := Update([]byte(minimal), change); err == nil {
			t.Errorf("accepted:\n%s", text)
		}
	}
}

func TestAnyValueSurvivesAnyLayout(t *testing.T) {
	layouts := []string{"", "[web]", "web = {}", "web = { port = 1 } # c", "web.port = 1", "[limits]\n[\"web\"]\n'port'=1", "references = [ # c\n]"}
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(minimal + rapid.SampledFrom(layouts).Draw(t, "layout"))
		word, port := "/"+rapid.String().Draw(t, "word"), rapid.IntRange(0, 65535).Draw(t, "port")
		updated, err := Update(text, func(c *Config) {
			c.JudgePin, c.Web.Subject, c.References, c.Web.Port, c.Limits.DiskMB = word, word, []string{word, word}, port, port
		})
		if err != nil {
			t.Fatal(err)
		}
		c, _ := Parse(updated)
		if c.JudgePin != word || c.Web.Subject != word || c.References[1] != word || c.Web.Port != port || c.Limits.DiskMB != port || c.Model != "small" {
			t.Fatalf("got %+v from:\n%s", c, updated)
		}
	})
}

func FuzzUpdate(f *testing.F) {
	f.Add(minimal)
	f.Add(minimal + "web = {port = 1}\n[limits]\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse([]byte(text)); err != nil {
			return
		}
		if c := parse(t, update(t, text, func(c *Config) { c.Web.Port, c.UndoMB = 9, 9 })); c.Web.Port != 9 || c.UndoMB != 9 {
			t.Errorf("got %+v", c)
		}
	})
}

func TestCompleteURL(t *testing.T) {
	for typed, want := range map[string]string{
		"127.0.0.1:8080": "http://127.0.0.1:8080", "localhost/v1": "http://localhost/v1", "[::1]:80": "http://[::1]:80",
		"models.example.com/v1": "https://models.example.com/v1", "https://localhost": "https://localhost",
		"decoy-key": "decoy-key", "decoy.key": "decoy.key", "": "",
	} {
		if got := CompleteURL(typed); got != want {
			t.Errorf("%q gave %q", typed, got)
		}
	}
}

func TestASyntaxErrorNamesItsCure(t *testing.T) {
	if _, err := Parse([]byte("version = 1\r\nmodel = “m”\r\n")); err == nil || !strings.Contains(err.Error(), "line 2: use straight quotes") {
		t.Errorf("got %v", err)
	}
}
