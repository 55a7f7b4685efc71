package mail

import (
	"testing"
	"time"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/contacts"
	"albert/internal/gate"
	"albert/internal/mail"
	"albert/internal/store/storetest"
	"albert/internal/tool"
)

func TestAMailHasOneReplyAndNoneFromItsOwnConversation(t *testing.T) {
	const bob = "bob@team.test"
	r := &Replies{Book: &contacts.Book{DB: storetest.Open(t)}, Servers: map[string]string{"home": "mx.home.test"}}
	_, err := r.Book.Import(api.ContactImport{Profiles: []api.Profile{{Name: "Bob", Addresses: []string{bob}}}, Trust: api.TrustKnown})
	Must(t, err)
	original := mail.Summary{ID: mail.ID{Account: "home", Folder: "INBOX", UID: 1}, Received: time.Now(), Header: mail.Header{
		From: []mail.Person{{Address: bob}}, AuthenticationResults: []string{"mx.home.test; dmarc=pass header.from=team.test"},
	}}
	archived := original
	archived.ID.Folder = "Archive"
	r.see(original, archived)
	covered := func(id mail.ID, channel gate.Channel) *authentic {
		return r.covered(&letter{Outgoing: mail.Outgoing{To: []string{bob}}, answered: id, scope: tool.Scope{Channel: channel}})
	}
	Want(t, "the cover on the mail channel", covered(original.ID, gate.Mail), nil)
	first := covered(original.ID, gate.Terminal)
	if first == nil {
		t.Fatal("a reply to a known contact is not covered")
	}
	Must(t, r.spend(*first))
	Want(t, "a second reply of the same step fails", r.spend(*first) != nil, true)
	Want(t, "the cover under the mail's new id", covered(archived.ID, gate.Terminal), nil)
}
