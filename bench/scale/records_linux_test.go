package scale

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/audit"
	"albert/internal/home"
	"albert/internal/model/modeltest"
	"albert/internal/secret"
)

var prose = strings.Repeat("An ordinary sentence, with **one** mark in it. ", 10)

func BenchmarkConversation(b *testing.B) {
	compare(b, "Turns in a conversation", 50, func(r *rig, size int) {
		r.run("", "config", "set", "context_tokens", "200000")
		r.run("", "config", "set", "daily_tokens", "1000000000")
		r.serve()
		n, turns := r.node(), 0
		// Each turn writes a file and replies. script gives the end of that reply.
		script := func() string {
			turns++
			end := fmt.Sprint("Reply ", turns, ".")
			r.Model.Script(Use("write_file", "path", fmt.Sprint("note", turns), "content", "A note.\n"), modeltest.Reply{Text: prose + "\n\n" + end})
			return end
		}
		var id, end string
		send := func() { end, id = script(), n.do("send", "Write the next note.") }
		for range size {
			send()
		}
		r.often("SDK: one more turn", send)
		r.often("SDK: `history()`", func() { Want(r.T, "the turns", n.do("history"), fmt.Sprint(turns)) })
		r.often("`ask`: one more turn", func() { end = script(); r.run(end, "ask", "--conversation", id, "Go on.") })
		r.often("`conversations show`", r.command(end, "conversations", "show", id))
		r.often("`chat`: reopen it", func() { r.chat(id, end) })
		r.once("the agent's first search of past turns", r.step("", Use("recall", "query", "ordinary sentence")))
		n.page("open it", "/chat/"+id, end)
		n.do("open", "/chat/"+id, end)
		r.often("UI: one more turn", func() { n.do("type", "Message", "Go on.", script()) })
	})
}

// BenchmarkRecords has as many conversations, undo records, proposals, memories and contacts, and a tenth as many jobs.
func BenchmarkRecords(b *testing.B) {
	compare(b, "Records of each kind", 500, func(r *rig, size int) {
		r.run("", "config", "set", "daily_tokens", "1000000000")
		r.serve()
		last := r.fillRecords(size)
		r.stop()
		r.often("`ask`, with no server", r.command("Done.", "ask", "Hello."))
		r.restart()
		r.often("`status`", r.command("", "status"))
		r.often("`ask`, with no call", r.command("Done.", "ask", "Hello."))
		r.often("`ask`, with a `write_file`", r.rewrite("notes/0"))
		r.often("`undo`", r.command("reverted", "undo"))
		r.once("`changes list`, the first time", r.command(last.ID, "changes", "list"))
		for _, kind := range []string{"changes", "proposals", "conversations", "memory", "contacts", "jobs"} {
			r.often("`"+kind+" list`", r.command("", kind, "list"))
		}
		r.often("`memory search`", r.command("number 77", "memory", "search", "number 77"))
		n := r.node()
		n.page("a conversation", "/chat/"+last.Conversation, "1 file changed")
		n.page("Changes", "/changes", "1 file")
		n.page("Proposals", "/proposals", "export NUMBER")
		n.page("Memory", "/memory", "Fact number")
		n.page("Contacts", "/contacts", "Person 0")
		n.page("Jobs", "/jobs", "job-0")
		r.often("find a conversation by its title", func() {
			Want(r.T, "the matches", len(Call(r.Albert, api.FindConversations, api.Document{Text: "task 77."})) > 0, true)
		})
	})
}

func (r *rig) fillRecords(size int) (last api.Turn) {
	var facts []string
	var people []api.Profile
	for i := range size {
		last = r.turn("", fmt.Sprint("Do task ", i, "."), Together(
			Use("write_file", "path", fmt.Sprint("notes/", i), "content", prose),
			Use("write_file", "path", fmt.Sprint("notes/", i, ".d/.envrc"), "content", fmt.Sprint("export NUMBER=", i))))
		WantOutcomes(r.T, last, "done proposed")
		facts = append(facts, fmt.Sprint("Fact number ", i, " is an ordinary one."))
		people = append(people, api.Profile{Name: fmt.Sprint("Person ", i), Addresses: []string{fmt.Sprint("p", i, "@example.com")}})
	}
	Call(r.Albert, api.ImportMemories, api.MemoryImport{Source: "benchmark", Texts: facts})
	Call(r.Albert, api.ImportContacts, api.ContactImport{Profiles: people})
	for i := range size / 10 {
		Call(r.Albert, api.AddJob, api.NewJob{Name: fmt.Sprint("job-", i), Cron: "0 0 29 2 *", Prompt: prose})
	}
	return last
}

func BenchmarkAudit(b *testing.B) {
	compare(b, "Audit entries", 100_000, func(r *rig, size int) {
		r.fillAudit(size)
		r.restart()
		r.often("`audit list`", r.command("read_file", "audit", "list"))
		r.often("`audit show`", r.command("notes/", "audit", "show", fmt.Sprint(size/2)))
		r.once("`audit list --text`, with one match", r.command("notes/0.md", "audit", "list", "--text", "notes/0.md"))
		r.once("`audit list --limit 0 --json`", r.command("notes/0.md", "audit", "list", "--limit", "0", "--json"))
		r.once("`audit verify`", r.command("intact", "audit", "verify"))
		r.once("`doctor`", r.command("the chain is whole", "doctor"))
		r.backUp()
		n := r.node()
		r.once("UI: Audit log, until it is verified", func() { n.do("open", "/audit", "Intact.") })
		n.page("Audit log, until it lists", "/audit", "read_file")
	})
}

func (r *rig) fillAudit(size int) {
	secrets, err := secret.Open(secret.Options{Kind: "file", Home: r.Home})
	r.must(err)
	log, err := audit.Open(filepath.Join(r.Home, home.Audit), secrets.Key("audit"))
	r.must(err)
	entry := audit.Entry{
		Kind: "call", Conversation: home.NewID(), Turn: home.NewID(), Call: home.NewID(),
		Tool: "read_file", Verdict: "allow", Rule: "workspace-read", Outcome: "done",
	}
	for i := range size {
		entry.Summary = fmt.Sprint("notes/", i, ".md")
		_, err := log.Append(entry, map[string]string{"path": entry.Summary, "result": prose[:200]})
		r.must(err)
	}
	r.must(log.Close())
}

func BenchmarkMCP(b *testing.B) {
	compare(b, "Tools of a remote MCP server", 20, func(r *rig, size int) {
		r.serve()
		url := r.serveTools(size)
		r.once("`mcp add`", r.command("", "mcp", "add", "--yes", "wiki", "--url", url))
		r.restart()
		r.often("`ask`, with no call", r.command("Done.", "ask", "Hello."))
		r.results.add("its request", fmt.Sprintf("%.1f kB | | ", float64(len(r.lastRequest().Body))/1000))
		r.often("a turn with one call", r.approved(Use("wiki__tool7", "text", "hello")))
		r.often("`mcp show`", r.command("wiki__tool7", "mcp", "show", "wiki"))
		r.node().page("MCP servers", "/mcp", fmt.Sprint(size, " tools"))
	})
}

func (r *rig) serveTools(count int) (url string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "wiki", Version: "1"}, nil)
	for i := range count {
		schema := fmt.Sprintf(`{"type":"object","required":["text"],"properties":{"text":{"type":"string","description":%q},
			"page%d":{"type":"integer","minimum":1},"tags":{"type":"array","items":{"type":"string"}}}}`, prose[:100], i)
		server.AddTool(&mcp.Tool{Name: fmt.Sprint("tool", i), Description: prose[:300], InputSchema: json.RawMessage(schema)},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Posted."}}}, nil
			})
	}
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	r.T.Cleanup(site.Close)
	return site.URL
}
