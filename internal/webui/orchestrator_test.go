package webui_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/api"
	"albert/client"
	"albert/internal/audit"
	"albert/internal/config"
	"albert/internal/home"
	"albert/internal/home/hometest"
	"albert/internal/model/modeltest"
	"albert/internal/orchestrator"
	"albert/internal/setup"
	"albert/internal/setup/setuptest"
)

func start(t testing.TB, sealed *setup.Sealed, options orchestrator.Options) *client.Client {
	t.Helper()
	o, err := orchestrator.Start(sealed, options)
	hometest.Must(t, err)
	t.Cleanup(func() { hometest.Must(t, o.Close(context.Background())) })
	return client.Admin(sealed.Dir)
}

type browser struct{ origin, token string }

func logIn(t testing.TB, admin *client.Client) browser {
	t.Helper()
	link, err := client.Call(t.Context(), admin, api.OpenWeb, api.None{})
	hometest.Must(t, err)
	origin, code, _ := strings.Cut(link.URL, "/#code=")
	session, _ := post(t, browser{origin: origin}, api.RedeemLink, api.LinkCode{Code: code})
	return browser{origin, session.Token}
}

func post[In, Out any](t testing.TB, b browser, route api.Route[In, Out], in In) (out Out, status int) {
	t.Helper()
	body, err := json.Marshal(in)
	hometest.Must(t, err)
	request, err := http.NewRequest("POST", b.origin+route.Path, bytes.NewReader(body))
	hometest.Must(t, err)
	request.Header.Set("Authorization", "Bearer "+b.token)
	response, err := http.DefaultClient.Do(request)
	hometest.Must(t, err)
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		hometest.Must(t, json.NewDecoder(response.Body).Decode(&out))
	}
	return out, response.StatusCode
}

func TestOnlyTheAdminSocketGivesALink(t *testing.T) {
	sealed := setuptest.New(t, modeltest.New(t).URL, nil)
	b := logIn(t, start(t, sealed, orchestrator.Options{}))
	if _, status := post(t, b, api.OpenWeb, api.None{}); status != http.StatusNotFound {
		t.Errorf("a fresh browser got %d", status)
	}
	_, err := client.Call(t.Context(), client.Agent(sealed.Dir), api.OpenWeb, api.None{})
	hometest.WantError(t, err, "only the owner")
	for _, file := range []string{home.AgentToken, home.AdminToken} {
		token, err := os.ReadFile(filepath.Join(sealed.Dir, file))
		hometest.Must(t, err)
		if _, status := post(t, browser{b.origin, string(token)}, api.AnswerApproval, api.Answer{}); status != http.StatusUnauthorized {
			t.Errorf("%s got %d on the web port", file, status)
		}
	}
}

func TestABrowserTalksOnTheWebChannel(t *testing.T) {
	b := logIn(t, start(t, setuptest.New(t, modeltest.New(t).URL, nil), orchestrator.Options{}))
	turn, _ := post(t, b, api.StartTurn, api.TurnRequest{Text: "Hello"})
	if got, status := post(t, b, api.GetConversation, api.Ref{ID: turn.Conversation}); got.Conversation.Channel != "web" {
		t.Errorf("got %d %+v", status, got)
	}
}

func TestABusyPortStopsOnlyTheWebUI(t *testing.T) {
	other, err := net.Listen("tcp4", "127.0.0.1:0")
	hometest.Must(t, err)
	port := other.Addr().(*net.TCPAddr).Port
	admin := start(t, setuptest.New(t, modeltest.New(t).URL, func(c *config.Config) { c.Web.Port = port }), orchestrator.Options{Web: true})
	_, err = client.Call(t.Context(), admin, api.OpenWeb, api.None{})
	hometest.WantError(t, err, fmt.Sprintf("port %d (bind: address already in use)", port))
	hometest.Must(t, other.Close())
	if b := logIn(t, admin); b.token == "" || b.origin != fmt.Sprintf("http://127.0.0.1:%d", port) {
		t.Errorf("once the port was free, the UI came up at %s", b.origin)
	}
}

func BenchmarkAuditPageOfAMillionEntries(b *testing.B) {
	const million = 1_000_000
	sealed := setuptest.New(b, modeltest.New(b).URL, nil)
	log, err := audit.Open(filepath.Join(sealed.Dir, home.Audit), sealed.Secrets.Key("audit"))
	hometest.Must(b, err)
	for i := range million {
		_, err := log.Append(audit.Entry{
			Kind: "call", Conversation: fmt.Sprintf("%012d", i/100), Tool: "read_file", Verdict: "allow", Outcome: "done", Summary: "src/main.go",
		}, map[string]string{"path": "src/main.go"})
		hometest.Must(b, err)
	}
	hometest.Must(b, log.Close())
	owner := logIn(b, start(b, sealed, orchestrator.Options{}))
	for name, query := range map[string]api.AuditQuery{
		"newest": {}, "middle": {Before: million / 2}, "absent tool": {Tool: "none"}, "absent text": {Text: "nowhere"},
	} {
		query.Limit = 50
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if page, status := post(b, owner, api.SearchAudit, query); page.Next == 0 {
					b.Fatalf("got %d %+v", status, page)
				}
			}
		})
	}
}

func TestTheHostIsCheckedOnARequestForNoPath(t *testing.T) {
	b := logIn(t, start(t, setuptest.New(t, modeltest.New(t).URL, nil), orchestrator.Options{}))
	request, err := http.NewRequest(http.MethodOptions, b.origin, nil)
	hometest.Must(t, err)
	request.URL.Opaque, request.Host = "*", "rebound.test"
	response, err := http.DefaultClient.Do(request)
	hometest.Must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusForbidden {
		t.Errorf("OPTIONS * gave %d", response.StatusCode)
	}
}
