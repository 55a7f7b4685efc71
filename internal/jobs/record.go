package jobs

import (
	"database/sql"
	"time"

	"albert/api"
	"albert/internal/store"
)

// keptRuns is the length of each job's record. The audit log has the rest.
const keptRuns = 500

// run is a line of a job's record. It is open until the owner has been told of its end.
type run struct {
	api.JobRun
	// ID is the same whenever the same slot of the same job comes due.
	ID  string `json:"id"`
	Job string `json:"job"`
	// RetryAt is set between two attempts.
	RetryAt time.Time `json:"retry_at,omitzero"`
}

// insert adds a run, unless its id is on record, and drops the oldest ones.
func (r run) insert(tx *sql.Tx, open bool) (added bool, err error) {
	added, err = store.Changed(tx.Exec(`INSERT OR IGNORE INTO job_runs (id, job, open, run) VALUES (?, ?, ?, ?)`, r.ID, r.Job, open, store.JSON{Of: r}))
	if !added {
		return false, err
	}
	_, err = tx.Exec(`DELETE FROM job_runs WHERE job = ?1 AND NOT open AND rowid <=
		(SELECT rowid FROM job_runs WHERE job = ?1 ORDER BY rowid DESC LIMIT 1 OFFSET ?2)`, r.Job, keptRuns)
	return true, err
}

func (r run) update(tx *sql.Tx, open bool) error {
	_, err := tx.Exec(`UPDATE job_runs SET open = ?, run = ? WHERE id = ?`, open, store.JSON{Of: r}, r.ID)
	return err
}

func (s *Scheduler) history(job string, limit int) ([]api.JobRun, error) {
	return store.ListJSON[api.JobRun](s.DB, `SELECT run FROM job_runs WHERE job = ? ORDER BY rowid DESC LIMIT ?`, job, limit)
}

func (s *Scheduler) openRuns(state api.RunState) ([]run, error) {
	return store.ListJSON[run](s.DB, `SELECT run FROM job_runs WHERE open AND run ->> 'state' = ? ORDER BY rowid`, string(state))
}
