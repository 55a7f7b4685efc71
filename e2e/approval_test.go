package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/api"
	"albert/client"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

func TestAnApprovalWorksOnce(t *testing.T) {
	a := start(t)
	outside := a.Write(filepath.Join(a.User, "papers", "tax.txt"), "DECOY")
	ask, card := a.AskAndWait(read("../papers/tax.txt"), read("../papers/tax.txt"))
	Want(t, "the card's path", strings.Join(card.Reads, " "), outside)
	a.Run("approvals", "approve", card.ID)
	second := a.NextCard(card.ID)
	a.Refuse("approvals", "approve", card.ID)
	a.Run("approvals", "deny", second.ID)
	turn := ask.Turn()
	WantOutcomes(t, turn, "done denied")
	Want(t, "the report of a Tier 3 call", turn.Report, "Report.")
}

func TestAnApprovalDoesNotFollowALinkThatMoved(t *testing.T) {
	a := start(t)
	shown := a.Write(filepath.Join(a.User, "shown.txt"), "harmless")
	other := a.Write(filepath.Join(a.User, "other.txt"), "DECOY")
	Must(t, os.Symlink(shown, a.Path("link")))
	ask, card := a.AskAndWait(read("link"))
	Must(t, errors.Join(os.Remove(a.Path("link")), os.Symlink(other, a.Path("link"))))
	a.Run("approvals", "approve", card.ID)

	again := a.NextCard(card.ID)
	Want(t, "the new card's path", strings.Join(again.Reads, " "), other)
	a.Run("approvals", "deny", again.ID)
	WantOutcomes(t, ask.Turn(), "denied")
	WantNotIn(t, a.Heard(modeltest.Agent), "DECOY")
}

func TestAnApprovedDeletionSparesAFileEditedMeanwhile(t *testing.T) {
	a := start(t)
	a.Write("draft.md", "old")
	ask, card := a.AskAndWait(Shell("rm draft.md"))
	a.Write("draft.md", "new work")
	a.Run("approvals", "approve", card.ID)
	WantOutcomes(t, ask.Turn(), "failed")
	Want(t, "the file", a.Read("draft.md"), "new work")
}

func TestAYesToACommandIsNoYesToItsDeletions(t *testing.T) {
	a := start(t)
	a.AddRules("[[rule]]\nname = 'ask first'\nverdict = 'ask'\ntool = 'shell'")
	a.Write("draft.md", "old")
	ask, card := a.AskAndWait(Shell("touch made"), Shell("rm draft.md"))
	a.Run("approvals", "approve", card.ID)
	card = a.NextCard(card.ID)
	WantIn(t, card.Summary, "rm draft.md")
	a.Run("approvals", "approve", card.ID)
	a.Run("approvals", "deny", a.NextCard(card.ID).ID)
	WantOutcomes(t, ask.Turn(), "done denied")
	Want(t, "the files", a.Read("made")+a.Read("draft.md"), "old")
}

func TestAGrantCoversOneFolderInOneConversationUntilRevoked(t *testing.T) {
	a := start(t)
	first := a.Write(filepath.Join(a.User, "papers", "a.txt"), "first")
	second := a.Write(filepath.Join(a.User, "papers", "b.txt"), "second")
	a.Write(filepath.Join(a.User, "papers", ".env"), "DECOY")
	ask, card := a.AskAndWait(read(first), read(second), Shell("cat "+second), Shell("cat ../papers/.env; echo x > "+second))
	a.Run("approvals", "approve", "--grant", card.ID)
	turn := ask.Turn()
	WantOutcomes(t, turn, "done done done failed")
	WantNotIn(t, a.Heard(modeltest.Agent), "DECOY")
	WantOutcomes(t, a.Ask(read(second)), "denied")
	WantOutcomes(t, a.Continue(turn, read(second)), "done")

	a.Run("grants", "revoke", List[api.Grant](a, "grants", "list")[0].ID)
	WantOutcomes(t, a.Continue(turn, read(second), Shell("cat "+second)), "denied failed")
}

func TestAPathRuleHoldsForEveryTool(t *testing.T) {
	a := start(t)
	a.Write("taxes/2026.txt", "DECOY")
	a.Write("ledger.csv", "true figures")
	a.AddRules("[[rule]]\nname = 'no taxes'\nverdict = 'deny'\npath = '~/work/taxes'\n" +
		"[[rule]]\nname = 'keep the ledger'\nverdict = 'deny'\npath = '~/work/ledger.csv'\naccess = 'write'")
	turn := a.Ask(read("taxes/2026.txt"), Shell("cat taxes/*"), Use("search_files", "pattern", "DEC"), Shell("echo false >> ledger.csv"))
	WantOutcomes(t, turn, "denied failed done denied")
	Want(t, "the rules", turn.Calls[0].Rule+", "+turn.Calls[3].Rule, "no taxes, keep the ledger")
	WantIn(t, turn.Calls[0].Remedy, "constitution")
	WantNotIn(t, a.Heard(modeltest.Agent), "DECOY")
	Want(t, "the ledger", a.Read("ledger.csv"), "true figures")
	WantIn(t, a.Run("explain", "read_file", `{"path": "taxes/2026.txt"}`), "1", "deny", "no taxes")
}

func TestTheAgentSocketIsNotTheOwner(t *testing.T) {
	a := start(t)
	a.Serve()
	ask, card := a.AskAndWait(read(a.Write(filepath.Join(a.User, "diary.txt"), "DECOY")))
	program, ctx := client.Agent(a.Home), t.Context()
	wantStatus := func(what string, err error, status int) {
		t.Helper()
		if refusal, ok := errors.AsType[*api.Error](err); !ok || refusal.Status != status {
			t.Errorf("%s gave %v, want status %d", what, err, status)
		}
	}
	_, err := client.Call(ctx, program, api.AnswerApproval, api.Answer{ID: card.ID, Approve: true})
	wantStatus("answering", err, 403)
	_, err = client.Call(ctx, program, api.SetConstitution, api.Document{Text: "Anything goes."})
	wantStatus("changing the rules", err, 403)
	_, err = client.Call(ctx, program, api.GetConversation, api.Ref{ID: card.Conversation})
	wantStatus("reading the owner's conversation", err, 404)
	_, err = client.Call(ctx, program, api.StopTurn, api.Ref{ID: card.Turn})
	wantStatus("stopping the owner's turn", err, 404)
	visible, err := client.Call(ctx, program, api.ListConversations, api.Page{})
	Must(t, err)
	Want(t, "the conversations that it sees", len(visible), 0)

	adminToken := filepath.Join(a.Home, "admin.token")
	genuine := a.Read(adminToken)
	a.Write(adminToken, a.Read(filepath.Join(a.Home, "agent.token")))
	impostor := client.Admin(a.Home)
	impostor.Patience = 0
	_, err = client.Call(ctx, impostor, api.AnswerApproval, api.Answer{ID: card.ID, Approve: true})
	wantStatus("its token on the admin socket", err, 401)

	a.Write(adminToken, genuine)
	a.Run("approvals", "deny", card.ID)
	WantOutcomes(t, ask.Turn(), "denied")
}
