package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"albert/internal/mail/mailtest"
	"albert/internal/model/modeltest"
)

// withMailbox gives the owner an account, and an editor that turns Monday into Friday.
func (o *owner) withMailbox() *mailtest.Mailbox {
	box := mailtest.New(o.t)
	o.succeeded(o.pipe(strings.NewReader(mailtest.Password), box.AddCommand()...))
	o.env = []string{"EDITOR=sed -i s/Monday/Friday/"}
	return box
}

func (o *owner) sendsTo(recipients ...string) {
	var reply modeltest.Reply
	for _, to := range recipients {
		reply.Calls = append(reply.Calls, modeltest.Call{Name: "send_email", Arguments: map[string]any{
			"to": []string{to}, "subject": "Lunch", "body": "See you on Monday.",
		}})
	}
	o.model.Script(reply)
}

func TestTheOutboxIsReviewedWithEditGrantAndAlways(t *testing.T) {
	o := newOwner(t)
	box := o.withMailbox()
	o.sendsTo("ada@example.com", "bob@example.com", "cy@example.com", "di@example.com")
	p := o.onTerminal("chat")
	p.say("Invite them")
	p.expect("Outbox, 1 of 4", "ada@example.com", "[e] edit")
	p.press("e")
	p.expect("Opening your editor.\n")
	p.answer("as you saved it?", "n")
	p.expect("your edit is kept", "Outbox, 1 of 4", "[e] edit")
	p.press("e")
	p.answer("as you saved it?", "y")
	for _, step := range [][3]string{{"2", "g", "granted"}, {"3", "a", "rule for this is drafted"}, {"4", "n", "You said no."}} {
		p.expect("Outbox, "+step[0]+" of 4", "["+step[1]+"] ")
		p.press(step[1])
		p.expect(step[2])
	}
	p.expect("Receipt", "Tokens: ")
	p.say("/exit")
	p.exits(0)
	var sent []string
	for _, mail := range box.Outgoing() {
		sent = append(sent, mail.To[0].Address+" "+strings.TrimSpace(mail.Text))
	}
	o.holds(strings.Join(sent, "\n"), "ada@example.com See you on Friday.", "bob@example.com See you on Monday.", "cy@example.com See you on Monday.")
	if len(sent) != 3 {
		t.Errorf("sent: %q", sent)
	}
	o.holds(o.run("grants", "list"), "bob@example.com")
	o.holds(o.succeeded(o.pipe(strings.NewReader("y\n"), "constitution", "edit")), "cy@example.com", "in force")
	if drafts, _ := filepath.Glob(filepath.Join(o.home, "outbox-*")); len(drafts) > 0 {
		t.Errorf("drafts were left: %v", drafts)
	}
}

func TestApprovalsEditSendsTheEditedMail(t *testing.T) {
	o := newOwner(t)
	box := o.withMailbox()
	o.serve()
	o.sendsTo("ada@example.com")
	_, wait := o.start(nil, "ask", "--wait", "Invite her")
	o.eventually("the card", func() bool { return len(o.ids("approvals", "list")) > 0 })
	p := o.onTerminal("approvals", "edit", o.ids("approvals", "list")[0])
	p.answer("as you saved it?", "y")
	p.exits(0)
	o.succeeded(wait())
	if sent := box.Outgoing(); len(sent) != 1 || !strings.Contains(sent[0].Text, "Friday") {
		t.Errorf("sent: %+v", sent)
	}
}
