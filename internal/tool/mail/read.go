package mail

import (
	"context"
	"errors"

	"albert/internal/tool"
)

type readArguments struct{ ID, Question string }

func (m *mailboxes) describeRead(scope tool.Scope, arguments readArguments) (tool.Action, error) {
	if arguments.ID == "" {
		return tool.Action{}, errors.New("id is empty; copy one from list_mail")
	}
	client, id, err := m.find(scope, arguments.ID, "")
	if err != nil {
		return tool.Action{}, err
	}
	return tool.Action{
		Effects: reading(client), Summary: id.String(), Contained: true,
		Run: func(ctx context.Context) (tool.Result, error) {
			message, err := client.Read(ctx, id)
			if err != nil {
				return tool.Result{}, err
			}
			m.replies.see(message.Summary)
			head := message.Heading()
			answer, err := m.reader.Answer(ctx, scope, arguments.Question, head+message.Content())
			return tool.Result{Text: head + "The reader's answer:\n" + answer}, err
		},
	}, nil
}
