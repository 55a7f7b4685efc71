package mail

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	. "albert/internal/alberttest"
	"albert/internal/mail/mailtest"
	"albert/internal/visible"
)

func multipartOf(kind string, parts ...string) string {
	return fmt.Sprintf("Content-Type: multipart/%s; boundary=%[1]s\n\n--%[1]s\n%s\n--%[1]s--\n", kind, strings.Join(parts, "\n--"+kind+"\n"))
}

func nested(depth int) string {
	raw := "\nthe core"
	for i := range depth {
		raw = multipartOf(fmt.Sprintf("n%dx", i), raw)
	}
	return raw
}

var samples = []struct {
	name, raw, want, not string
	incomplete           bool
}{
	{name: "Latin-1", raw: "Content-Type: text/plain; charset=ISO-8859-1\nContent-Transfer-Encoding: Quoted-Printable\n\nGr=FC=\n=DFe", want: "Grüße"},
	{name: "KOI8-R", raw: "Content-Type: text/plain; charset=\"koi8-r\"\n\n\xf0\xd2\xc9\xd7\xc5\xd4", want: "Привет"},
	{name: "ISO-2022-JP", raw: "Content-Type: text/plain; charset=iso-2022-jp\n\n\x1b$BF|K\\\x1b(B", want: "日本"},
	{name: "GB2312", raw: "Content-Type: text/plain; charset=gb2312\nContent-Transfer-Encoding: base64\n\nxOO6\n ww", want: "你好"},
	{name: "UTF-8 called ASCII", raw: "Content-Type: text/plain; charset=us-ascii\n\nGrüße", want: "Grüße"},
	{name: "an unknown charset", raw: "Content-Type: text/plain; charset=x-none\n\ncaf\xe9", want: "café"},
	{name: "a stray line in the header", raw: "From nobody\nSubject: x\n\nthe text", want: "the text"},
	{name: "HTML wins", want: "Café at noon", not: "alert", raw: multipartOf("alternative", "\nalert: view this in a browser",
		"Content-Type: text/html; charset=windows-1252\n\n<script>alert(1)</script><p>Caf\xe9 at <b>noon</b>")},
	{name: "a forwarded mail", want: "inner text", raw: multipartOf("mixed", "\nsee below", "Content-Type: message/rfc822\n\nSubject: Inner\n\ninner text")},
	{name: "a cut-off mail", raw: "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nhalf of it", want: "half of it", incomplete: true},
	{name: "a wrong boundary", raw: "Content-Type: multipart/mixed; boundary=b\n\n--c\n\nstill here", want: "still here", incomplete: true},
	{name: "bad base64", raw: "Content-Transfer-Encoding: base64\n\nZ29vZCBz!!!!", want: "good s", incomplete: true},
	{name: "endless nesting", raw: nested(300), not: "the core", incomplete: true},
	{name: "endless parts", raw: multipartOf("mixed", strings.Split(strings.Repeat("\nmore,", 5000)+"\nlast", ",")...), want: "more", not: "last", incomplete: true},
}

func readRaw(t *testing.T, box *mailtest.Mailbox, c *Client, raw string) Message {
	t.Helper()
	box.Put(mailtest.Inbox, raw)
	listed, _, err := c.List(t.Context(), Filter{}, 1)
	Must(t, err)
	message, err := c.Read(t.Context(), listed[0].ID)
	Must(t, err)
	return message
}

func TestReadGivesTheTextAndMarksNothing(t *testing.T) {
	box, c := open(t)
	for _, sample := range samples {
		message := readRaw(t, box, c, sample.raw)
		if !strings.Contains(message.Text, sample.want) || sample.not != "" && strings.Contains(message.Text, sample.not) || message.Incomplete != sample.incomplete {
			t.Errorf("%s gave %.200q (incomplete: %v)", sample.name, message.Text, message.Incomplete)
		}
	}
	for _, stored := range box.Folder(mailtest.Inbox) {
		Want(t, "the flags", fmt.Sprint(stored.Flags), "[]")
	}
}

func TestReadGivesAttachments(t *testing.T) {
	box, c := open(t)
	message := readRaw(t, box, c, multipartOf("mixed", "\nsee the files",
		"Content-Type: text/csv; charset=iso-8859-1\nContent-Disposition: attachment; filename*=utf-8''pr%C3%A9cis%0A.csv\n\ncaf\xe9,3",
		"Content-Type: image/png; name=\"=?utf-8?q?b=C3=A4r.png?=\"\nContent-Transfer-Encoding: base64\n\n"+base64.StdEncoding.EncodeToString(make([]byte, 30))))
	Want(t, "the text", message.Text, "see the files")
	Want(t, "the attachments", fmt.Sprint(message.Attachments), "[{précis .csv 6 café,3} {bär.png 30 }]")
}

func TestReadGivesTheTextOfDocuments(t *testing.T) {
	box, c := open(t)
	mail := Outgoing{To: []string{box.Address}}
	for _, name := range []string{"lease.pdf", "lease.docx", "locked.pdf"} {
		data, err := os.ReadFile("../document/testdata/" + name)
		Must(t, err)
		mail.Files = append(mail.Files, File{name, data})
	}
	composed, err := mail.compose("bob@team.test")
	Must(t, err)
	files := readRaw(t, box, c, string(composed.raw)).Attachments
	WantIn(t, files[0].Text, "Lease agreement")
	WantIn(t, files[1].Text, "Lease agreement")
	Want(t, "the locked file", files[2], Attachment{Name: "locked.pdf", Size: len(mail.Files[2].Data)})
}

func TestAMailPastTheLimitIsReadInPart(t *testing.T) {
	box, c := open(t)
	message := readRaw(t, box, c, multipartOf("mixed", "\nthe note", "Content-Type: video/mp4\n\n"+strings.Repeat(strings.Repeat("x", 1023)+"\n", (maxReadBytes+10<<20)>>10)))
	Want(t, "the text", message.Text, "the note")
	Want(t, "incomplete", message.Incomplete, true)
}

func TestHeadersAreDecodedAndBecomeBoundedVisibleLines(t *testing.T) {
	box, c := open(t)
	box.Put(mailtest.Inbox, "From: =?koi8-r?b?6dfBzg==?= <Ivan@Team.test>\nSubject: =?iso-8859-1?q?Gr=FC=DFe?= aus K\xf6ln\n\n.\n")
	box.Put(mailtest.Inbox, "From: \"boss@team.test\" <eve@evil.test>\nFrom: nonsense\nMessage-ID: <a b@evil.test>\n"+
		"Subject: =?utf-8?q?one=0Atwo=1B[2J=E2=80=AE?= "+strings.Repeat("long ", 2000)+"\n\n.\n")
	listed := list(t, c, Filter{})
	Want(t, "the sender", fmt.Sprint(listed[1].From), `["Иван" <ivan@team.test>]`)
	Want(t, "the subject", listed[1].Subject, "Grüße aus Köln")
	Want(t, "the false senders", fmt.Sprint(listed[0].From), `["boss@team.test" <eve@evil.test> "nonsense" <no usable address>]`)
	Want(t, "the false ID", listed[0].MessageID, "")
	WantIn(t, listed[0].Subject, "one two")
	wantSafe(t, listed[0].Header)
}

func wantSafe(t *testing.T, h Header) {
	t.Helper()
	if visible.Line(h.Subject) != h.Subject || utf8.RuneCountInString(h.Subject) > maxSubject+1 {
		t.Errorf("the subject %q is not one bounded, visible line", h.Subject)
	}
	Must(t, Outgoing{Subject: "Re: " + h.Subject, Thread: h.Thread()}.Check())
}

func FuzzAnyMailCanBeListedAndAnswered(f *testing.F) {
	for _, sample := range samples[:12] {
		f.Add("Subject: =?utf-8?q?a=0D=0Ab?=\nReferences: <a@b>\n <c\x00@d>\n" + sample.raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		message, err := parseMessage([]byte(raw))
		Must(t, err)
		wantSafe(t, message.Header.bounded())
	})
}
