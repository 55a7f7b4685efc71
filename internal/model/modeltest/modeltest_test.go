package modeltest_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"albert/internal/model"
	"albert/internal/model/modeltest"
	"albert/internal/model/provider"
)

func complete(t *testing.T, server *modeltest.Server, name, text string, onText func(string)) (model.Reply, error) {
	t.Helper()
	m, err := provider.New(provider.Options{Provider: "openai-compatible", BaseURL: server.URL, Model: name})
	if err != nil {
		t.Fatal(err)
	}
	return m.Complete(t.Context(), model.Request{
		System: "Be brief.", Tools: []model.Tool{{Name: "shell"}}, OnText: onText,
		Messages: []model.Message{{Role: model.User, Text: text}},
	})
}

func TestScript(t *testing.T) {
	server, hold := modeltest.New(t), make(chan struct{})
	const text = "ééééé, ééééé and ééééé"
	server.Script(modeltest.Reply{Text: text, Hold: hold, Calls: []modeltest.Call{
		{Name: "shell", Arguments: map[string]string{"command": "ls"}}, {Name: "shell", Arguments: `{"cut`},
	}})
	var deltas []string
	reply, err := complete(t, server, modeltest.Agent, "Go", func(delta string) {
		if deltas = append(deltas, delta); strings.Join(deltas, "") == text {
			close(hold)
		}
	})
	calls := reply.Message.Calls
	if err != nil || len(deltas) < 2 || len(calls) != 2 || calls[0].Arguments != `{"command":"ls"}` || calls[1].Arguments != `{"cut` {
		t.Errorf("got %+v, %v in deltas %q", reply, err, deltas)
	}
	seen := server.Requests(modeltest.Agent)[0]
	if seen.System != "Be brief." || !slices.Equal(seen.Tools, []string{"shell"}) || !slices.Equal(seen.Messages, []modeltest.Message{{Role: "user", Content: "Go"}}) {
		t.Errorf("recorded %+v", seen)
	}
}

func TestDefaultsAndHandlers(t *testing.T) {
	server := modeltest.New(t)
	server.Handle(modeltest.Judge, func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: 503} })
	if _, err := complete(t, server, modeltest.Judge, "[{}]", nil); !errors.Is(err, model.ErrUnavailable) {
		t.Errorf("a judge that is down gave %v", err)
	}
	server.Handle(modeltest.Judge, nil)
	for _, tc := range []struct {
		name, want string
		times      int
	}{{modeltest.Agent, "Done.", 1}, {modeltest.Judge, "APPROVE", 2}, {modeltest.Reporter, "Report.", 1}} {
		reply, err := complete(t, server, tc.name, "[{},{}]", nil)
		if err != nil || reply.Model != tc.name || strings.Count(reply.Message.Text, tc.want) != tc.times {
			t.Errorf("%s gave %+v, %v", tc.name, reply, err)
		}
	}
	if _, err := complete(t, server, "other", "Go", nil); err == nil || !strings.Contains(err.Error(), `no model "other"`) {
		t.Errorf("an unknown model gave %v", err)
	}
}
