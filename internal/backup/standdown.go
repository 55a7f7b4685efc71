package backup

import (
	"database/sql"
	"path/filepath"

	"albert/internal/home"
	"albert/internal/store"
	"albert/internal/wording"
)

// unfinished is the work that a database can hold. The old machine may have
// done it after the backup, so none of it may start here.
var unfinished = []struct{ noun, fate, statement string }{
	// With a place beyond the log's end, the queue finds no proof that the call
	// has yet to run, and reports its outcome as unknown.
	{"queued call", "will not run", `UPDATE queued_calls SET call = json_set(call, '$.audit_seq', 1 << 52)`},
	{"unfinished turn", "will be closed", `UPDATE turns SET parked = NULL WHERE open`},
	{"unsent message", "will not be sent", `UPDATE channel_outbox SET message = NULL WHERE message IS NOT NULL`},
	{"unanswered message", "will not be answered", `UPDATE channel_inbox SET message = NULL WHERE message IS NOT NULL`},
	{"unanswered mail", "will not be answered", `UPDATE mail_arrivals SET state = 'skipped', reason = 'a backup was restored' WHERE state = 'waiting'`},
	{"overdue reminder", "will not fire", `DELETE FROM reminders WHERE due <= unixepoch('subsec') * 1000`},
	{"job", "will be paused until `albert jobs resume`", `UPDATE jobs SET paused = 'It was restored from a backup.' WHERE paused = ''`},
	{"grant", "will be withdrawn", `DELETE FROM grants`},
	{statement: `UPDATE job_runs SET run = json_set(run, '$.state', 'failed', '$.reason', 'A backup was taken during this run.')
		WHERE open AND run ->> 'state' = 'running'`},
	{statement: `UPDATE job_runs SET open = 0 WHERE open`},
	{statement: `DELETE FROM channel_buttons`},
	// The inbox lacks the ids of later messages, so only their age can stop a replay.
	{statement: `UPDATE channel_pairings SET paired = unixepoch() * 1000, code = '', tries_left = 0`},
	{statement: `DELETE FROM judge_verdicts`},
	{statement: `DELETE FROM mail_cursors`}, // Each watch goes on from the present.
}

// standDown brings the staged database up to date, and cancels its unfinished work.
func (r *Restore) standDown() error {
	db, err := store.Open(filepath.Join(r.site.stage, home.Store), r.keys.Key("store"))
	if err != nil {
		return err
	}
	defer db.Close()
	if r.Paired, err = store.Column[string](db,
		`SELECT channel || ' ' || sender FROM channel_pairings WHERE sender != ''`); err != nil {
		return err
	}
	return db.Durably(func(tx *sql.Tx) error {
		for _, kind := range unfinished {
			result, err := tx.Exec(kind.statement)
			if err != nil {
				return err
			}
			if rows, _ := result.RowsAffected(); rows > 0 && kind.noun != "" {
				r.note("%s %s.", wording.Plural(int(rows), kind.noun), kind.fate)
			}
		}
		return nil
	})
}
