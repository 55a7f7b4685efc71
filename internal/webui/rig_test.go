package webui

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"albert/api"
	"albert/internal/audit/audittest"
	"albert/internal/server"
)

const (
	testPort   = 4000
	testOrigin = "http://127.0.0.1:4000"
)

// rig is a UI with no socket, over a core that has one route of each access.
type rig struct {
	t *testing.T
	*UI
	core   Core
	detach func(context.Context)
}

func newRig(t *testing.T) *rig {
	mux := http.NewServeMux()
	server.List(mux, api.GetUsage, func() (api.Usage, error) { return api.Usage{}, nil })
	server.Act(mux, api.SetConstitution, func(api.Document) error { return nil })
	r := &rig{t: t, UI: &UI{}, core: Core{Routes: mux, Audit: audittest.Open(t)}}
	r.detach = r.Attach(r.core)
	return r
}

// send makes a request from loopback. Headers come as names and values in turn.
func (r *rig) send(method, path, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, testOrigin+path, strings.NewReader(body))
	request.RemoteAddr = "127.0.0.1:5000"
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
		if headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response := httptest.NewRecorder()
	r.handler(testPort).ServeHTTP(response, request)
	return response
}

func (r *rig) want(status int, path, token string, headers ...string) {
	r.t.Helper()
	if got := r.send("POST", path, "{}", append(headers, "Authorization", "Bearer "+token)...); got.Code != status {
		r.t.Errorf("%s with %q gave %d %s, want %d", path, headers, got.Code, got.Body, status)
	}
}

// redeem gives a session's token, or nothing if the code is refused.
func (r *rig) redeem(code string) string {
	var session api.Session
	if err := json.NewDecoder(r.send("POST", api.RedeemLink.Path, `{"code":"`+code+`"}`).Body).Decode(&session); err != nil {
		r.t.Fatal(err)
	}
	return session.Token
}

func (r *rig) token() string {
	code, _ := r.newCode()
	return r.redeem(code)
}
