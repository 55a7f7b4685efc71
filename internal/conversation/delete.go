package conversation

import (
	"database/sql"

	"albert/api"
	"albert/internal/store"
)

// CheckIdle refuses a conversation that has a turn or a call yet to end.
func (s Store) CheckIdle(id string) error {
	if _, err := s.Get(id); err != nil {
		return err
	}
	var running, queued bool
	err := s.DB.QueryRow(`SELECT EXISTS (SELECT 1 FROM turns WHERE conversation = ?1 AND open),
		EXISTS (SELECT 1 FROM queued_calls WHERE call ->> 'conversation' = ?1)`, id).Scan(&running, &queued)
	switch {
	case running:
		return api.Conflict("this conversation has a turn under way; wait for it or stop it, and then delete it")
	case queued:
		return api.Conflict("this conversation has a call that waits for the judge, for an hour at most; delete it after that")
	}
	return store.Explain(err)
}

// Delete removes an idle conversation with its history. Each turn keeps its id
// and loses its content, so that a message which is delivered again starts none.
func (s Store) Delete(id string) error {
	return s.DB.Durably(func(tx *sql.Tx) error {
		for _, statement := range []string{
			`DELETE FROM conversations WHERE id = ?`,
			`DELETE FROM messages WHERE conversation = ?`,
			`DELETE FROM news WHERE conversation = ?`,
			`DELETE FROM program_conversations WHERE conversation = ?`,
		} {
			if _, err := tx.Exec(statement, id); err != nil {
				return err
			}
		}
		emptied := api.Turn{State: api.TurnStopped, Error: "Its conversation was deleted.", Calls: []api.Call{}}
		_, err := tx.Exec(`UPDATE turns SET turn = json_set(?, '$.id', id) WHERE conversation = ?`, store.JSON{Of: emptied}, id)
		return err
	})
}
