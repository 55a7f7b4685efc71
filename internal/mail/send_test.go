package mail

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "albert/internal/alberttest"
	"albert/internal/mail/mailtest"
)

var note = Outgoing{To: []string{"bob@team.test", "cy@team.test"}, Subject: "Hello", Body: "Hello."}

func TestWhatIsSentIsWhatWasGiven(t *testing.T) {
	box, c := open(t)
	body := "Grüße\n.\nRCPT TO:<eve@evil.test>\n" + strings.Repeat("long ", 400) + "end\n"
	sent, err := c.Send(t.Context(), Outgoing{
		To: []string{"bob@team.test"}, Cc: []string{"cy@team.test", "bob@team.test"}, Bcc: []string{"di@team.test"},
		Subject: strings.Repeat("Grüße 😀 ", 20) + "!", Body: body,
		Files: []File{{"a\"\r\nBcc: eve@evil.test.bin", make([]byte, 100_000)}, {"bär.txt", []byte("text")}},
	})
	Must(t, errors.Join(err, sent.NotFiled))
	got := box.Outgoing()[0]
	Want(t, "the recipients", fmt.Sprint(got.To, got.Cc, got.Bcc), "[{bob@team.test}] [{cy@team.test} {bob@team.test}] [{di@team.test}]")
	Want(t, "the subject", got.Subject, strings.Repeat("Grüße 😀 ", 20)+"!")
	Want(t, "the body", strings.ReplaceAll(got.Text, "\r\n", "\n"), body)
	Want(t, "the attachments", fmt.Sprint(got.Attachments[0].Size, got.Attachments[1]), "100000 {bär.txt 4}")
	_, ours, _ := strings.Cut(got.Raw, "From: ") // Mailpit puts the envelope above it
	WantNotIn(t, ours, "di@team.test", "\nBcc:")

	kept := box.Folder(mailtest.Sent)
	Want(t, "the copy", kept[0].Raw, "Bcc: di@team.test\r\nFrom: "+ours)
	Want(t, "its flags", fmt.Sprint(kept[0].Flags), `[\Seen]`)
}

func TestASubjectThatLooksEncodedArrivesAsItWasShown(t *testing.T) {
	box, c := open(t)
	mail := note
	mail.Subject = "=?utf-8?b?c2VjcmV0?="
	_, err := c.Send(t.Context(), mail)
	Must(t, err)
	WantNotIn(t, box.Outgoing()[0].Raw, mail.Subject)
	Want(t, "the subject", list(t, c, Filter{Folder: "sent"})[0].Subject, mail.Subject)
}

func TestNothingCanAddAHeader(t *testing.T) {
	const more = "\r\nBcc: eve@evil.test"
	for _, mail := range []Outgoing{
		{Subject: "a" + more}, {Subject: "a\nb"}, {To: []string{"bob@team.test" + more}}, {Cc: []string{"Bob <bob@team.test>"}},
		{Bcc: []string{"bob@team.test>\r\nRCPT TO:<eve@evil.test"}}, {Thread: []string{"<a@b>" + more + ">"}},
	} {
		if _, err := mail.compose("ada@example.com"); err == nil {
			t.Errorf("%+v was composed", mail)
		}
	}
}

func TestNoSecondCopyIsFiled(t *testing.T) {
	box, c := open(t)
	message, err := note.compose(box.Address)
	Must(t, err)
	box.Put(mailtest.Sent, string(message.raw))
	Must(t, c.withIMAP(t.Context(), message.file))
	Want(t, "the copies", len(box.Folder(mailtest.Sent)), 1)
}

func TestASendSaysWhetherItMayHaveHappened(t *testing.T) {
	for _, tc := range []struct {
		at, answer, want   string
		taken, unconfirmed bool
	}{
		{at: "RCPT TO:<cy@", answer: "550 no such user", want: "did not take cy@team.test"},
		{at: "DATA", answer: mailtest.HangUp, want: "nothing was sent"},
		{at: ".", answer: "554 spam", want: "nothing was sent", taken: true},
		{at: ".", answer: mailtest.HangUp, want: "never confirmed", taken: true, unconfirmed: true},
		{at: ".", answer: "gibberish", want: "never confirmed", taken: true, unconfirmed: true},
		{at: ".", answer: "", want: "silent", taken: true, unconfirmed: true},
	} {
		server := mailtest.NewScriptedSMTP(t, map[string]string{tc.at: tc.answer})
		c := scripted(server.Address)
		if tc.answer == "" {
			c.limits.stall = time.Second
		}
		_, err := c.Send(t.Context(), note)
		wantError(t, err, tc.want)
		Want(t, "unconfirmed after "+tc.answer, errors.Is(err, ErrUnconfirmed), tc.unconfirmed)
		Want(t, "taken", strings.Contains(server.Heard(), "Subject:"), tc.taken)
		Want(t, "the attempts", strings.Count(server.Heard(), "MAIL FROM"), 1)
	}
}

func TestASendStandsWhenItsCopyFails(t *testing.T) {
	c := scripted(mailtest.NewScriptedSMTP(t, map[string]string{"QUIT": mailtest.HangUp}).Address)
	sent, err := c.Send(t.Context(), note)
	Must(t, err)
	wantError(t, sent.NotFiled, "does not answer as an IMAP server")
}
