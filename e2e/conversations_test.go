package e2e

import (
	"fmt"
	"syscall"
	"testing"

	"albert/api"
	"albert/client"
	. "albert/internal/alberttest"
	"albert/internal/channel/channeltest"
	"albert/internal/model/modeltest"
	"albert/internal/store"
)

func TestADeletedConversationLeavesOnlyWhatItDid(t *testing.T) {
	a := start(t)
	kept := askTyping(a, "Name a plumber.", "", modeltest.Reply{Text: "Ana."})
	gone := askTyping(a, "Plan the zeppelin trip. I swim daily.", "", write("zeppelin.txt", "x"), remember("I swim daily."))
	WantIn(t, a.Run("memory", "search", "zeppelin"), "trip")
	a.Continue(gone, modeltest.Reply{Text: "The zeppelin leaves at nine."}) // not yet indexed

	a.Run("conversations", "delete", gone.Conversation)
	WantIn(t, a.Refuse("conversations", "delete", gone.Conversation), "no conversation")
	WantIn(t, a.Refuse("ask", "--conversation", gone.Conversation, "Go on."), "no conversation")
	WantIn(t, a.Run("memory", "search", "zeppelin"), "Nothing was found")
	WantIn(t, a.Run("memory", "search", "plumber")+a.Run("conversations", "show", kept.Conversation), "Name a plumber.", "Ana.")
	WantIn(t, a.Run("memory", "list"), "I swim daily.")
	WantIn(t, a.Run("audit", "list"), "asked to delete it")
	a.Run("undo")
	Want(t, "its file", a.Read("zeppelin.txt"), Absent)
	inStore(a, func(db *store.DB) {
		rows, err := store.List(db, func(text *string) []any { return []any{text} }, `SELECT title FROM conversations
			UNION ALL SELECT message FROM messages UNION ALL SELECT turn FROM turns UNION ALL SELECT news FROM news
			UNION ALL SELECT c0 FROM search_turns_content`)
		Must(t, err)
		WantIn(t, fmt.Sprint(rows), "plumber")
		WantNotIn(t, fmt.Sprint(rows), "zeppelin")
	})
}

func TestOnlyTheOwnerDeletesAConversationAndOnlyAnIdleOne(t *testing.T) {
	a := start(t)
	a.Serve()
	a.Write("old.txt", "old")
	ask, card := a.AskAndWait(Shell("rm old.txt"))
	WantIn(t, a.Refuse("conversations", "delete", card.Conversation), "under way")
	a.Run("approvals", "deny", card.ID)
	turn := ask.Turn()
	_, err := client.Call(t.Context(), client.Agent(a.Home), api.DeleteConversation, api.Ref{ID: turn.Conversation})
	WantIn(t, fmt.Sprint(err), "only the owner")

	judgeReplies(a, modeltest.Reply{Status: 503})
	WantOutcomes(t, a.Continue(turn, write("late.txt", "late")), "pending")
	WantIn(t, a.Refuse("conversations", "delete", turn.Conversation), "waits for the judge")
}

func TestAPhoneGoesOnAfterADeletionAndRunsNoMessageTwice(t *testing.T) {
	a, phone, serve := withTelegram(t)
	a.Model.Script(write("a.txt", "one"))
	phone.Say("Write it.")
	phone.Card()
	serve.Stop(syscall.SIGKILL)
	// The message still waits in the inbox, and only its turn's id says that it has run.
	a.Run("conversations", "delete", List[api.Conversation](a, "conversations")[0].ID)
	asked := turnsAsked(a)
	a.Serve()
	phone.Expect("conversation was deleted")
	Want(t, "requests", turnsAsked(a), asked)

	phone.Ask("Hello.")
	a.Run("conversations", "delete", List[api.Conversation](a, "conversations")[0].ID)
	phone.Ask("Hello again.")
	WantNotIn(t, string(lastRequest(a).Body)+channeltest.Texts(phone.Messages()), "Hello.", "did not get")
}

func TestReasoningGoesToTheAuditLogWithoutSecrets(t *testing.T) {
	a := start(t)
	step := write("a.txt", "a")
	step.Reasoning = "I ponder the key " + Key
	a.Ask(step)
	var logged string
	for _, entry := range List[api.AuditEntry](a, "audit", "list") {
		if entry.Kind == "model" {
			logged += a.Run("audit", "show", entry.ID)
		}
	}
	WantIn(t, logged, "I ponder the key [secret]")
	WantNotIn(t, logged, Key)
	WantNotIn(t, a.Heard(modeltest.Judge), "ponder")
}
