package cli

import (
	"testing"
	"time"

	"albert/api"
	"albert/internal/terminal"
)

func TestAnAnsweredCardIsShownAgainOnlyIfItAsksAnew(t *testing.T) {
	f := &follower{console: &terminal.Console{}, seen: map[string]time.Time{}}
	card := api.Approval{ID: "card", Call: "call", Expires: time.Now()}
	f.await(card)
	f.forget(card.Call)
	if f.await(card); len(f.open) != 0 {
		t.Error("a repeated announcement opened it")
	}
	card.Expires = card.Expires.Add(time.Second)
	if f.await(card); len(f.open) != 1 {
		t.Error("the new question is not shown")
	}
}
