package mailtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"albert/internal/registry"
)

// The folders that a new mailbox has.
const (
	Inbox  = "INBOX"
	Sent   = "Sent Items"
	Drafts = "Drafts"
)

// Mailbox is one test's own account.
type Mailbox struct {
	*Servers
	// Address is the user name too.
	Address string
	// Client is logged in, for what a test does behind Albert's back.
	Client *imapclient.Client
	t      testing.TB
}

var mailboxes atomic.Int32

// New makes an empty mailbox. It skips the test if a server is not installed.
func New(t testing.TB) *Mailbox {
	t.Helper()
	if exec.Command("sh", "-c", `PATH=$PATH:/usr/sbin; command -v dovecot && command -v mailpit`).Run() != nil {
		t.Skip("this needs dovecot and mailpit on the PATH; scripts/test installs them")
	}
	m := &Mailbox{Address: addressOf(int(mailboxes.Add(1))), t: t}
	var err error
	m.Servers, err = shared()
	m.must(err)
	m.Client, err = imapclient.DialInsecure(m.IMAP, nil)
	m.must(err)
	t.Cleanup(func() { _ = m.Client.Close() })
	m.must(m.Client.Login(m.Address, Password).Wait())
	return m
}

func (m *Mailbox) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// Account is the mailbox as the registry holds it, under the name "home".
func (m *Mailbox) Account() registry.Account {
	return registry.Account{Name: "home", Address: m.Address, Username: m.Address, IMAP: m.IMAP, SMTP: m.SMTP, Auth: registry.PasswordAuth}
}

// AddCommand gives the arguments of `albert account add`, which reads Password
// from standard input. Append --caldav URL for a calendar.
func (m *Mailbox) AddCommand() []string {
	return []string{"account", "add", m.Address, "--name", "home", "--imap", m.IMAP, "--smtp", m.SMTP}
}

// Deliver puts a plain mail in the inbox, and gives its Message-ID.
func (m *Mailbox) Deliver(from, subject, body string) string {
	m.t.Helper()
	id := fmt.Sprintf("<%d@sender.test>", delivered.Add(1))
	m.Put(Inbox, fmt.Sprintf("From: %s\nTo: %s\nSubject: %s\nMessage-ID: %s\nContent-Type: text/plain; charset=utf-8\n\n%s\n", from, m.Address, subject, id, body))
	return id
}

var delivered atomic.Int32

// Put adds a raw message to a folder. Its lines may end in a bare line feed.
func (m *Mailbox) Put(folder, raw string, flags ...imap.Flag) {
	m.t.Helper()
	m.put(folder, raw, imap.AppendOptions{Flags: flags})
}

func (m *Mailbox) put(folder, raw string, options imap.AppendOptions) {
	m.t.Helper()
	raw = strings.ReplaceAll(strings.ReplaceAll(raw, "\r\n", "\n"), "\n", "\r\n")
	command := m.Client.Append(folder, int64(len(raw)), &options)
	_, err := io.WriteString(command, raw)
	m.must(err)
	m.must(command.Close())
	_, err = command.Wait()
	m.must(err)
}

// Stored is a message in a folder.
type Stored struct {
	Raw   string
	Flags []imap.Flag
}

// Folder gives a folder's messages, oldest first, and changes nothing.
func (m *Mailbox) Folder(name string) (stored []Stored) {
	m.t.Helper()
	folder, err := m.Client.Select(name, &imap.SelectOptions{ReadOnly: true}).Wait()
	m.must(err)
	if folder.NumMessages == 0 {
		return nil
	}
	messages, err := m.Client.Fetch(imap.SeqSet{{Start: 1, Stop: folder.NumMessages}},
		&imap.FetchOptions{Flags: true, BodySection: []*imap.FetchItemBodySection{{Peek: true}}}).Collect()
	m.must(err)
	for _, message := range messages {
		flags := slices.DeleteFunc(message.Flags, func(flag imap.Flag) bool { return flag == `\Recent` })
		stored = append(stored, Stored{string(message.BodySection[0].Bytes), flags})
	}
	return stored
}

// Outgoing is a mail that the SMTP server took, as Mailpit read it.
type Outgoing struct {
	ID, Subject, Text, Raw string
	// Bcc holds each recipient of the envelope that no header names.
	To, Cc, Bcc []struct{ Address string }
	Attachments []struct {
		FileName string
		Size     int
	}
}

// Outgoing gives what this mailbox's user has sent, oldest first.
func (m *Mailbox) Outgoing() (sent []Outgoing) {
	m.t.Helper()
	var all struct {
		Messages []struct{ ID, Username string }
	}
	m.must(json.Unmarshal(m.get("messages?limit=10000"), &all))
	for _, listed := range slices.Backward(all.Messages) {
		if listed.Username == m.Address {
			mail := Outgoing{Raw: string(m.get("message/" + listed.ID + "/raw"))}
			m.must(json.Unmarshal(m.get("message/"+listed.ID), &mail))
			sent = append(sent, mail)
		}
	}
	return sent
}

func (m *Mailbox) get(path string) []byte {
	m.t.Helper()
	response, err := http.Get("http://" + m.web + "/api/v1/" + path)
	m.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	m.must(err)
	return body
}

// Checker is the server that Checked speaks for. Dovecot itself checks no sender.
const Checker = "mx.home.test"

// Checked gives a raw mail to this mailbox, as a provider would store it after
// a DMARC check with that result.
func (m *Mailbox) Checked(result, from, subject, body string) string {
	_, domain, _ := strings.Cut(from, "@")
	return fmt.Sprintf("Authentication-Results: %s; dmarc=%s header.from=%s\nFrom: %s\nTo: %s\nSubject: %s\nMessage-ID: <%d@sender.test>\n\n%s\n",
		Checker, result, domain, from, m.Address, subject, delivered.Add(1), body)
}

// PutOld adds a raw mail to the inbox that the server received some time ago.
func (m *Mailbox) PutOld(age time.Duration, raw string) {
	m.t.Helper()
	m.put(Inbox, raw, imap.AppendOptions{Time: time.Now().Add(-age)})
}
