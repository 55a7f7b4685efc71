package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"albert/api"
	"albert/internal/home"
	"albert/internal/home/hometest"
	"albert/internal/model/modeltest"
)

func (o *owner) appendTo(name, text string) {
	old, _ := os.ReadFile(name)
	o.write(name, string(old)+text)
}

func TestTheAuditListNamesEachTurnByItsOwnMessage(t *testing.T) {
	o := newOwner(t)
	o.model.Script(modeltest.Use("list_dir", map[string]string{"path": "."}))
	o.run("ask", "first")
	o.run("ask", "--continue", "second")
	turns := decoded[[]api.AuditEntry](o, o.run("audit", "list", "--kind", "turn", "--json"))
	if len(turns) != 2 || turns[0].Summary != "second" || turns[1].Summary != "first" {
		t.Errorf("got %+v", turns)
	}
	o.holds(o.run("audit", "list", "--outcome", "started"), "started", "list_dir")
}

func TestAMistypedDenyPathIsWarnedOfWhereverRulesAreChecked(t *testing.T) {
	o := newOwner(t)
	tax := o.write(filepath.Join(o.workspace, "tax"), "")
	o.appendTo(filepath.Join(o.home, home.Constitution), fmt.Sprintf("\n```toml\n[[rule]]\nverdict = \"deny\"\npath = %q\n```\n", tax+"x"))
	for _, line := range []string{"constitution check", "seal --yes", "seal", "doctor"} {
		got := o.pipe(nil, strings.Fields(line)...)
		o.holds(got.out+got.err, fmt.Sprintf("did you mean %q?", tax))
	}
}

func TestAnUnsealedEditIsPointedOutOnce(t *testing.T) {
	const warning = "config.toml was edited, and the edit is not in force"
	o := newOwner(t)
	p := o.onTerminal("chat")
	p.expect("/help lists")
	o.appendTo(filepath.Join(o.home, home.Config), "# a remark\n")
	for range 2 {
		p.say("Hello")
		p.expect("Tokens: ")
	}
	if times := strings.Count(p.text(), warning); times != 1 {
		t.Errorf("the chat warned %d times", times)
	}
	o.holds(o.pipe(nil, "ask", "Hello").err, warning)
	o.holds(o.pipe(nil, "explain", "list_dir", "{}").err, warning)
	o.holds(o.pipe(nil, "constitution", "show").err, warning)
	o.holds(o.run("status"), warning)
	o.run("seal", "--yes")
	if got := o.pipe(nil, "ask", "Hello"); got.err != "" {
		t.Errorf("after sealing: %s", got.err)
	}
}

func TestFoldersRepairsARenamedWorkspace(t *testing.T) {
	o := newOwner(t)
	renamed := filepath.Join(t.TempDir(), "renamed")
	hometest.Must(t, os.Rename(o.workspace, renamed))
	o.failed(o.pipe(nil, "ask", "Hello"), "`albert folders add`")
	o.failed(o.pipe(nil, "folders", "add", renamed+"-not"), "missing")
	o.failed(o.pipe(nil, "folders", "remove", o.workspace), "add another first")
	o.holds(o.pipe(nil, "folders", "add", renamed).err, o.workspace, "not in force")
	o.run("folders", "remove", o.workspace)
	if got := o.ids("folders", "list"); !slices.Equal(got, []string{renamed}) {
		t.Errorf("the folders are %v", got)
	}
}

func TestAnUndoThatConflictsSaysWhatElseCanBeDone(t *testing.T) {
	o := newOwner(t)
	name := o.write(filepath.Join(o.workspace, "b.txt"), "old\n")
	o.model.Script(modeltest.Use("write_file", map[string]string{"path": name, "content": "new\n"}))
	o.run("ask", "Write it")
	o.appendTo(name, "mine\n")
	o.failed(o.pipe(nil, "undo"), "albert changes show", "albert undo ID")
}

func TestATurnThatCameToNothingPrintsOnlyItsError(t *testing.T) {
	o := newOwner(t)
	o.model.Script(modeltest.Reply{Status: http.StatusUnauthorized})
	if got := o.pipe(nil, "ask", "Hello"); got.status != 1 || got.out != "" || !strings.Contains(got.err, "the turn failed") {
		t.Errorf("got %+v", got)
	}
}

func TestTheChatSaysWhenItWaitsForTheJudge(t *testing.T) {
	o := newOwner(t)
	o.model.Handle(modeltest.Judge, func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Hold: t.Context().Done()} })
	release := o.stall(modeltest.Use("list_dir", map[string]string{"path": "."}))
	p := o.onTerminal("chat")
	p.say("Look")
	p.expect("waiting for the model")
	release()
	p.expect("waiting for the judge")
}

func TestATerminalEditorIsNotStartedWithoutATerminal(t *testing.T) {
	o := newOwner(t)
	for _, editor := range []string{"", "/usr/bin/nano -w"} {
		o.env = []string{"EDITOR=" + editor}
		o.failed(o.pipe(nil, "constitution", "edit"), "needs a terminal")
	}
}

func TestDoctorFailsOnAFullDisk(t *testing.T) {
	dir, fill := hometest.SmallDisk(t)
	r := newSetupRig(t)
	r.home = filepath.Join(dir, "home")
	r.setUp()
	fill()
	r.fails("failed   disk", "", "doctor")
}

// telling puts a server in front of the rig's that describes itself as llama.cpp does.
func (r *setupRig) telling(tokens int) (address string) {
	behind, err := url.Parse(strings.TrimSuffix(r.server.URL, "/v1"))
	r.must(err)
	mux := http.NewServeMux()
	mux.Handle("/", httputil.NewSingleHostReverseProxy(behind))
	mux.HandleFunc("/v1/models", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"data":[{"id":"agent"}]}`) })
	mux.HandleFunc("/props", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"default_generation_settings":{"n_ctx":%d}}`, tokens)
	})
	server := httptest.NewServer(mux)
	r.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestTheFirstRunLearnsFromTheServerAndAsksForThePassphraseTwice(t *testing.T) {
	r := newSetupRig(t)
	s := r.onTerminal()
	s.answer("Provider [", "openai-compatible")
	s.answer("Server address [", r.telling(8192))
	s.answer("Secret store [passphrase]", "")
	s.answer("New passphrase", "open sesame")
	s.answer("again", "open sesame")
	s.answer("API key", setupRigKey)
	s.answer("Model [agent]", "")
	s.answer("may work in", "")
	s.expect("Checking the model agent... 0s", "8,192 tokens", "ALBERT_PASSPHRASE_FILE", "/help lists")
	s.say("Hello")
	s.expect("│ OK")
	s.say("/exit")
	s.exits(0)
}

func TestTheOwnersContextSizeStandsAndDoctorChecksIt(t *testing.T) {
	r := newSetupRig(t)
	address := r.telling(8192)
	r.setUp("--base-url", address, "--context-tokens", "4096")
	if got := r.setUp("--base-url", address).Config.ContextTokens; got != 4096 {
		t.Errorf("the context is %d", got)
	}
	r.succeeds("", "config", "set", "context_tokens", "16384")
	r.fails("albert init --base-url", "", "config", "set", "base_url", "http://localhost")
	doctor, _ := r.run("", "doctor")
	(&owner{t: t}).holds(r.succeeds("", "config")+doctor, "16384", "openai-compatible", address, "config set context_tokens 8192")
}

func TestInitFindsAToolchainThatCameLater(t *testing.T) {
	r := newSetupRig(t)
	r.setUp()
	bin := filepath.Join(r.user, "sdk", "bin")
	r.must(os.MkdirAll(bin, 0o700))
	r.must(os.WriteFile(filepath.Join(bin, "node"), []byte("#!/bin/sh\n"), 0o700))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	r.succeeds("", "init", "--find-toolchains")
	if bins := r.sealed().Config.ToolchainBins; !slices.Contains(bins, bin) {
		t.Errorf("the folders on PATH are %v", bins)
	}
}

func TestACommandThatWritesToItsHomeIsToldThatNothingWasSaved(t *testing.T) {
	o := newOwner(t)
	o.model.Script(modeltest.Use("shell", map[string]string{"command": "mkdir -p ~/.cache ~/out; echo a | tee ~/.cache/x ~/.rc ~/out/report.pdf"}))
	out := o.run("ask", "Save it")
	if strings.Contains(out, "no working sandbox") {
		t.Skip("this machine has no sandbox")
	}
	o.holds(out, `note: Not saved: ["~/out/report.pdf"].`)
	o.holds(o.heard(), "Not saved: ")
}

func TestExplainGivesOnlyTheReasonThatApplies(t *testing.T) {
	o := newOwner(t)
	if out := o.run("explain", "shell", `{"command":"ls"}`); !strings.Contains(out, "can be undone") || strings.Contains(out, "site") {
		t.Error(out)
	}
}
