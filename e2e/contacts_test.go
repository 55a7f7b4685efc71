package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/mail/mailtest"
	"albert/internal/model/modeltest"
)

func TestKeepingContacts(t *testing.T) {
	t.Parallel()
	a := New(t)
	a.Serve()
	offered := func() bool {
		a.Ask()
		requests := a.Model.Requests(modeltest.Agent)
		return slices.Contains(requests[len(requests)-1].Tools, "find_contact")
	}
	labelsAfterFinding := func(query string) string {
		turn := a.Ask(Use("find_contact", "query", query))
		WantOutcomes(t, turn, "done")
		Want(t, "the tier", turn.Calls[0].Tier, 1)
		all := List[api.Conversation](a, "conversations", "list")
		return strings.Join(all[slices.IndexFunc(all, func(c api.Conversation) bool { return c.ID == turn.Conversation })].Labels, " ")
	}
	Want(t, "find_contact with no contact", offered(), false)
	a.Run("contacts", "add", "Zoë Müller", "--mail", "Zoe@example.com", "--pending", "Return the drill", "--pending", "Book dinner")
	Want(t, "find_contact with a contact", offered(), true)
	a.Run("contacts", "edit", "zoe muller", "--mail", "zoe@example.org", "--drop", "ZOE@example.com", "--done", "1", "--notes", "Neighbour")
	a.Run("contacts", "trust", "zoe@example.org", "Known")
	Want(t, "the labels of the owner's own entry", labelsAfterFinding("MULLER"), "private")
	for _, shown := range []string{lastHeard(a), a.Run("contacts", "show", "zoe@example.org")} {
		WantIn(t, shown, "Zoë Müller", "known", "zoe@example.org", "Book dinner", "Neighbour")
		WantNotIn(t, shown, "zoe@example.com", "drill")
	}
	WantIn(t, a.Refuse("contacts", "trust", "zoe@example.org", "full"), "none, known and trusted")
	WantIn(t, a.Refuse("contacts", "edit", "zoe@example.org", "--done", "2"), "no pending action 2")

	file := a.Write(filepath.Join(t.TempDir(), "phone.vcf"), "\ufeffBEGIN:VCARD\r\nVERSION:3.0\r\nFN:Bob \x1b[2JStone\r\nEMAIL:bob@team.test\r\nEND:VCARD\r\n")
	WantIn(t, a.Run("contacts", "import", file), "Added 1 contact")
	WantIn(t, a.Run("contacts", "import", file, "--trust", "trusted"), "Added 0 contacts", "1 already there")
	Want(t, "an imported contact's trust", List[api.Contact](a, "contacts", "list", "--search", "stone")[0].Trust, api.TrustNone)
	WantNotIn(t, a.Run("contacts")+a.Run("contacts", "show", "bob@team.test"), "\x1b")
	Want(t, "the labels of an imported entry", labelsAfterFinding("bob"), "private untrusted")
	a.Run("contacts", "remove", "bob@team.test")
	WantIn(t, a.Refuse("contacts", "show", "bob@team.test"), "no contact has")
}

func TestOnlyAnAdminChangesContactsOrAdmitsSenders(t *testing.T) {
	for _, access := range []api.Access{api.SaveContact.Access, api.TrustContact.Access, api.ImportContacts.Access, api.SetMailIntake.Access} {
		Want(t, "the access", access, api.Admin)
	}
}

func TestTheReplyPolicyCoversOneShortReplyToAKnownContact(t *testing.T) {
	t.Parallel()
	const bob, cat = "bob@team.test", "cat@team.test"
	a, box := withMailbox(t)
	a.Serve()
	a.Run("mail", "verify", "home", mailtest.Checker)
	a.Run("contacts", "add", "Bob", "--mail", bob, "--mail", "bob@home.test")
	a.Run("contacts", "add", "Cat", "--mail", cat)
	a.Run("contacts", "trust", "Bob", "known")
	a.Write("plan.txt", "The plan.")
	for _, raw := range []string{
		"List-Id: <x.team.test>\n" + box.Checked("pass", bob, "List", "Hi."), box.Checked("fail", bob, "Forged", "Hi."),
		box.Checked("pass", cat, "Untrusted", "Hi."), box.Checked("pass", bob, "Lunch", "Noon?"),
	} {
		box.Put(mailtest.Inbox, raw)
	}
	box.PutOld(15*24*time.Hour, box.Checked("pass", bob, "Old", "Hi."))
	ids := mailIDs(a)
	old, lunch, fromCat, forged, list := ids[0], ids[1], ids[2], ids[3], ids[4]
	reply := func(id, to string, more ...any) modeltest.Reply {
		return mailTo(to, append([]any{"reply_to", id}, more...)...)
	}
	asks := func(what string, call modeltest.Reply) {
		t.Helper()
		Want(t, what, a.Ask(call).Calls[0].Verdict, "ask")
	}
	asks("under the default policy", reply(lunch, bob))

	constitution := filepath.Join(a.Home, "constitution.md")
	a.Write(constitution, strings.Replace(a.Read(constitution), `replies = "ask"`, `replies = "known-contacts"`, 1))
	a.Run("seal", "--yes")
	mailIDs(a)
	for what, call := range map[string]modeltest.Reply{
		"no reply": mailTo(bob), "a forged mail": reply(forged, bob), "a list's mail": reply(list, bob), "an old mail": reply(old, bob),
		"a contact with no trust": reply(fromCat, cat), "another's mail": reply(fromCat, bob), "another recipient": reply(lunch, cat),
		"another address": reply(lunch, "bob@home.test"), "a blind copy": reply(lunch, bob, "bcc", []string{cat}),
		"an attachment": reply(lunch, bob, "attachments", []string{"plan.txt"}), "a long text": reply(lunch, bob, "body", strings.Repeat("x", 4001)),
	} {
		asks(what, call)
	}
	Want(t, "the mails sent", len(box.Outgoing()), 0)

	turn := a.Ask(Together(reply(lunch, bob), reply(lunch, bob, "body", "And another thing.")))
	Want(t, "the first reply", turn.Calls[0].Outcome, "done")
	asks("a later reply", reply(lunch, bob, "body", "More."))
	Want(t, "the mails sent", len(box.Outgoing()), 1)
	WantIn(t, a.Run("contacts", "show", "Bob"), "untrusted", `sent a mail with the subject "Hello"`)
}
