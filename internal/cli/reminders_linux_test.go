package cli

import (
	"testing"

	"albert/internal/model/modeltest"
)

func TestAReminderShowsInTheChatAndKeepsTheDraft(t *testing.T) {
	o := newOwner(t)
	o.model.Script(modeltest.Use("remind", map[string]any{"text": "Tea\x1b]0;x\a", "minutes": 0.02}))
	p := o.onTerminal("chat")
	p.say("Remind me")
	p.expect("Receipt", "remind")
	p.press("half a mess")
	p.expect("Reminder: ", "Tea‹U+001B›")
	p.press("age\r")
	p.expect("Receipt")
	requests := o.model.Requests(modeltest.Agent)
	if messages := requests[len(requests)-1].Messages; messages[len(messages)-1].Content != "half a message" {
		t.Errorf("the agent got %v", messages)
	}
}
