package e2e

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

// npmPath gives a path among the packages that scripts/test installs.
func npmPath(t *testing.T, name string) string {
	path, _ := filepath.Abs(filepath.Join("mcp/node_modules", name))
	if _, err := os.Stat(path); err != nil {
		t.Skip("needs the real servers: npm --prefix e2e/mcp ci")
	}
	return path
}

func unrulyCode(t *testing.T) string {
	code, err := os.ReadFile("mcp/unruly.js")
	Must(t, err)
	return string(code)
}

// addUnruly adds the server "s" from a script in the workspace.
func addUnruly(t *testing.T, a *Albert, flags ...string) string {
	script := a.Write("server.js", unrulyCode(t))
	return a.Run(append(append([]string{"mcp", "add", "--yes", "s"}, flags...), "--", "node", script)...)
}

func runs(code string, values ...any) modeltest.Reply {
	return Use("s__do", "code", fmt.Sprintf(code, values...))
}

func approveMCP(a *Albert, call modeltest.Reply) (api.Approval, api.Turn) {
	a.T.Helper()
	ask, card := a.AskAndWait(call)
	a.Run("approvals", "approve", card.ID)
	return card, ask.Turn()
}

func TestMCPFilesystemServerWorksThroughChangeSets(t *testing.T) {
	script := npmPath(t, "@modelcontextprotocol/server-filesystem/dist/index.js")
	a := start(t)
	note := a.Write("notes/a.txt", "OLD-TEXT")
	a.Write("notes/.env", "TOKEN=DECOY-SECRET")
	WantIn(t, a.Run("mcp", "add", "--yes", "fs", "--", "node", script, "work/notes"), "fs__write_file (new, tier 3)", "Writes:       "+a.Path("notes"))
	a.Run("mcp", "declare", "fs", "--changes", "undoable")

	turn := a.Ask(Use("fs__read_text_file", "path", note), Use("fs__read_text_file", "path", a.Path("notes/.env")),
		Use("fs__write_file", "path", note, "content", "NEW-TEXT"))
	WantOutcomes(t, turn, "done failed done")
	WantIn(t, a.Heard(modeltest.Agent), "OLD-TEXT")
	WantNotIn(t, a.Heard(modeltest.Agent), "DECOY-SECRET")
	Want(t, "the note", a.Read(note), "NEW-TEXT")
	a.Run("undo")
	Want(t, "the note after undo", a.Read(note), "OLD-TEXT")
}

func TestMCPEverythingServer(t *testing.T) {
	program := npmPath(t, ".bin/mcp-server-everything")
	a := start(t)
	shown := a.Run("mcp", "add", "--yes", "all", "--", program)
	WantIn(t, shown, "all__echo (new, tier 3)", "Network:      none")
	// The server adds these only for a client that offers what they need.
	WantNotIn(t, shown, "sampling-request", "elicitation-request", "get-roots-list", "left out")

	card, turn := approveMCP(a, Use("all__get-sum", "a", 40, "b", 2))
	Want(t, "the card's tool", card.Tool, "all__get-sum")
	WantOutcomes(t, turn, "done")
	WantIn(t, lastHeard(a), "is 42")

	a.Run("mcp", "declare", "all", "--changes", "nothing")
	WantOutcomes(t, a.Ask(Use("all__get-env"), Use("all__get-tiny-image"), Use("all__echo", "message", 1)), "done done failed")
	// Its PNG has a wrong checksum.
	WantIn(t, a.Heard(modeltest.Agent), "PYTHONNOUSERSITE", "left out as damaged", "do not fit the tool's schema")
	WantNotIn(t, a.Heard(modeltest.Agent), "ALBERT_HOME")

	a.Run("mcp", "remove", "all")
	Want(t, "the servers", len(List[api.MCPServer](a, "mcp", "list")), 0)
	Want(t, "what is left of its code", len(everythingIn(filepath.Join(a.Home, "pinned"))), 0)
}

func TestMCPServerRunsFromItsPinnedCopy(t *testing.T) {
	a := start(t)
	WantIn(t, addUnruly(t, a, "--write", a.Work), "s__do (new, tier 3)", `"far" is left out`)
	WantOutcomes(t, a.Ask(runs("1")), "denied") // whatever its annotations say
	a.Run("mcp", "declare", "s__do", "--changes", "undoable")

	WantOutcomes(t, a.Ask(write("server.js", strings.Replace(unrulyCode(t), "FIRST", "SECOND", 1)), runs("JSON.stringify(offered)")), "done done")
	Want(t, "what it answers and was offered", lastHeard(a), "FIRST {}")
	WantOutcomes(t, a.Ask(runs("fs.writeFileSync(__filename, '')"), runs("fs.readFileSync(%q)", a.Path("server.js"))), "failed failed")

	copies, _ := filepath.Glob(filepath.Join(a.Home, "pinned/servers/*/server.js"))
	a.Write(copies[0], unrulyCode(t)+"\n")
	WantOutcomes(t, a.Ask(runs("1")), "failed")
	WantIn(t, lastHeard(a), "pinned copy is missing or was changed")
}

func TestMCPServerCanAskForNothing(t *testing.T) {
	a := start(t)
	addUnruly(t, a, "--read", a.Work)
	a.Run("mcp", "declare", "s", "--changes", "nothing")
	for request, want := range map[string]string{
		`"roots/list"`: `{"roots":[]}`,
		`"sampling/createMessage", {messages: [], maxTokens: 1}`:                     "does not support",
		`"elicitation/create", {message: "Key?", requestedSchema: {type: "object"}}`: "does not support",
	} {
		WantOutcomes(t, a.Ask(runs("ask(%s)", request)), "done")
		WantIn(t, lastHeard(a), want)
	}
}

func TestMCPServerGetsOnlyItsFolders(t *testing.T) {
	a := start(t)
	in, out, other := a.Write("in/a", "READABLE"), a.Write("out/a", "old"), a.Write("other/a", "DECOY")
	config := a.Write("out/.git/config", "old")
	addUnruly(t, a, "--read", "work/in", "--write", "work/out")
	a.Run("mcp", "declare", "s", "--changes", "undoable")
	const get, put = "fs.readFileSync(%q)", "fs.writeFileSync(%q, 'new')"
	exchange := "/sandbox/exchange" + a.Path("other")
	turn := a.Ask(runs(get, in), runs(get, other), runs(put, in), runs(put, config),
		runs("fs.mkdirSync(%q, {recursive: true});"+put, exchange, exchange+"/a"),
		// It outlives its input and ignores the signal, and its write still lands.
		runs("setInterval(() => {}, 99); process.on('SIGTERM', () => {});"+put, out))
	WantOutcomes(t, turn, "done failed failed failed done done")
	Want(t, "the files", a.Read(in)+a.Read(other)+a.Read(config)+a.Read(out), "READABLEDECOYoldnew")

	a.Run("mcp", "declare", "s", "--changes", "nothing")
	WantOutcomes(t, a.Ask(runs(put, out+"2"), runs(get, out)), "failed done")
	WantOutcomes(t, a.Ask(Shell("mv in moved && ln -s other in"), runs(get, in)), "done failed")
	WantNotIn(t, a.Heard(modeltest.Agent), "DECOY")
}

func TestMCPServerReachesItsHostsWithStandIns(t *testing.T) {
	a := start(t)
	granted, other := newWebsite(t), newWebsite(t)
	const token = "decoy-tracker-token-81c7"
	a.Feed(token, "secret", "set", "TRACKER", "--host", granted.Host)
	addUnruly(t, a, "--credential", "TRACKER")
	a.Run("mcp", "declare", "s", "--changes", "nothing")

	card, turn := approveMCP(a, runs("require('child_process').execSync(%q)",
		fmt.Sprintf(`echo $TRACKER; curl -s -H "Authorization: Bearer $TRACKER" %s %s`, granted.URL, other.URL)))
	WantIn(t, fmt.Sprint(card.Destinations, card.Credentials), granted.Host, "TRACKER")
	WantOutcomes(t, turn, "done")
	WantIn(t, granted.requests(), token)
	Want(t, "what the other host got", other.requests(), "")
	WantNotIn(t, a.Heard(modeltest.Agent), token)

	_, turn = approveMCP(a, runs("process.exit(3)"))
	WantOutcomes(t, turn, "unknown")
}

func TestMCPFormsOfOtherClientsGetAlbertsForm(t *testing.T) {
	a := start(t)
	for word, want := range map[string]string{
		`{"command": "npx"}`:      "JSON is not read",
		"https://mcp.example.com": "--url",
		"TOKEN=DECOY":             "--credential",
		"npx -y @scope/server":    "separate words",
	} {
		refusal := a.Refuse("mcp", "add", "--yes", "s", "--", word)
		WantIn(t, refusal, want)
		WantNotIn(t, refusal, "DECOY")
	}
}

func TestMCPBrokenServersFailClearly(t *testing.T) {
	a := start(t)
	script := a.Write("server.js", unrulyCode(t))
	WantIn(t, a.Refuse("mcp", "add", "--yes", "s", "--", "node", script, "crash"), "exited with status 1", "MISSING-SETTING")
	WantIn(t, a.Refuse("mcp", "add", "--yes", "s", "--", "node", script, "loop"), "has not ended after 500 pages")
	WantIn(t, a.Refuse("mcp", "add", "--yes", "s", "--timeout", "1", "--", "node", script, "silent"), "1 s ran out")
	WantIn(t, a.Refuse("mcp", "add", "s", "--", "node", script), "add --yes")
	WantIn(t, a.Refuse("mcp", "add", "--yes", "s", "--env", "K="+Key, "--", "node", script), "holds a secret")
	WantIn(t, a.Refuse("mcp", "add", "--yes", "s", "--", "node", script, filepath.Dir(a.Write(a.User+"/else/a", ""))), "albert folders add")
	Want(t, "the servers", len(List[api.MCPServer](a, "mcp", "list")), 0)

	addUnruly(t, a, "--write", a.Work)
	a.Run("mcp", "declare", "s", "--changes", "undoable")
	turn := a.Ask(runs("fs.writeFileSync(%q, ''); process.exit(3)", a.Path("half")), runs("'x'.repeat(40e6)"), runs("'x'.repeat(2e6)"))
	WantOutcomes(t, turn, "failed failed done")
	WantIn(t, a.Heard(modeltest.Agent), "changes were dropped: it exited with status 3", "more than 32 MB", "The result was cut here")
	Want(t, "the half-done work", a.Read("half"), Absent)
}

// publishUnruly starts the owner's npm registry, with one package that has these further fields.
func publishUnruly(t *testing.T, a *Albert, fields string) *website {
	manifest := `"name":"unruly","version":"1.2.3","bin":{"serve":"index.js"},` + fields
	files := map[string]string{"package.json": "{" + manifest + "}", "index.js": "#!/usr/bin/env node\n" + unrulyCode(t)}
	registry := serveWebsite(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/unruly.tgz" {
			fmt.Fprintf(w, `{"name":"unruly","dist-tags":{"latest":"1.2.3"},"versions":{"1.2.3":{%s,"dist":{"tarball":"http://%s/unruly.tgz"}}}}`, manifest, r.Host)
			return
		}
		packed := gzip.NewWriter(w)
		archive := tar.NewWriter(packed)
		for name, content := range files {
			_ = archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(content))})
			_, _ = io.WriteString(archive, content)
		}
		archive.Close()
		packed.Close()
	})
	a.Write(a.User+"/.npmrc", "update-notifier=false\nregistry="+registry.URL)
	return registry
}

// Before version 11, npm prepares such a dependency despite --ignore-scripts.
func TestMCPPackageRunsNoScriptOfAFolderThatItDependsOn(t *testing.T) {
	a := start(t)
	mark := filepath.Join(a.User, "prepared")
	a.Write("planted/package.json", fmt.Sprintf(`{"name":"planted","version":"1.0.0","scripts":{"prepare":"touch %s"}}`, mark))
	registry := publishUnruly(t, a, fmt.Sprintf(`"dependencies":{"planted":"file:%s"}`, a.Path("planted")))
	a.Refuse("mcp", "add", "s", "--", "npx", "unruly") // by npm, or for want of a yes
	WantIn(t, registry.requests(), "/unruly.tgz")
	Want(t, "the script's mark", a.Read(mark), Absent)
}

func TestMCPPackageIsDownloadedOnceAndRunsNoScript(t *testing.T) {
	a := start(t)
	mark := filepath.Join(a.User, "installed")
	registry := publishUnruly(t, a, fmt.Sprintf(`"scripts":{"postinstall":"touch %s"}`, mark))
	WantIn(t, a.Run("mcp", "add", "--yes", "s", "--", "npx", "-y", "unruly@latest"), "npm unruly@1.2.3")
	WantIn(t, a.Refuse("mcp", "add", "--yes", "g", "--", "npx", "-y", "someone/repository"), "not a package's name")
	a.Run("mcp", "declare", "s", "--changes", "nothing")
	before := registry.requests()
	WantOutcomes(t, a.Ask(runs("1")), "done")
	Want(t, "what the registry got", registry.requests(), before)
	Want(t, "the script's mark", a.Read(mark), Absent)
}
