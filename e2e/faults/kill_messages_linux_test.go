package faults

import (
	"strings"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/channel/channeltest"
)

func TestKillsDuringSends(t *testing.T) {
	k := newKiller(t)
	box := addMailbox(t, k.Albert)
	turns := map[string]api.Turn{}
	k.repeat("the server has the mail", func() string {
		name := k.name("mail")
		turn := Call(k.Albert, api.StartTurn, api.TurnRequest{Text: k.add(mail(name+"-0"), mail(name+"-1")), Wait: true})
		if k.NextCard(""); k.round%2 == 1 {
			restart(k.Albert) // the cards then come from the store
		}
		k.crash(anyEffect, func() { _, _ = follow(k.Albert, turn) })
		k.revive()
		turn = finish(k.Albert, turn)
		turns[name] = turn
		for i, suffix := range []string{"-0", "-1"} {
			if turn.Calls[i].Outcome == api.Unknown {
				return []string{"before the mail was out", "the server has the mail"}[min(times(box.Outgoing(), name+suffix), 1)]
			}
		}
		return ""
	})
	sent := box.Outgoing()
	for name, turn := range turns {
		wantTrue(t, turn, 0, times(sent, name+"-0"))
		wantTrue(t, turn, 1, times(sent, name+"-1"))
	}
}

const repeatMark = "(This may be a repeat.)"

func TestKillsDuringIncomingMessages(t *testing.T) {
	k := newKiller(t)
	phone := channeltest.NewTelegram(k.Albert).Add()
	k.repeat("answered after the restart", func() string {
		if k.round == 0 {
			phone.Pair()
		}
		phone.Say("/new")
		phone.Ask(k.add())
		name, read := k.name("reminder"), len(phone.Messages())
		text := k.add(Use("remind", "text", name, "minutes", 600))
		shown := func() string { return channeltest.Texts(phone.Messages()[read:]) }
		cut := k.crash(anyEffect, func() {
			phone.Say(text)
			k.Until("it answers or dies", func() bool { return strings.Contains(shown(), "Receipt") || k.serve.dead() })
		})
		k.revive()
		last := k.add()
		phone.Say(last)
		phone.Expect("Finished " + last)
		phone.Expect("Receipt")

		turns := Call(k.Albert, api.GetConversation, api.Ref{ID: Call(k.Albert, api.ListConversations, api.Page{Limit: 1})[0].ID}).Turns
		if len(turns) != 3 || turns[1].Text != text || k.timesBegun(text) > 1 {
			t.Fatalf("the agent began on %s %d times, in %+v", text, k.timesBegun(text), turns)
		}
		wantTrue(t, turns[1], 0, times(Call(k.Albert, api.ListReminders, api.None{}), name))
		answer := "Finished " + text
		if turns[1].State != api.TurnReplied {
			answer = "Albert went down during this turn"
		}
		if copies := strings.Count(shown(), answer); copies == 0 || copies > 1+strings.Count(shown(), repeatMark) {
			t.Errorf("the phone shows %q %d times:\n%s", answer, copies, shown())
		}
		switch {
		case !cut:
			return ""
		case turns[1].State != api.TurnReplied:
			return "reported as cut"
		case strings.Contains(shown(), repeatMark):
			return "marked as a possible repeat"
		}
		return "answered after the restart"
	})
}
