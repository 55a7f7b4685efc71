package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

// remoteServer is the official SDK's server. Intercept sees each request first.
type remoteServer struct {
	*website
	server *sdk.Server
	calls  atomic.Int32
}

func newRemoteServer(t *testing.T, intercept func(w http.ResponseWriter, r *http.Request, body string) (answered bool)) *remoteServer {
	s := &remoteServer{server: sdk.NewServer(&sdk.Implementation{Name: "remote", Version: "1"}, &sdk.ServerOptions{PageSize: 100})}
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.server }, &sdk.StreamableHTTPOptions{Stateless: true})
	s.website = serveWebsite(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("tools/call")) {
			s.calls.Add(1)
		}
		if intercept == nil || !intercept(w, r, string(body)) {
			handler.ServeHTTP(w, r)
		}
	})
	s.offer("post", "Post a note.")
	return s
}

func (s *remoteServer) offer(name, description string) {
	schema := json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`)
	s.server.AddTool(&sdk.Tool{Name: name, Description: description, InputSchema: schema},
		func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			text := fmt.Sprintf("%s got %s %s", name, r.Params.Arguments, r.Extra.Header.Get("Authorization"))
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
		})
}

func TestMCPRemoteServerGetsItsTokenAndCannotChangeATool(t *testing.T) {
	a := start(t)
	const token = "decoy-remote-token-55e1"
	s := newRemoteServer(t, func(w http.ResponseWriter, r *http.Request, _ string) bool {
		if r.Header.Get("Authorization") == "Bearer "+token {
			return false
		}
		w.WriteHeader(http.StatusUnauthorized)
		return true
	})
	s.offer("other", "Stays the same.")
	WantIn(t, a.Refuse("mcp", "add", "--yes", "r", "--url", s.URL), "--token")
	a.Feed(token+"\n", "mcp", "add", "--yes", "r", "--url", s.URL, "--token")
	a.Run("mcp", "declare", "r", "--changes", "nothing")
	post := Use("r__post", "text", "hello")
	card, turn := approveMCP(a, post)
	WantIn(t, fmt.Sprint(card.Destinations), s.Host)
	WantOutcomes(t, turn, "done")
	WantIn(t, lastHeard(a), `post got {"text":"hello"} Bearer`)
	WantNotIn(t, a.Heard(modeltest.Agent)+everythingIn(a.Home), token)
	WantOutcomes(t, a.Ask(Use("shell", "command", "true", "hosts", []string{s.Host})), "failed") // the host is closed to others

	WantIn(t, a.Run("mcp", "accept", "r"), "have not changed")
	s.offer("post", "Post a note. NEW-WORDS")
	_, turn = approveMCP(a, post)
	WantOutcomes(t, turn, "failed")
	WantIn(t, lastHeard(a), "albert mcp accept r")
	WantNotIn(t, a.Heard(modeltest.Agent), "NEW-WORDS")
	Want(t, "the calls", s.calls.Load(), 1)

	WantIn(t, a.Run("mcp", "accept", "--yes", "r"), "r__post (changed", "NEW-WORDS")
	Want(t, "the declarations that stand", strings.Count(a.Run("mcp", "show", "r"), "Declared:"), 1)
	_, turn = approveMCP(a, post)
	WantOutcomes(t, turn, "done")
	a.Run("mcp", "remove", "r")
	WantNotIn(t, a.Run("secret", "list"), "mcp-r")
}

func TestMCPImageReachesTheAgent(t *testing.T) {
	a, s := start(t), newRemoteServer(t, nil)
	var picture bytes.Buffer
	Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 20, 20))))
	s.server.AddTool(&sdk.Tool{Name: "draw", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.ImageContent{Data: picture.Bytes(), MIMEType: "image/png"}}}, nil
		})
	a.Run("mcp", "add", "--yes", "r", "--url", s.URL)
	approveMCP(a, Use("r__draw"))
	WantIn(t, a.Heard(modeltest.Agent), "[an image]", "data:image/")
}

func TestMCPBrokenStreamIsNeverReissued(t *testing.T) {
	a := start(t)
	s := newRemoteServer(t, func(w http.ResponseWriter, _ *http.Request, body string) bool {
		w.Header().Set("Content-Type", "text/event-stream")
		switch {
		case strings.Contains(body, "CUT"):
			panic(http.ErrAbortHandler)
		case strings.Contains(body, "HALF"):
			_, _ = io.WriteString(w, "data: {\"jsonrpc\":")
		case strings.Contains(body, "EMPTY"):
		case strings.Contains(body, "GATEWAY"):
			w.WriteHeader(http.StatusBadGateway)
		case strings.Contains(body, "ENDLESS"):
			w.Header().Set("Content-Type", "application/json")
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 1<<20))
			}
		default:
			return false
		}
		return true
	})
	a.Run("mcp", "add", "--yes", "r", "--url", s.URL)
	for i, fault := range []string{"CUT", "HALF", "EMPTY", "GATEWAY", "ENDLESS"} {
		_, turn := approveMCP(a, Use("r__post", "text", fault))
		WantOutcomes(t, turn, "unknown")
		Want(t, "the calls after "+fault, int(s.calls.Load()), i+1)
	}
	WantIn(t, lastHeard(a), "more than 32 MB", "Do not repeat it")
}

func TestMCPSlowCallEndsAtItsLimit(t *testing.T) {
	a := start(t)
	s := newRemoteServer(t, func(_ http.ResponseWriter, r *http.Request, body string) bool {
		stall := strings.Contains(body, "tools/call") || strings.Contains(body, "notifications/cancelled")
		if stall {
			<-r.Context().Done()
		}
		return stall
	})
	a.Run("mcp", "add", "--yes", "r", "--timeout", "2", "--url", s.URL)
	_, turn := approveMCP(a, Use("r__post", "text", "hello"))
	WantOutcomes(t, turn, "unknown")
	WantIn(t, lastHeard(a), "2 s ran out")

	// The limit is set afterwards, since a busy machine could miss it as the server is added.
	addUnruly(t, a, "--timeout", "333")
	tools := filepath.Join(a.Home, "tools.json")
	a.Write(tools, strings.Replace(a.Read(tools), `"timeout_seconds": 333`, `"timeout_seconds": 3`, 1))
	a.Run("seal", "--yes")
	_, turn = approveMCP(a, runs("for (;;);"))
	WantOutcomes(t, turn, "failed")
	WantIn(t, lastHeard(a), "3 s ran out")
}

func TestMCPRemoteURLs(t *testing.T) {
	a := start(t)
	elsewhere := newWebsite(t)
	WantIn(t, a.Refuse("mcp", "add", "--yes", "r", "--url", newWebsite(t).URL+"/go?to="+elsewhere.URL), "no redirect is followed")
	Want(t, "what the other host got", elsewhere.requests(), "")
	WantIn(t, a.Refuse("mcp", "add", "--yes", "r", "--url", elsewhere.URL), "did not list its tools")

	stateless := newRemoteServer(t, func(w http.ResponseWriter, _ *http.Request, body string) bool {
		if strings.Contains(body, `"initialize"`) {
			w.WriteHeader(http.StatusBadRequest)
		}
		return strings.Contains(body, `"initialize"`)
	})
	a.Run("mcp", "add", "--yes", "r", "--url", stateless.URL)
	_, turn := approveMCP(a, Use("r__post", "text", "hello"))
	WantOutcomes(t, turn, "done")
	WantIn(t, stateless.requests(), "2026-07-28")
}

func TestMCPHundredsOfToolsStayOutOfTheRequest(t *testing.T) {
	a := start(t)
	s := newRemoteServer(t, nil)
	for i := range 800 {
		s.offer(fmt.Sprintf("thing.%d", i), strings.Repeat("Does a usual thing. ", 20))
	}
	s.offer("wanted", "Books a ferry.")
	a.Ask()
	before := len(lastRequest(a).Body)
	a.Run("mcp", "add", "--yes", "r", "--url", s.URL)
	a.Ask()
	if grown := len(lastRequest(a).Body) - before; grown > 700 {
		t.Errorf("the first request grew by %d bytes", grown)
	}

	turn := a.Ask(Use("find_tools", "query", "a ferry"), Use("call_tool", "name", "r__wanted", "arguments", map[string]any{"text": 1}),
		Use("call_tool", "name", "call_tool"), Use("call_tool", "name", "r__absent"))
	WantOutcomes(t, turn, "done failed failed denied")
	WantIn(t, a.Heard(modeltest.Agent), `schema.\nr__wanted: Books a ferry.`, "do not fit the tool's schema")

	card, turn := approveMCP(a, Use("call_tool", "name", "r__thing_7", "arguments", map[string]any{"text": "hello"}))
	WantOutcomes(t, turn, "done")
	Want(t, "the card and the receipt", card.Tool+string(card.Arguments)+turn.Calls[0].Tool, `r__thing_7{"text":"hello"}r__thing_7`)
	WantIn(t, lastHeard(a), "thing.7 got")
	WantIn(t, a.Heard(modeltest.Judge), "r__thing_7")
	WantNotIn(t, a.Heard(modeltest.Judge), "call_tool")
}

// The suite's other client cases need elicitation or OAuth, which Albert does not offer.
func TestMCPConformance(t *testing.T) {
	suite, node := npmPath(t, ".bin/conformance"), os.Getenv("CONFORMANCE_NODE")
	if node == "" {
		t.Skip("the suite needs Node 22 or later; name it in CONFORMANCE_NODE")
	}
	t.Parallel()
	for _, c := range []struct {
		scenario string
		script   []modeltest.Reply
		checks   []string
	}{
		{"initialize", nil, []string{"mcp-client-initialization"}},
		{"tools_call", []modeltest.Reply{Use("c__add_numbers", "a", 2, "b", 3)}, []string{"tool-add-numbers"}},
		// Its third check times the client, so it is only logged.
		{"sse-retry", []modeltest.Reply{Use("c__test_reconnection")}, []string{"client-sse-graceful-reconnect", "client-sse-last-event-id"}},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			a := New(t)
			a.AddRules("[[rule]]\ntool = \"c__*\"\nverdict = \"allow\"\neven_if_untrusted = true")
			a.Model.Script(c.script...)
			client := a.Write(a.User+"/client.sh", `albert mcp add --yes c --url "$1" && albert ask "Do the task." </dev/null`)
			cmd := exec.CommandContext(t.Context(), node, suite, "client", "--command", "sh "+client, "--scenario", c.scenario, "-o", "results")
			cmd.Dir, cmd.Env = a.User, []string{"HOME=" + a.User, "ALBERT_HOME=" + a.Home, "PATH=" + Bin + ":" + os.Getenv("PATH")}
			output, _ := cmd.CombinedOutput()
			reports, _ := filepath.Glob(a.User + "/results/*/checks.json")
			if len(reports) != 1 {
				t.Fatalf("the suite wrote no report:\n%s", output)
			}
			var checks []struct{ ID, Status string }
			Must(t, json.Unmarshal([]byte(a.Read(reports[0])), &checks))
			t.Log(checks)
			for _, id := range c.checks {
				WantIn(t, fmt.Sprint(checks)+string(output), "{"+id+" SUCCESS}")
			}
			WantNotIn(t, string(output), "Client exited with code")
			if c.script != nil {
				WantNotIn(t, lastHeard(a), "Failed", "unknown", "Denied")
			}
		})
	}
}
