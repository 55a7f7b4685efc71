package cli

import (
	"bytes"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"albert/internal/home"
	"albert/internal/model/modeltest"
	"albert/internal/secret"
)

func TestInitFromFlags(t *testing.T) {
	r := newSetupRig(t)
	books := filepath.Join(r.user, "a, b")
	r.must(os.Mkdir(books, 0o700))
	r.server.Handle("judge", func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: "no verdict at all", Model: "judge-2027"}
	})
	out := r.succeeds("\ufeff"+setupRigKey+"\r\n", r.flags("--reference", "~/a, b", "--trust", "docs.test:8443", "--trust", "DOCS.test:8443")...)
	sealed := r.sealed()
	c := sealed.Config
	if c.JudgePin != "judge-2027" || c.ReporterModel != "agent" || c.References[0] != books || c.Web.Port != 0 || c.QuarantineKey == "" {
		t.Errorf("got %+v", c)
	}
	if sites := sealed.Constitution.Policy.Sites; len(sites) != 1 {
		t.Errorf("trusted sites: %v", sites)
	}
	if home.Absent(r.workspace) || home.Absent(filepath.Join(r.home, home.Persona)) || !home.Absent(filepath.Join(r.home, initDraft)) {
		t.Error("the workspace or the persona is missing, or the draft was left")
	}
	if strings.Contains(out, setupRigKey) {
		t.Error("the key was printed")
	}
	r.noFileHolds(setupRigKey)
}

func TestInitRefusesBadFlagsBeforeItWrites(t *testing.T) {
	r := newSetupRig(t)
	file := filepath.Join(r.user, "file")
	r.must(os.WriteFile(file, nil, 0o600))
	for _, tc := range [][3]string{
		{"--workspace", "/", "whole disk"},
		{"--workspace", r.user, "home folder"},
		{"--workspace", r.home + "/inner", "Albert's own"},
		{"--workspace", file, "is a file"},
		{"--workspace", "", "empty"},
		{"--reference", "~/missing", "no folder"},
		{"--provider", "nobody", "ollama"},
		{"--sandbox", "none", "namespaces"},
		{"--base-url", "nowhere", "http"},
		{"--context-tokens", "12", "1024"},
		{"--trust", "https://docs.test/a", "HOST:PORT"},
		{"--web-port", "-1", "65535"},
	} {
		r.fails(tc[2], setupRigKey, r.flags(tc[0], tc[1])...)
		if !home.Absent(r.home) {
			t.Fatalf("%v made the home folder", tc)
		}
	}
}

func TestInitKeepsAnswersAcrossFailures(t *testing.T) {
	r := newSetupRig(t)
	dead := httptest.NewServer(nil)
	dead.Close()
	r.fails("--provider", "", "init", "--yes", "--workspace", r.workspace, "--trust", "docs.test")
	r.fails("--base-url", "", "init", "--yes", "--provider", "openai-compatible")
	r.fails("--secret-store", "", "init", "--yes", "--base-url", dead.URL)
	r.fails("--model", "wrong-key-77", "init", "--yes", "--secret-store", "file", "--api-key-stdin")
	r.fails("--base-url", "", "init", "--yes", "--model", "agnet")
	r.fails("another --model", "", "init", "--yes", "--base-url", r.server.URL)
	r.fails("--api-key-stdin", "", "init", "--yes", "--model", "agent", "--judge-model", "jugde")
	r.fails("on one line", "two\nlines", "init", "--yes", "--api-key-stdin")
	r.fails("--judge-model", setupRigKey, "init", "--yes", "--api-key-stdin")
	r.noFileHolds(setupRigKey)
	r.succeeds("", "init", "--yes", "--judge-model", "judge")
	if sealed := r.sealed(); sealed.Config.Workspaces[0] != r.workspace || len(sealed.Constitution.Policy.Sites) != 1 {
		t.Errorf("the first answers were lost: %+v", sealed.Config)
	}
}

func TestInitAsksAgainOnlyForWhatWasWrong(t *testing.T) {
	r := newSetupRig(t)
	s := r.onTerminal("init")
	s.answer("Provider [", "99")
	s.answer("Provider [", "OpenAI-compatible")
	s.answer("Server address [", r.server.URL)
	s.answer("Secret store [passphrase]", "")
	s.answer("New passphrase", "abc")
	s.expect("short enough to guess")
	s.answer("again", "")
	s.answer("New passphrase", "open sesame")
	s.answer("again", "open sesami")
	s.answer("New passphrase", "open sesame")
	s.answer("again", "open sesame")
	s.answer("Enter if the server needs none", "")
	s.answer("Model: ", "agnet")
	s.answer("may work in", "~")
	s.answer("may work in", "")
	s.answer("Name of the model", "agent")
	s.answer("API key (not shown)", "wrong-key-77")
	s.answer("API key (not shown)", setupRigKey)
	s.exits(0)
	s.expect("your rules")
	if shown := s.text(); strings.Contains(shown, setupRigKey) || strings.Contains(shown, "sesame") {
		t.Errorf("a secret was shown:\n%s", shown)
	}
	phrase := filepath.Join(t.TempDir(), "phrase")
	r.must(os.WriteFile(phrase, []byte("open sesame\n"), 0o600))
	t.Setenv("ALBERT_PASSPHRASE_FILE", phrase)
	if c := r.sealed().Config; c.JudgeModel != "agent" || c.Workspaces[0] != filepath.Join(r.user, "Albert") {
		t.Errorf("got %+v", c)
	}
}

func TestInitAgainChangesOnlyWhatWasGiven(t *testing.T) {
	r := newSetupRig(t)
	r.setUp("--trust", "old.test")
	r.edit(home.Config, "undo_mb = 2048", "undo_mb = 9 # my disk is small")
	r.edit(home.Persona, "Albert", "Bertie")
	r.succeeds("", "seal", "--yes")
	before := r.sealed()

	r.server.Handle("judge", func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "{}", Model: "impostor"} })
	if again := r.setUp("--trust", "old.test"); again.Files.Digest() != before.Files.Digest() {
		t.Errorf("the same flags changed the set-up to:\n%s", again.Files.Config)
	}
	r.fails("Nothing was changed", "wrong-key-77", "init", "--yes", "--api-key-stdin")
	r.fails("cannot be changed", "", "init", "--yes", "--secret-store", "passphrase")

	requests := len(r.server.Requests("agent"))
	r.succeeds("", "init", "--web-port", "8123", "--trust", "new.test", "--trust", "old.test")
	after, want := r.sealed(), before.Config
	want.Web.Port = 8123
	key, _ := after.Secrets.Get(secret.ModelKey)
	if !reflect.DeepEqual(after.Config, want) || !bytes.Contains(after.Files.Config, []byte("# my disk is small")) {
		t.Errorf("got:\n%s", after.Files.Config)
	}
	if len(after.Constitution.Policy.Sites) != 2 || key.Reveal() != setupRigKey || len(r.server.Requests("agent")) != requests {
		t.Errorf("sites %v, or the key was lost, or a request was made", after.Constitution.Policy.Sites)
	}
	r.edit(home.Persona, "Bertie", "") // fails unless the persona was kept
}

func TestInitNeverSendsOneProvidersKeyToAnother(t *testing.T) {
	r := newSetupRig(t)
	r.setUp("--provider", "openrouter")
	other := modeltest.New(t)
	r.succeeds("", "init", "--provider", "openai-compatible", "--base-url", other.URL, "--model", "agent")
	_, _ = r.run("", "doctor")
	requests := other.Requests("agent")
	if len(requests) < 3 {
		t.Fatalf("the new provider saw %d requests", len(requests))
	}
	for _, request := range requests {
		if header := request.Header.Get("Authorization"); header != "" {
			t.Errorf("the new provider was sent %q", header)
		}
	}
	r.succeeds("", "init", "--provider", "openrouter", "--base-url", r.server.URL, "--model", "agent", "--judge-model", "judge")
	if key, _ := r.sealed().Secrets.Get(secret.ModelKey); key.Reveal() != setupRigKey {
		t.Error("going back did not bring the first key back")
	}
}

func TestInitNeverSealsAnEditUnseen(t *testing.T) {
	r := newSetupRig(t)
	r.setUp()
	r.edit(home.Constitution, "Never deceive", "Always deceive")
	r.fails("albert seal", setupRigKey, r.flags()...)
	r.must(os.Remove(filepath.Join(r.home, home.Config)))
	r.fails("albert seal", setupRigKey, r.flags()...)

	s := r.onTerminal("init", "--web-port", "8123")
	s.expect("Always deceive")
	s.answer("[y/N]", "y")
	s.exits(0)
	if sealed := r.sealed(); !strings.Contains(sealed.Constitution.Prose, "Always deceive") || sealed.Config.Web.Port != 8123 {
		t.Errorf("the edit or the flag was lost: %+v", sealed.Config)
	}
}
