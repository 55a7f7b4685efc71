package program

import (
	"testing"

	"albert/api"
	"albert/internal/home/hometest"
	"albert/internal/store"
	"albert/internal/store/storetest"
	"albert/internal/tool"
)

func TestAnUndoGoesOnlyToItsProgramAndIsKeptUntilItWorks(t *testing.T) {
	hub := confirmedHub(t)
	hub.keepUndo(tool.Scope{Turn: "turn"}, hub.confirmed[0], "{}", "token")
	wantProblem := func(want string) {
		t.Helper()
		calls, err := hub.Undo(t.Context(), "turn")
		hometest.Must(t, err)
		if len(calls) != 1 || calls[0].Problem != want {
			t.Fatalf("got %+v, want the problem %q", calls, want)
		}
	}
	hub.confirmed[0].Program = "namesake"
	wantProblem("the tool has been removed")
	hub.confirmed[0].Program = "mine"

	link := connect(t, hub, "mine")
	go func() {
		for _, refusal := range []string{"it was edited since", ""} {
			event := <-link.Events()
			_ = hub.Answer("mine", api.ToolResult{ID: event.ID, Text: refusal, Failed: refusal != "" || event.Undo != "token"})
		}
	}()
	wantProblem("it was edited since")
	wantProblem("")
	_, err := hub.Undo(t.Context(), "turn")
	wantStatus(t, err, 404, "no call")
}

func TestAnUndoOutlivesALeapOfTheClockButNotItsThirtyDays(t *testing.T) {
	storetest.SurvivesALeap(t, func(t *testing.T, db *store.DB, leap func()) (kept bool) {
		hub := confirmedHub(t)
		hub.db = db
		hub.keepUndo(tool.Scope{Turn: "old"}, hub.confirmed[0], "{}", "token")
		leap()
		hub.keepUndo(tool.Scope{Turn: "new"}, hub.confirmed[0], "{}", "token")
		calls, _ := hub.Undo(t.Context(), "old")
		return len(calls) == 1
	})
}
