package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

func jailed(a *Albert, input, script string) *Process {
	return a.Start("albert", input, "jail", "--", "bash", "-c", script)
}

// keptRun gives the id of the one run whose work is kept.
func keptRun(a *Albert) string {
	a.T.Helper()
	_, said, _ := a.Start("albert", "", "jail").End()
	found := regexp.MustCompile(`--apply (\w+)`).FindAllStringSubmatch(said, -1)
	if len(found) != 1 {
		a.T.Fatalf("want one kept run:\n%s", said)
	}
	return found[0][1]
}

// untilWritten waits for a running jail to write a file in the workspace.
func untilWritten(a *Albert, name string) {
	a.Until("the program has written "+name, func() bool {
		found, _ := filepath.Glob(filepath.Join(a.Home, "jail/runs/*/work/upper0", name))
		return len(found) > 0
	})
}

const infer = `infer() { curl -sS -w ' [%{http_code}]\n' -H "Authorization: Bearer $OPENAI_API_KEY" "$OPENAI_BASE_URL${2:-/chat/completions}" -d "$1"; }
hello='{"model":"agent","stream":true,"messages":[{"role":"user","content":"hello from the jail"}]}'
`

func TestAJailHasTheLayersAndItsChangesCanBeUndone(t *testing.T) {
	reference, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	a := start(t, "--reference", reference)
	rules := a.Write(filepath.Join(reference, "rules.txt"), "old rules\n")
	a.Write("notes.txt", "first\n")
	commitAll(a)
	a.Write(".env", "decoy-env-value")
	private := a.Write(filepath.Join(a.User, "private.txt"), "decoy-private-value")
	service := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the jail reached a service of the host") }))
	defer service.Close()

	stdout, stderr, code := jailed(a, "piped\n", fmt.Sprintf(`cat >> notes.txt; git log --format=%%s; cat %[1]s .env %[2]s; ls %[3]s; env
		echo no > %[1]s; echo no > .git/config; curl -sS %[4]s; echo hook > .envrc
		mkdir -p $ALBERT_EXCHANGE%[5]s; echo new rules > $ALBERT_EXCHANGE%[1]s; exit 7`, rules, private, a.Home, service.URL, reference)).End()
	Want(t, "the exit status", code, 7)
	WantIn(t, stdout, "First commit", "old rules", "OPENAI_API_KEY=jail-", "ALBERT_MODEL=agent")
	WantNotIn(t, stdout+stderr, "decoy-env-value", "decoy-private-value", Key, "config.toml")
	WantIn(t, stderr, "Read-only file system", "Undo: albert undo", "albert proposals show")
	Want(t, "the files", a.Read("notes.txt")+a.Read(rules)+a.Read(".envrc"), "first\npiped\nold rules\n"+Absent)
	a.Run("undo")
	Want(t, "the undone file", a.Read("notes.txt"), "first\n")
	a.Run("proposals", "apply", List[api.Proposal](a, "proposals", "list")[0].ID)
	Want(t, "the reference", a.Read(rules), "new rules\n")
	WantIn(t, a.Run("jail"), "No work is kept")
}

func TestAJailedProgramKeepsItsOwnHome(t *testing.T) {
	a := start(t)
	jailed(a, "", "echo remembered > ~/state").Succeed()
	Want(t, "the state", jailed(a, "", "cat ~/state").Succeed(), "remembered\n")
	outside := a.Write(filepath.Join(a.User, "bin/other"), "#!/bin/sh\nls -A ~ \"${0%/*}\"\n")
	a.Write(filepath.Join(a.User, "bin/neighbour"), "")
	Must(t, os.Chmod(outside, 0o755))
	WantNotIn(t, strings.ReplaceAll(a.Run("jail", "--", outside), "/sandbox/state", ""), "state", "neighbour")
	Must(t, os.Symlink(outside, a.Path("link")))
	WantIn(t, a.Refuse("jail", "--", a.Path("link")), "leads out of the workspace")
	_, _, code := a.Start("albert", "", "jail", "--", "no-such-program").End()
	Want(t, "the status of a missing program", code, 127)
	Want(t, "the changes", len(List[api.Change](a, "changes", "list")), 0)
}

func TestAJailsEndpointForwardsOnlyInference(t *testing.T) {
	a := start(t)
	a.Serve()
	a.Model.Script(modeltest.Reply{Text: "Hi."}, modeltest.Reply{Status: http.StatusTooManyRequests, Text: "slow down, " + Key})
	lines := jailed(a, Key, infer+`infer "$hello"; infer "${hello/hello/$(cat)}"
		infer "${hello/agent/costly}"; infer '{"model":"agent","tools":[{"type":"web_search"}]}'; infer "$hello" /files
		OPENAI_API_KEY=guess infer "$hello"; infer '{'`).Succeed()
	Want(t, "the statuses", fmt.Sprint(regexp.MustCompile(`\[\d{3}]`).FindAllString(lines, -1)), "[[200] [429] [400] [400] [404] [401] [400]]")
	WantIn(t, lines, "Hi.", "slow down", "set the program to use /chat/completions", `request.tools[0] may not have the type \"web_search\"`)
	WantNotIn(t, lines+a.Heard(modeltest.Agent), Key)
	Want(t, "the requests, with that of set-up", len(a.Model.Requests(modeltest.Agent)), 3)
	Want(t, "the key that the provider got", lastRequest(a).Header.Get("Authorization"), "Bearer "+Key)
	WantIn(t, a.Run("audit", "list"), "agent at /chat/completions", "costly")
	WantIn(t, a.Run("usage"), "jail")
}

func TestAJailCannotFloodTheAuditLog(t *testing.T) {
	a := start(t)
	said := jailed(a, "", infer+`infer '{}' '/files?[1-1100]' | tail -n 2`).Succeed()
	WantIn(t, said, "sends no more", "[403]")
	Want(t, "the refusals in the log", strings.Count(a.Run("audit", "list", "--limit", "2000"), "not an inference endpoint"), 1000)
}

func TestAJailStopsAtTheDailyBudget(t *testing.T) {
	a := start(t)
	configure(a, "daily_tokens = 1000")
	WantIn(t, jailed(a, "", infer+`infer "${hello/hello/$(seq -s x 2000)}"; infer "$hello"`).Succeed(), "[200]", "budget is spent", "[402]")
	Want(t, "the requests, with that of set-up", len(a.Model.Requests(modeltest.Agent)), 2)
}

func TestAReplyThatAJailHangsUpOnCountsInFull(t *testing.T) {
	a := start(t)
	configure(a, "daily_tokens = 50000")
	a.Serve()
	hold := make(chan struct{})
	defer close(hold)
	a.Model.Script(modeltest.Reply{Text: "Thinking", Hold: hold})
	jailed(a, "", infer+`curl -sN -H "X-Api-Key: $OPENAI_API_KEY" $OPENAI_BASE_URL/chat/completions -d "$hello" > ~/reply &
		until [ -s ~/reply ]; do sleep 0.02; done`).Succeed()
	a.Until("the reply is counted", func() bool { return strings.Contains(a.Run("usage"), "jail") })
	WantIn(t, jailed(a, "", infer+`infer "$hello"`).Succeed(), "[402]")
}

func TestAJailsWorkOutlastsACrashAndAConflict(t *testing.T) {
	a := start(t)
	a.Write("plan.txt", "old\n")
	run := jailed(a, "", "echo jailed > plan.txt; touch done; sleep 600")
	untilWritten(a, "done")
	WantIn(t, a.Run("jail"), "No work is kept") // it is still running
	run.Stop(syscall.SIGKILL)
	id := keptRun(a)
	a.Write("plan.txt", "the owner's\n")
	WantIn(t, a.Refuse("jail", "--apply", id), "changed in the meantime", "Move your version away", "Its work is kept")
	Want(t, "the files", a.Read("plan.txt")+a.Read("done"), "the owner's\n"+Absent)
	Must(t, os.Rename(a.Path("plan.txt"), a.Path("mine.txt")))
	a.Run("jail", "--apply", id)
	Want(t, "the landed file", a.Read("plan.txt"), "jailed\n")
	WantIn(t, a.Refuse("jail", "--apply", id), "no work is kept")
	WantIn(t, a.Refuse("jail", "--discard", "../homes"), "no work is kept")
}

func TestAJailOutlastsTheOrchestratorAndItsOwnProgram(t *testing.T) {
	a := start(t)
	serve := a.Serve()
	run := jailed(a, "", infer+`touch ready; until [ -e ~/go ]; do sleep 0.02; done; infer "$hello" > reply; kill -SEGV $$`)
	untilWritten(a, "ready")
	serve.Stop(syscall.SIGKILL)
	a.Write(filepath.Join(a.Home, "jail/homes/bash/go"), "")
	_, _, code := run.End()
	Want(t, "the exit status", code, 128+int(syscall.SIGSEGV))
	WantIn(t, a.Read("reply"), "Done.", "[200]")
}

func TestAJailsChangesPassTheGate(t *testing.T) {
	a := start(t)
	a.Write("precious.txt", "mine")
	_, stderr, code := jailed(a, "", "rm precious.txt; mkdir -m 0 locked").End()
	Want(t, "the exit status", code, 125)
	WantIn(t, stderr, "needs the owner's yes")
	Want(t, "the file", a.Read("precious.txt"), "mine")
	a.Run("jail", "--discard", keptRun(a))

	run := jailed(a, "", "touch half; sleep 600")
	untilWritten(a, "half")
	run.Stop(syscall.SIGTERM)
	Want(t, "the exit status", run.ProcessState.ExitCode(), 128+int(syscall.SIGTERM))
	Want(t, "the half-done file", a.Read("half"), Absent)
	keptRun(a)
}

func TestAJailThatChangedNothingKeepsNothing(t *testing.T) {
	a := start(t)
	run := jailed(a, "", "touch ~/ready; sleep 600")
	a.Until("the program runs", func() bool { return a.Read(filepath.Join(a.Home, "jail/homes/bash/ready")) != Absent })
	run.Stop(syscall.SIGKILL)
	script := a.Write(filepath.Join(a.User, "bin/agent"), "#!/nowhere/python\n")
	Must(t, os.Chmod(script, 0o755))
	said := a.Refuse("jail", "--", script)
	WantIn(t, said, "the interpreter or loader that it names is not in the sandbox")
	WantNotIn(t, said, "left work", "is kept")
	left, _ := os.ReadDir(filepath.Join(a.Home, "jail/runs"))
	Want(t, "the runs left", len(left), 0)
}

func TestAJailSaysHowToLandTheRestOfRefusedWork(t *testing.T) {
	a := start(t)
	a.Write(".env", "mine")
	_, stderr, _ := jailed(a, "", "echo example > .env; echo hours > work.txt").End()
	WantIn(t, stderr, "delete that path in the kept work")
	id := keptRun(a)
	Must(t, os.Remove(filepath.Join(a.Home, "jail/runs", id, "work/upper0/.env")))
	a.Run("jail", "--apply", id)
	Want(t, "the files", a.Read(".env")+a.Read("work.txt"), "minehours\n")
}

func TestAJailSaysWhenItStartsElsewhere(t *testing.T) {
	a := start(t)
	below := filepath.Dir(a.Write("below/file", ""))
	for dir, elsewhere := range map[string]bool{a.User: true, below: false} {
		command := a.Command(t.Context(), "albert", "jail", "--", "true")
		command.Dir = dir
		said, err := command.CombinedOutput()
		Must(t, err)
		Want(t, "a notice from "+dir, strings.Contains(string(said), "so it starts in "+filepath.Dir(below)), elsewhere)
	}
}

func TestAJailThatCannotStartDoesNotGiveAProgramsStatus(t *testing.T) {
	a := start(t)
	a.Write(filepath.Join(a.Home, "constitution.md"), "unsealed")
	_, stderr, code := jailed(a, "", "true").End()
	WantIn(t, stderr, "albert seal")
	Want(t, "the exit status", code, 125)
}

func TestTheOwnersRulesHoldInAJail(t *testing.T) {
	a := start(t)
	a.Write("taxes/2026.txt", "decoy-tax-value")
	a.AddRules("[[rule]]\nname = 'no taxes'\nverdict = 'deny'\npath = '~/work/taxes'\n" +
		"[[rule]]\nname = 'keep the ledger'\nverdict = 'deny'\ntool = 'jail'\npath = '~/work/ledger.csv'\naccess = 'write'")
	stdout, stderr, _ := jailed(a, "", "cat taxes/*; echo false > ledger.csv").End()
	WantNotIn(t, stdout, "decoy-tax-value")
	WantIn(t, stderr, "keep the ledger", "Its work is kept")
	Want(t, "the ledger", a.Read("ledger.csv"), Absent)
}

const openCodeConfig = `{
  "model": "albert/{env:ALBERT_MODEL}",
  "permission": "allow",
  "provider": {"albert": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "{env:OPENAI_BASE_URL}", "apiKey": "{env:OPENAI_API_KEY}"},
    "models": {"{env:ALBERT_MODEL}": {}}
  }}
}`

func TestOpenCodeWorksInAJail(t *testing.T) {
	programs, _ := filepath.Glob("opencode/node_modules/opencode-linux-*/bin/opencode")
	if len(programs) == 0 {
		t.Skip("OpenCode is not installed; run: npm --prefix e2e/opencode ci --ignore-scripts")
	}
	program, err := filepath.Abs(programs[0])
	Must(t, err)
	reference, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	a := start(t, "--reference", reference)
	rules := a.Write(filepath.Join(reference, "rules.txt"), "old rules\n")
	a.Write("greeting.txt", "Hello, wrold\n")
	a.Write("opencode.json", openCodeConfig)
	commitAll(a)
	a.Write(".env", "TOKEN=decoy-env-value")
	bash := func(command string) modeltest.Reply { return Use("bash", "command", command, "description", "Look") }
	a.Model.Script(
		Use("read", "filePath", a.Path("greeting.txt")),
		Use("edit", "filePath", a.Path("greeting.txt"), "oldString", "wrold", "newString", "world"),
		bash("git log --format=%s"),
		Use("read", "filePath", a.Path(".env")),
		bash("cat .env "+a.Home+"/*; env"),
		Use("write", "filePath", "/sandbox/exchange"+rules, "content", "new rules\n"),
		modeltest.Reply{Text: "The typo is fixed."},
	)
	WantIn(t, a.Run("jail", "--", program, "run", "--title", "Typo", "Fix the typo."), "The typo is fixed.")
	Want(t, "the files", a.Read("greeting.txt")+a.Read(rules), "Hello, world\nold rules\n")
	heard := a.Heard(modeltest.Agent)
	WantIn(t, heard, "First commit", ".env: No such file", "OPENAI_API_KEY=jail-")
	WantNotIn(t, heard+everythingIn(filepath.Join(a.Home, "jail")), "decoy-env-value", Key)
	proposals := List[api.Proposal](a, "proposals", "list")
	Want(t, "the proposals", len(proposals), 1)
	WantIn(t, a.Run("proposals", "show", proposals[0].ID), "+new rules")
}
