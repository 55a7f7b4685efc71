package mail

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"albert/internal/mail"
	"albert/internal/tool"
)

type readArguments struct{ ID, Question string }

func (m *mailboxes) describeRead(scope tool.Scope, arguments readArguments) (tool.Action, error) {
	if arguments.ID == "" {
		return tool.Action{}, errors.New("id is empty; copy one from list_mail")
	}
	client, id, err := m.find(arguments.ID, "")
	if err != nil {
		return tool.Action{}, err
	}
	return tool.Action{
		Effects: reading(), Summary: id.String(), Contained: true,
		Run: func(ctx context.Context) (tool.Result, error) {
			message, err := client.Read(ctx, id)
			if err != nil {
				return tool.Result{}, err
			}
			head := heading(message)
			answer, err := m.reader.Answer(ctx, scope, arguments.Question, head+content(message))
			return tool.Result{Text: head + "The reader's answer:\n" + answer}, err
		},
	}, nil
}

// heading holds only bounded lines, since the agent sees it too.
func heading(message mail.Message) string {
	var text strings.Builder
	for _, field := range []struct {
		name   string
		people []mail.Person
	}{{"From", message.From}, {"Reply-To", message.ReplyTo}, {"To", message.To}, {"Cc", message.Cc}} {
		if len(field.people) > 0 {
			fmt.Fprintf(&text, "%s: %s\n", field.name, joined(field.people))
		}
	}
	fmt.Fprintf(&text, "Received: %s\nSubject: %q\n", message.Received.Local().Format(timeLayout), message.Subject)
	for _, file := range message.Attachments {
		fmt.Fprintf(&text, "Attachment: %q, %d bytes", file.Name, file.Size)
		if file.Text == "" {
			text.WriteString(", no text could be read")
		}
		text.WriteString("\n")
	}
	if message.Incomplete {
		text.WriteString("Some of this mail is broken or too large, and was not read.\n")
	}
	return text.String() + "\n"
}

func content(message mail.Message) string {
	var text strings.Builder
	text.WriteString(message.Text)
	for _, file := range message.Attachments {
		if file.Text != "" {
			fmt.Fprintf(&text, "\n\n[The attachment %q]\n%s", file.Name, file.Text)
		}
	}
	return text.String()
}
