package program

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"albert/api"
	"albert/internal/home"
	"albert/internal/registry"
	"albert/internal/store"
	"albert/internal/tool"
	"albert/internal/visible"
)

const undoLifetime = 30 * 24 * time.Hour

// undoable is a call that its program can take back.
type undoable struct {
	ID      string         `json:"id"`
	Call    api.UndoneCall `json:"call"`
	Program string         `json:"program"`
	Token   string         `json:"token"`
}

// keepUndo stores a program's token, and gives a note for the receipt.
func (h *Hub) keepUndo(scope tool.Scope, t registry.ProgramTool, summary, token string) (note string) {
	kept := undoable{ID: home.NewID(), Program: t.Program, Token: token, Call: api.UndoneCall{
		Turn: scope.Turn, Conversation: scope.Conversation, Tool: t.Name, Summary: visible.Clip(summary, 300),
	}}
	if err := h.db.Durably(func(tx *sql.Tx) error {
		_, unswept := tx.Exec(`DELETE FROM program_undo WHERE expires < ?`, h.db.Cutoff(0))
		_, err := tx.Exec(`INSERT INTO program_undo (id, turn, kept, expires) VALUES (?, ?, ?, ?)`,
			kept.ID, scope.Turn, store.JSON{Of: kept}, time.Now().Add(undoLifetime).UnixMilli())
		return errors.Join(unswept, err)
	}); err != nil {
		return "Albert could not keep what undoing this takes: " + err.Error()
	}
	return "`albert tools undo " + scope.Turn + "` takes this back."
}

// Undo has the programs take back a turn's calls, latest first; with no id, those
// of the last turn that has any. A call that was not undone can be tried again.
func (h *Hub) Undo(ctx context.Context, turn string) ([]api.UndoneCall, error) {
	h.undoing.Lock()
	defer h.undoing.Unlock()
	kept, err := store.ListJSON[undoable](h.db, `SELECT kept FROM program_undo WHERE expires >= ?
		AND turn = coalesce(nullif(?, ''), (SELECT turn FROM program_undo ORDER BY rowid DESC LIMIT 1)) ORDER BY rowid DESC`,
		h.db.Cutoff(0), turn)
	if err != nil {
		return nil, err
	}
	if len(kept) == 0 {
		return nil, api.NotFound("there is no call of a program to undo; `albert undo` takes back changes to files")
	}
	var calls []api.UndoneCall
	for _, one := range kept {
		if problem := h.takeBack(ctx, one); problem != nil {
			one.Call.Problem = visible.Clip(problem.Error(), 600)
		} else {
			_, unforgotten := h.db.Exec(`DELETE FROM program_undo WHERE id = ?`, one.ID)
			err = errors.Join(err, unforgotten)
		}
		calls = append(calls, one.Call)
	}
	return calls, err
}

func (h *Hub) takeBack(ctx context.Context, kept undoable) error {
	at := slices.IndexFunc(h.confirmed, func(t registry.ProgramTool) bool { return t.Name == kept.Call.Tool && t.Program == kept.Program })
	if at < 0 {
		return errors.New("the tool has been removed")
	}
	answer, err := h.request(ctx, h.confirmed[at], api.ToolEvent{Type: api.ToolUndo, Undo: kept.Token})
	if err == nil && answer.Failed {
		return errors.New(cmp.Or(answer.Text, "the program refused"))
	}
	return err
}
