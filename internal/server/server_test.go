package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"albert/api"
	"albert/internal/dispatch"
	"albert/internal/registry"
	"albert/internal/tool/program"
)

func TestBadRequestsGetA4xxThatNamesTheCause(t *testing.T) {
	mux := http.NewServeMux()
	Handle(mux, api.Undo, func(context.Context, api.Ref) (api.Change, error) { return api.Change{ID: "served"}, nil })
	owner := WithCaller(t.Context(), Caller{Access: api.Owner})
	for _, tc := range []struct {
		ctx        context.Context
		body, want string
		status     int
	}{
		{owner, `{"id":"x"}`, "served", 200},
		{owner, ``, "served", 200},
		{t.Context(), `{}`, "token", 401},
		{WithCaller(t.Context(), Caller{Access: api.Agent}), `{}`, "only the owner", 403},
		{WithCaller(t.Context(), Caller{}), `{}`, "token", 401},
		{owner, `[]`, "it has a list where an object { id } belongs", 400},
		{owner, `{"turn":"x"}`, `unknown field`, 400},
		{owner, `{"id":7}`, "id has a number where a string belongs", 400},
		{owner, `{"id":`, "EOF", 400},
		{owner, `{} {}`, "goes on", 400},
		{owner, `{"id":"` + strings.Repeat("x", api.MaxRequestBytes) + `"}`, "16 MB", 413},
	} {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequestWithContext(tc.ctx, http.MethodPost, api.Undo.Path, strings.NewReader(tc.body)))
		if w.Code != tc.status || !strings.Contains(w.Body.String(), tc.want) {
			t.Errorf("%.20q gave %d %s", tc.body, w.Code, w.Body)
		}
	}
}

func TestAProgramLearnsNothingOfTheRulesOrOfOtherCalls(t *testing.T) {
	s := &Server{programs: program.NewHub(nil, []registry.ProgramTool{{Name: "app__own", Program: "me"}, {Name: "app__DECOY", Program: "other"}})}
	ctx := WithCaller(t.Context(), Caller{Access: api.Agent, Program: "me"})
	own := api.Call{Tool: "app__own", Outcome: api.Denied, Tier: 3, Arguments: json.RawMessage(`"DECOY"`), Summary: "DECOY", Rule: "DECOY", Reason: "DECOY"}
	calls := []api.Call{own, {Tool: "app__DECOY"}, {ID: "DECOY", Tool: "shell"}}
	turn := api.Turn{Reply: "the reply", Report: "DECOY", Error: "DECOY", Notices: []string{"DECOY"}, Calls: calls}
	w := httptest.NewRecorder()
	for _, event := range []api.Event{
		{Type: api.EventCall, Call: &calls[0]}, {Type: api.EventCall, Call: &calls[1]}, {Type: api.EventCall, Call: &calls[2]},
		{Type: api.EventNotice, Text: "DECOY"},
		{Type: api.EventApproval, Approval: &api.Approval{ID: "DECOY"}}, {Type: api.EventDone, Turn: &turn},
	} {
		if err := s.writeEvent(ctx, w, event); err != nil {
			t.Fatal(err)
		}
	}
	sent := w.Body.String()
	if strings.Contains(sent, "DECOY") || strings.Contains(sent, `"tier":3`) || !strings.Contains(sent, "the reply") || !strings.Contains(sent, "denied") {
		t.Errorf("the program was sent %s", sent)
	}
}

func TestAStaleLoginAppliesNoProposal(t *testing.T) {
	mux := http.NewServeMux()
	(&Server{Dispatcher: &dispatch.Dispatcher{}}).changeRoutes(mux)
	// The body is malformed, so a caller that is let in gets a 400.
	for access, want := range map[api.Access]int{api.Admin: 400, api.Owner: 403, api.Agent: 403} {
		w, ctx := httptest.NewRecorder(), WithCaller(t.Context(), Caller{Access: access})
		mux.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, api.ApplyProposal.Path, strings.NewReader("{")))
		if w.Code != want {
			t.Errorf("access %d gave %d %s, want %d", access, w.Code, w.Body, want)
		}
	}
}

func TestOnlyAFreshLoginGrantsAFolderOnACard(t *testing.T) {
	for _, tc := range []struct {
		access         api.Access
		folder         string
		grant, refused bool
	}{
		{api.Owner, "/papers", true, true},
		{api.Admin, "/papers", true, false},
		{api.Owner, "/papers", false, false},
		{api.Owner, "", true, false},
	} {
		ctx := WithCaller(t.Context(), Caller{Access: tc.access})
		err := (&Server{}).checkAnswer(ctx, api.Approval{Folder: tc.folder}, api.Answer{Approve: true, Grant: tc.grant})
		if (err != nil) != tc.refused {
			t.Errorf("%+v gave %v", tc, err)
		}
	}
}

func TestOnlyAFreshLoginApprovesASuggestedJob(t *testing.T) {
	stale, card := WithCaller(t.Context(), Caller{Access: api.Owner}), api.Approval{Schedules: true}
	if (&Server{}).checkAnswer(stale, card, api.Answer{Approve: true}) == nil {
		t.Error("a stale login may approve it")
	}
	if err := (&Server{}).checkAnswer(stale, card, api.Answer{}); err != nil {
		t.Errorf("a stale login may not refuse it: %v", err)
	}
}

func TestAZeroCallerIsNotTheOwner(t *testing.T) {
	if isOwner(WithCaller(t.Context(), Caller{})) {
		t.Error("it is")
	}
}

func TestATypedFolderIsResolvedOrItsFaultNamed(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	if err := errors.Join(os.Mkdir(user+"/papers", 0o700), os.WriteFile(user+"/note", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string]string{
		"~/papers": "/papers <nil>", "~/nope": "does not exist", user + "/nope": "does not exist",
		"papers": "start it with /", "": "start it with /", "~/note": "is a file",
	} {
		if folder, err := realFolder(typed); !strings.Contains(fmt.Sprint(folder, " ", err), want) {
			t.Errorf("%q gave %q, %v", typed, folder, err)
		}
	}
}
