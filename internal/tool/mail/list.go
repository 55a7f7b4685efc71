package mail

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"albert/internal/mail"
	"albert/internal/tool"
	"albert/internal/visible"
)

const pageSize = 20

type listArguments struct {
	Query, Folder, After, Account string
	Unread                        bool
}

func (m *mailboxes) describeList(scope tool.Scope, arguments listArguments) (tool.Action, error) {
	client, after, err := m.find(scope, arguments.After, arguments.Account)
	if err != nil {
		return tool.Action{}, err
	}
	filter := mail.Filter{Folder: arguments.Folder, Query: arguments.Query, Unread: arguments.Unread, After: after}
	return tool.Action{
		Effects: reading(client), Contained: true,
		Summary: visible.Line(strings.TrimSpace(client.Name + " " + cmp.Or(after.Folder, filter.Folder, "inbox") + " " + filter.Query)),
		Run: func(ctx context.Context) (tool.Result, error) {
			listed, more, err := client.List(ctx, filter, pageSize)
			m.replies.see(listed...)
			return tool.Result{Text: listing(client.Address, listed, more, scope.MaxResult)}, err
		},
	}, nil
}

// listing gives one line to each mail, and stops before the result would be cut.
func listing(owner string, listed []mail.Summary, more bool, room int) string {
	if len(listed) == 0 {
		return "No mail matches."
	}
	const noteRoom = 256
	var text strings.Builder
	for i, one := range listed {
		row := rowOf(owner, one)
		if i > 0 && room > 0 && text.Len()+len(row)+noteRoom > room {
			listed, more = listed[:i], true
			break
		}
		text.WriteString(row)
	}
	if more {
		fmt.Fprintf(&text, "There is more: repeat the call with after=%s\n", listed[len(listed)-1].ID)
	}
	return text.String()
}

func rowOf(owner string, one mail.Summary) string {
	state, who := "", "from "+mail.Joined(one.From[:min(len(one.From), 2)])
	if one.Unread {
		state = " unread"
	}
	if len(one.From) == 1 && one.From[0].Address == owner {
		who += " to " + mail.Joined(one.To[:min(len(one.To), 2)])
	}
	return fmt.Sprintf("%s %s%s %s: %q\n", one.ID, one.Received.Local().Format(mail.TimeLayout), state, who, one.Subject)
}
