// Package jobs runs the owner's prompts on schedules, fires reminders and does
// Albert's housekeeping. Every slot is on record before anything runs for it.
package jobs

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/jobs/cron"
	"albert/internal/store"
)

// MaxJobs bounds the owner's jobs.
const MaxJobs = 500

// Author is who wrote a job's prompt. The zero value is the owner.
type Author struct {
	Agent bool `json:"agent,omitempty"`
	// Labels are those of the conversation that wrote it.
	Labels gate.Labels `json:"labels,omitempty"`
}

// definition is the part of a job that only the owner changes.
type definition struct {
	ID       string     `json:"id"`
	Settings api.NewJob `json:"settings"`
	Author   Author     `json:"author"`
}

type job struct {
	definition
	schedule cron.Schedule
	// next is the first slot that is not on record.
	next     time.Time
	failures int
	paused   string
}

func (d definition) permit() gate.Permit {
	given := d.Settings
	permit := gate.Permit{
		Accounts: given.Accounts, Credentials: given.Credentials, Send: given.Send, Search: given.Search,
		Typed: !d.Author.Agent && !given.Imported,
	}
	for _, name := range given.Sites {
		permit.Destinations = append(permit.Destinations, gate.Destination{Kind: gate.Site, Name: name})
	}
	for _, name := range given.Recipients {
		permit.Destinations = append(permit.Destinations, gate.Destination{Kind: gate.Recipient, Name: name})
	}
	return permit
}

func (j job) public(now time.Time) api.Job {
	shown := api.Job{
		Name: j.Settings.Name, Schedule: j.schedule.String(), Paused: j.paused,
		Settings: &j.Settings, Suggested: j.Author.Agent, Labels: j.Author.Labels.Names(),
	}
	if j.paused == "" {
		shown.Next = j.schedule.Next(now)
	}
	return shown
}

// Terms lists all that a job may use, and where its results go.
func Terms(job api.NewJob) []api.Detail {
	orNone := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
	sites, accounts, search := orNone(job.Sites), orNone(job.Accounts), "no"
	switch {
	case len(job.Sites) > 0 && job.Send:
		sites += " (it may fetch, send forms, and use commands and tools that reach them)"
	case job.Send:
		sites += " (sending is on, and will apply to any that you add)"
	case len(job.Sites) > 0:
		sites += " (it may only fetch, though an address can carry your data)"
	}
	if len(job.Accounts) > 0 {
		accounts += " (it may read mail and calendars, archive mail, and change private calendars)"
	}
	if job.Search {
		search = "yes, and the links that it finds"
	}
	return []api.Detail{
		{Name: "Sites", Text: sites},
		{Name: "Accounts", Text: accounts},
		{Name: "Recipients", Text: orNone(job.Recipients)},
		{Name: "Credentials", Text: orNone(job.Credentials)},
		{Name: "Web search", Text: search},
		{Name: "Always", Text: "your folders, memory and contacts, and tools that name no site, as far as a chat uses them unasked"},
		{Name: "Results to", Text: cmp.Or(job.Channel, "the paired phone, or else alerts")},
	}
}

// When says a time in its own zone.
func When(t time.Time) string { return t.Format("Mon 2006-01-02 15:04 MST") }

// Preview gives a job exactly as Add would store it, and changes nothing.
func (s *Scheduler) Preview(settings api.NewJob) (api.Job, error) {
	j, err := s.draft(settings, Author{})
	if err != nil {
		return api.Job{}, err
	}
	return j.public(s.now()), nil
}

func (s *Scheduler) draft(settings api.NewJob, author Author) (j job, err error) {
	if settings, j.schedule, err = normalise(settings, s.now()); err != nil {
		return j, api.Invalid("%v", err)
	}
	if settings.Imported {
		author.Labels = author.Labels.Raise(gate.Untrusted)
	}
	if settings.Paused {
		j.paused, settings.Paused = "It was added as paused.", false
	}
	j.definition, j.next = definition{home.NewID(), settings, author}, j.schedule.Next(s.now())
	names, err := store.Column[string](s.DB, `SELECT name FROM jobs`)
	switch {
	case slices.Contains(names, settings.Name) || s.chore(settings.Name) != nil:
		err = api.Conflict("there is a job named %s already; choose another name", settings.Name)
	case len(names) >= MaxJobs:
		err = api.Conflict("there can be %d jobs; remove one first", MaxJobs)
	}
	return j, err
}

// Add schedules a job that the owner wrote or approved.
func (s *Scheduler) Add(settings api.NewJob, author Author) (api.Job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j, err := s.draft(settings, author)
	if err != nil {
		return api.Job{}, err
	}
	return j.public(s.now()), s.change("added the job "+j.Settings.Name, j.definition, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO jobs (name, job, next, paused) VALUES (?, ?, ?, ?)`,
			j.Settings.Name, store.JSON{Of: j.definition}, j.next.UnixMilli(), j.paused)
		return err
	})
}

// Remove deletes a job with its record, and stops its run.
func (s *Scheduler) Remove(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	j, err := s.find(name)
	if err != nil {
		return err
	}
	if stop := s.busy[j.ID]; stop != nil {
		stop(errRemoved)
	}
	return s.change("removed the job "+name, nil, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM jobs WHERE name = ?`, name)
		if err == nil {
			_, err = tx.Exec(`DELETE FROM job_runs WHERE job = ?`, name)
		}
		return err
	})
}

// Pause keeps a job from coming due. A run that has begun goes on.
func (s *Scheduler) Pause(name string) error { return s.setPaused(name, "paused", "You paused it.") }

// Resume lets a paused job run again, from its next slot.
func (s *Scheduler) Resume(name string) error { return s.setPaused(name, "resumed", "") }

func (s *Scheduler) setPaused(name, verb, why string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	j, err := s.find(name)
	if err != nil || (j.paused == "") == (why == "") {
		return err
	}
	return s.change(verb+" the job "+name, nil, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE jobs SET paused = ?, failures = 0, next = ? WHERE name = ?`, why, j.schedule.Next(s.now()).UnixMilli(), name)
		return err
	})
}

// change records first, and then acts.
func (s *Scheduler) change(summary string, detail any, act func(*sql.Tx) error) error {
	if err := s.Audit.Commit(audit.Entry{Kind: "job", Summary: summary}, detail); err != nil {
		return err
	}
	defer s.wake()
	return s.DB.Durably(act)
}

// List gives the owner's jobs by name, and then the system's.
func (s *Scheduler) List() ([]api.Job, error) {
	all, err := s.load(`ORDER BY name`)
	if err != nil {
		return nil, err
	}
	shown := []api.Job{}
	for _, j := range all {
		last, err := s.history(j.Settings.Name, 1)
		if err != nil {
			return nil, err
		}
		one := j.public(s.now())
		if len(last) > 0 {
			one.Last = &last[0]
		}
		shown = append(shown, one)
	}
	for _, chore := range s.Chores {
		one, err := s.publicChore(chore)
		if err != nil {
			return nil, err
		}
		shown = append(shown, one)
	}
	return shown, nil
}

// Runs gives a job's record, newest first.
func (s *Scheduler) Runs(name string) ([]api.JobRun, error) {
	_, err := s.find(name)
	if chore := s.chore(name); err != nil && chore != nil {
		name, err = chore.key(), nil
	}
	if err != nil {
		return nil, err
	}
	return s.history(name, keptRuns)
}

func (s *Scheduler) find(name string) (job, error) {
	found, err := s.load(`WHERE name = ?`, name)
	switch {
	case err != nil:
		return job{}, err
	case len(found) > 0:
		return found[0], nil
	case s.chore(name) != nil:
		return job{}, api.Invalid("%s is a system job, which cannot be changed", name)
	}
	return job{}, api.NotFound("there is no job %.70q; `albert jobs list` shows them", name)
}

func (s *Scheduler) load(clause string, arguments ...any) ([]job, error) {
	all, err := store.List(s.DB, func(j *job) []any {
		return []any{store.JSON{Of: &j.definition}, store.Millis{Into: &j.next}, &j.failures, &j.paused}
	}, `SELECT job, next, failures, paused FROM jobs `+clause, arguments...)
	for i := range all {
		j := &all[i]
		if j.schedule, err = scheduleOf(j.Settings); err != nil {
			return nil, fmt.Errorf("the job %s: %w", j.Settings.Name, err)
		}
	}
	return all, err
}
