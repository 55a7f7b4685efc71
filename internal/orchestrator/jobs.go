package orchestrator

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/egress/broker"
	"albert/internal/jobs"
	"albert/internal/registry"
	"albert/internal/server"
	"albert/internal/tool"
	"albert/internal/tool/schedule"
	"albert/internal/zone"
)

func scheduledJobs(c *core) (feature, error) {
	credentials, err := c.broker().Credentials()
	scheduler := jobs.New(jobs.Options{
		DB: c.db, Audit: c.audit, Deliver: c.courier().Deliver, Scrub: c.sealed.Secrets.Scrub, Clock: time.Now, Warn: c.warn,
	})
	c.scheduler = scheduler
	complete := func(job api.NewJob) (api.NewJob, error) { return c.completeJob(c.registry, job) }
	planner := schedule.Planner{
		Jobs: scheduler, Zone: c.zone, Complete: complete, Staying: c.stays,
		Accounts: accountNames(c.registry), Credentials: len(credentials) > 0, Search: c.registry.Search != nil,
	}
	return feature{
		tools:  []tool.Tool{planner.Remind(), planner.SuggestJob()},
		routes: func(_ *server.Server, mux *http.ServeMux) { c.jobRoutes(mux, scheduler, complete) },
		start: func() (func(), error) {
			scheduler.Agent, scheduler.Chores = c.agent, c.chores
			if c.stays {
				scheduler.Start()
			}
			return scheduler.Close, nil
		},
	}, err
}

// zone is the owner's time zone.
func (c *core) zone() (*time.Location, error) { return zone.Owner(c.sealed.Config.TimeZone) }

// onOwnersClock leaves a time as it is if the owner's zone has no name.
func (c *core) onOwnersClock(t time.Time) time.Time {
	if owners, err := c.zone(); err == nil {
		return t.In(owners)
	}
	return t
}

func (c *core) reminders() ([]api.Reminder, error) {
	waiting, err := c.scheduler.Reminders()
	for i, reminder := range waiting {
		waiting[i].Due = c.onOwnersClock(reminder.Due)
	}
	return waiting, err
}

func (c *core) jobRoutes(mux *http.ServeMux, s *jobs.Scheduler, complete func(api.NewJob) (api.NewJob, error)) {
	server.List(mux, api.ListJobs, func() ([]api.Job, error) {
		listed, err := s.List()
		for i, job := range listed {
			if job.System {
				listed[i].Next = c.onOwnersClock(job.Next)
			}
		}
		return listed, err
	})
	completed := func(save func(api.NewJob) (api.Job, error)) func(context.Context, api.NewJob) (api.Job, error) {
		return func(_ context.Context, job api.NewJob) (api.Job, error) {
			job, err := complete(job)
			if err != nil {
				return api.Job{}, api.Invalid("%v", err)
			}
			return save(job)
		}
	}
	server.Handle(mux, api.AddJob, completed(func(job api.NewJob) (api.Job, error) { return s.Add(job, jobs.Author{}) }))
	server.Handle(mux, api.EditJob, completed(s.Edit))
	server.Act(mux, api.RemoveJob, func(job api.Ref) error { return s.Remove(job.ID) })
	server.Act(mux, api.PauseJob, func(job api.Ref) error { return s.Pause(job.ID) })
	server.Act(mux, api.ResumeJob, func(job api.Ref) error { return s.Resume(job.ID) })
	server.Handle(mux, api.RunJob, func(ctx context.Context, job api.Ref) (api.JobRun, error) { return s.RunNow(ctx, job.ID) })
	server.Handle(mux, api.ListJobRuns, func(_ context.Context, job api.Ref) ([]api.JobRun, error) { return s.Runs(job.ID) })
	server.List(mux, api.ListReminders, c.reminders)
	server.Act(mux, api.CancelReminder, func(reminder api.Ref) error { return s.CancelReminder(reminder.ID) })
	server.Handle(mux, api.AwaitReminders, func(ctx context.Context, fired api.FiredAfter) ([]api.Reminder, error) {
		return s.AwaitReminders(ctx, fired.After)
	})
}

// completeJob gives a job the owner's zone and its credentials' sites, and
// refuses one that lists what is not set up.
func (c *core) completeJob(file registry.File, job api.NewJob) (api.NewJob, error) {
	if job.Zone == "" {
		owners, err := c.zone()
		if err != nil {
			return job, err
		}
		job.Zone = owners.String()
	}
	job.Prompt, job.Accounts, job.Sites = c.sealed.Secrets.Scrub(job.Prompt), slices.Clone(job.Accounts), slices.Clone(job.Sites)
	for i, name := range job.Accounts {
		at := slices.IndexFunc(file.Accounts, func(a registry.Account) bool { return a.Name == name || strings.EqualFold(a.Address, name) })
		if len(file.Accounts) == 0 {
			return job, fmt.Errorf("there is no account %.80q; connect one with `albert account add`", name)
		}
		if at < 0 {
			return job, fmt.Errorf("there is no account %.80q; there are %q", name, accountNames(file))
		}
		job.Accounts[i] = file.Accounts[at].Name
	}
	if job.Search && file.Search == nil {
		return job, errNoSearch
	}
	bound, err := c.broker().Effects(broker.Request{Credentials: job.Credentials})
	for _, site := range bound {
		job.Sites, job.Send = append(job.Sites, site.Name), true
	}
	return job, err
}

var errNoSearch = api.Invalid("no search provider is set up; see `albert search set --help`")

func accountNames(file registry.File) (names []string) {
	for _, a := range file.Accounts {
		names = append(names, a.Name)
	}
	return names
}
