package jobs

import (
	"database/sql"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/store"
)

// Settings gives those of the job of that name.
func (s *Scheduler) Settings(name string) (api.NewJob, error) {
	j, err := s.find(name)
	return j.Settings, err
}

// Edit replaces the settings of the job that they name. It keeps its record and
// whether it is paused. It also keeps its author and labels, since most of the
// new prompt may be the old.
func (s *Scheduler) Edit(settings api.NewJob) (api.Job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j, err := s.find(settings.Name)
	if err != nil {
		return api.Job{}, err
	}
	if settings.Paused {
		return api.Job{}, api.Invalid("an edit does not pause a job; `albert jobs pause %s` does", settings.Name)
	}
	before := j.Settings
	if j.Settings, j.schedule, err = normalise(settings, s.now()); err != nil {
		return api.Job{}, api.Invalid("%v", err)
	}
	if j.Settings.Imported = before.Imported || settings.Imported; j.Settings.Imported {
		j.Author.Labels = j.Author.Labels.Raise(gate.Untrusted)
	}
	if j.Settings.Cron != before.Cron || j.Settings.Zone != before.Zone {
		j.next = j.schedule.Next(s.now())
	}
	return j.public(s.now()), s.change("edited the job "+before.Name, j.definition, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE jobs SET job = ?, next = ? WHERE name = ?`, store.JSON{Of: j.definition}, j.next.UnixMilli(), before.Name)
		return err
	})
}
