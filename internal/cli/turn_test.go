package cli

import (
	"testing"

	"albert/api"
	"albert/internal/terminal"
)

func TestAnAnsweredCardIsShownAgainOnlyIfItAsksAnew(t *testing.T) {
	f := &follower{console: &terminal.Console{}, seen: map[string]bool{}}
	card := api.Approval{ID: "card", Call: "call"}
	f.await(card)
	f.forget(card.Call)
	if f.await(card); len(f.open) != 0 {
		t.Error("a repeated announcement opened it")
	}
	card.ID = "another"
	if f.await(card); len(f.open) != 1 {
		t.Error("the new question is not shown")
	}
}
