package mail

import (
	"context"
	"errors"
	"fmt"

	"albert/internal/gate"
	"albert/internal/mail"
	"albert/internal/tool"
	"albert/internal/visible"
)

const maxArchived = 100

type archiveArguments struct {
	IDs  []string
	Undo bool
}

func (m *mailboxes) describeArchive(scope tool.Scope, arguments archiveArguments) (tool.Action, error) {
	if len(arguments.IDs) == 0 || len(arguments.IDs) > maxArchived {
		return tool.Action{}, fmt.Errorf("give 1 to %d ids", maxArchived)
	}
	var ids []mail.ID
	for _, text := range arguments.IDs {
		id, err := mail.ParseID(text)
		if err != nil {
			return tool.Action{}, err
		}
		if ids = append(ids, id); id.Account != ids[0].Account {
			return tool.Action{}, errors.New("these are in different accounts; make one call for each")
		}
	}
	client, err := m.named(scope, ids[0].Account)
	if err != nil {
		return tool.Action{}, err
	}
	move, summary := client.Archive, "%d to the archive of %s (to undo: ask Albert, or move them back in any mail program)"
	if arguments.Undo {
		move, summary = client.Restore, "%d back to the inbox of %s"
	}
	return tool.Action{
		Effects: gate.Effects{Declared: true, ReadsOwnerData: true, Undoable: true, Accounts: []string{client.Name}, Labels: gate.Private},
		Summary: fmt.Sprintf(summary, len(ids), client.Name),
		Run: func(ctx context.Context) (tool.Result, error) {
			moved, err := move(ctx, ids)
			text := fmt.Sprintf("Moved to %s. The old ids are void; list that folder for the new ones.", visible.Line(moved.Folder))
			if len(moved.IDs) > 0 {
				text = fmt.Sprintf("Moved to %s. The new ids are %s.", visible.Line(moved.Folder), mail.Joined(moved.IDs))
			}
			if !arguments.Undo {
				text += " To undo this, call archive_mail with them and undo."
			}
			return outcome(text, err)
		},
	}, nil
}
