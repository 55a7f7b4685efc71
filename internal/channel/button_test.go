package channel

import (
	"testing"
	"time"

	"albert/api"
	"albert/internal/agent"
	"albert/internal/approval"
	"albert/internal/dispatch"
	"albert/internal/store"
)

func TestACardThatAsksAnewIsSentAgainWithNewButtons(t *testing.T) {
	l, _ := newLine(t)
	l.pairAs(t, "owner", 0)
	desk := approval.NewDesk()
	l.Agent = &agent.Agent{Options: agent.Options{Dispatcher: &dispatch.Dispatcher{Desk: desk}}}
	announce := func(card api.Approval) (yes string) {
		must(t, l.ask(card))
		buttons, err := store.Column[string](l.Courier.db, `SELECT id FROM channel_buttons WHERE answer ->> 'approve'`)
		if err != nil || len(buttons) != 1 {
			t.Fatalf("the buttons for a yes are %v, %v", buttons, err)
		}
		return buttons[0]
	}
	first := api.Approval{ID: "one-card", Arguments: []byte(`{}`), Expires: time.Now().Add(time.Minute)}
	second := first
	second.Expires = first.Expires.Add(time.Minute)

	question := desk.Post(first)
	old := announce(first)
	question.Withdraw()
	desk.Post(second)
	if fresh := announce(second); fresh == old || announce(first) != fresh || announce(second) != fresh {
		t.Error("want new buttons once, and no more when the events are replayed")
	}
}
