package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

func TestAPhoneReviewsAStepsCallsTogether(t *testing.T) {
	a, phone, _ := withTelegram(t)
	a.Model.Script(Together(write("one.txt", "1"), write("two.txt", "2"), Shell("cat one.txt > three.txt")))
	phone.Say("Write them.")
	first, card := phone.Card()
	WantIn(t, card, "review, 1 of 3", a.Path("one.txt"))
	second, _ := phone.Card()
	third, _ := phone.Card()
	phone.Tap(third["Approve"])
	phone.Tap(second["Deny"])
	phone.Tap(first["Approve"])
	phone.Expect("Receipt")
	Want(t, "the files", a.Read("one.txt")+a.Read("two.txt")+a.Read("three.txt"), "1"+Absent+"1")
}

func TestAYesGivenAheadDoesNotFollowALinkThatMovesBeforeItsTurn(t *testing.T) {
	a := start(t)
	a.AddRules("[[rule]]\nname = 'ask first'\nverdict = 'ask'\ntool = 'shell'")
	shown := a.Write(filepath.Join(a.User, "shown.txt"), "harmless")
	other := a.Write(filepath.Join(a.User, "other.txt"), "DECOY")
	Must(t, os.Symlink(shown, a.Path("link")))
	ask, command := a.AskAndWait(Together(Shell("true"), read("link")))
	ahead := Call(a, api.ListApprovals, api.None{})[1]
	a.Run("approvals", "approve", ahead.ID)
	Must(t, os.Remove(a.Path("link")))
	Must(t, os.Symlink(other, a.Path("link")))
	a.Run("approvals", "approve", command.ID)

	again := a.NextCard(command.ID)
	Want(t, "the paths of the two cards", strings.Join(append(ahead.Reads, again.Reads...), " "), shown+" "+other)
	a.Run("approvals", "deny", again.ID)
	WantOutcomes(t, ask.Turn(), "done denied")
	WantNotIn(t, a.Heard(modeltest.Agent), "DECOY")
}

func TestANoGivenAheadOutlastsAGrantAndARestart(t *testing.T) {
	a := start(t)
	a.Serve()
	online := func(command, host string) modeltest.Reply {
		return Use("shell", "command", command, "hosts", []string{host})
	}
	ask, first := a.AskAndWait(Together(
		online("true", "one.test"), online("true", "one.test"), online("true", "two.test"), online("touch refused", "one.test"),
	))
	cards := Call(a, api.ListApprovals, api.None{})
	a.Run("approvals", "deny", cards[3].ID)
	a.Run("approvals", "approve", "--grant", first.ID)
	var again api.Approval
	a.Until("the third call asks by itself", func() bool {
		again = a.NextCard("")
		return again.Items == 0
	})
	a.Run("folders", "add", filepath.Dir(a.Write("../more/x", "x"))) // The restart parks the turn.
	a.Run("approvals", "deny", again.ID)
	WantOutcomes(t, ask.Turn(), "done done denied denied")
	Want(t, "the refused file", a.Read("refused"), Absent)
}
