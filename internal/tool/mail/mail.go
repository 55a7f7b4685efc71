// Package mail holds the tools for the owner's mail. A body reaches only the
// reader, and every recipient of a message is a destination at the gate.
package mail

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"albert/internal/gate"
	"albert/internal/mail"
	"albert/internal/reader"
	"albert/internal/tool"
	"albert/internal/visible"
)

type mailboxes struct {
	clients []*mail.Client
	reader  *reader.Reader
	replies *Replies
	// unconfirmed holds an attempt for each send whose result is unknown.
	unconfirmed sync.Map
}

// Tools gives the tools for some accounts. The first is the one used by default.
func Tools(clients []*mail.Client, answers *reader.Reader, replies *Replies) []tool.Tool {
	m := &mailboxes{clients: clients, reader: answers, replies: replies}
	const text, texts, flag = `{"type":"string"}`, `{"type":"array","items":{"type":"string"}}`, `{"type":"boolean"}`
	return []tool.Tool{{
		Name:        "list_mail",
		Description: "List mail, newest first. query: words, from:, to:, subject:, since:YYYY-MM-DD, before:. folder: a name, or sent, drafts, archive. after: the last id of the previous page.",
		Schema:      tool.Object(`"query":`+text+`,"unread":`+flag+`,"folder":`+text+`,"after":`+text+m.choice(), ``),
		Describe:    tool.Typed(m.describeList),
	}, {
		Name:        "read_mail",
		Description: "Have a reader answer a question about one mail and its attachments. It stays unread.",
		Schema:      tool.Object(`"id":`+text+`,"question":`+text, `"id"`),
		Describe:    tool.Typed(m.describeRead),
	}, {
		Name:        "archive_mail",
		Description: "Move mail from the inbox to the archive, or back with undo.",
		Schema:      tool.Object(`"ids":`+texts+`,"undo":`+flag, `"ids"`),
		Describe:    tool.Typed(m.describeArchive),
	}, {
		Name:        "send_email",
		Description: "Send plain-text mail, or save it as a draft. attachments are paths. reply_to is the id of a mail to answer; give to as well.",
		Schema: tool.Object(`"to":`+texts+`,"cc":`+texts+`,"bcc":`+texts+`,"subject":`+text+`,"body":`+text+
			`,"attachments":`+texts+`,"reply_to":`+text+`,"draft":`+flag+m.choice(), `"body"`),
		Describe: tool.Typed(m.describeSend),
	}}
}

// choice is the argument that picks an account, if there is one to pick.
func (m *mailboxes) choice() string {
	if len(m.clients) < 2 {
		return ""
	}
	var names []string
	for _, client := range m.clients {
		names = append(names, `"`+client.Name+`"`)
	}
	return `,"account":{"type":"string","enum":[` + strings.Join(names, ",") + `]}`
}

// named finds an account. No name means the first that the conversation may use.
func (m *mailboxes) named(scope tool.Scope, name string) (*mail.Client, error) {
	i := slices.IndexFunc(m.clients, func(c *mail.Client) bool { return name == "" && scope.MayUse(c.Name) || c.Name == name })
	if name == "" {
		i = max(i, 0) // with none open, the gate refuses the first
	}
	if i < 0 {
		return nil, fmt.Errorf("there is no mail account %q", visible.Clip(name, 40))
	}
	return m.clients[i], nil
}

// find gives the account of an id. The id, the name or both may be empty.
func (m *mailboxes) find(scope tool.Scope, text, name string) (client *mail.Client, id mail.ID, err error) {
	if text != "" {
		if id, err = mail.ParseID(text); err != nil {
			return nil, id, err
		}
		if name != "" && name != id.Account {
			return nil, id, fmt.Errorf("%s is not in the account %s", id, name)
		}
		name = id.Account
	}
	client, err = m.named(scope, name)
	return client, id, err
}

func reading(client *mail.Client) gate.Effects {
	return gate.Effects{Declared: true, ReadsOwnerData: true, Accounts: []string{client.Name}, Labels: gate.Private | gate.Untrusted}
}

// outcome tells the dispatcher when an effect may have happened.
func outcome(text string, err error) (tool.Result, error) {
	if errors.Is(err, mail.ErrUnconfirmed) {
		err = fmt.Errorf("%w; %w", err, tool.ErrUnknown)
	}
	return tool.Result{Text: text}, err
}
