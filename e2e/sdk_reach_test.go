package e2e

import (
	"fmt"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

// notesApp has one note that is the owner's alone, and one that is shared.
const notesApp = `
const notes = { mine: { text: "", readers: [] }, ours: { text: "", readers: ["ada@example.com"] } };
const append = {
  description: "Add to a note.",
  schema: { type: "object", properties: { note: { type: "string" }, text: { type: "string" } }, required: ["note", "text"] },
  effects: { changes: "undoable", stored_arguments: ["note"], outbox: true },
  lookup: ({ note }) => ({ recipients: notes[note].readers, details: [{ name: "note", text: "The note " + note }] }),
  run: ({ note, text }, { keepUndo }) => {
    keepUndo(JSON.stringify([note, notes[note].text]));
    notes[note].text += text;
    say("now", note, notes[note].text);
  },
  undo: (token) => {
    const [note, text] = JSON.parse(token);
    notes[note].text = text;
    say("back to", [note, text]);
  },
};
await (await connect({ app: "notes", tools: { append } })).confirmed();
say("ready");`

func TestSDKAsksOnlyForStoredRecipientsAndUndoesTheRest(t *testing.T) {
	a, _ := serveForSDK(t)
	notes := runApp(a, notesApp).confirm()
	notes.awaitOutput("ready")
	WantIn(t, a.Run("tools", "show", "notes"), "Looks up", "before the call is allowed")
	add := func(note, text string) modeltest.Reply { return Use("notes__append", "note", note, "text", text) }

	ask, card := a.AskAndWait(add("ours", "shared"), add("mine", "one"), add("mine", "two"))
	Want(t, "the card", fmt.Sprint(card.Kind, card.Destinations, card.Details), "outbox[ada@example.com] [{note The note ours}]")
	Call(a, api.AnswerApproval, api.Answer{ID: card.ID, Approve: true})
	WantOutcomes(t, ask.Turn(), "done done done")
	WantIn(t, notes.output(), "now mine one\nnow mine onetwo\nnow ours shared\n")

	lost := a.Ask(add("no such note", "text"))
	Want(t, "the rule for a failed lookup", lost.Calls[0].Rule, "unknown-recipients")

	WantIn(t, a.Run("tools", "undo"), "Undid notes__append")
	WantIn(t, notes.output(), "shared\nback to [\"mine\",\"one\"]\nback to [\"mine\",\"\"]\n")
	WantIn(t, a.Refuse("tools", "undo"), "no call of a program to undo")
}
