package server

import (
	"context"
	"net/http"
	"time"

	"albert/api"
	"albert/internal/jobs"
)

// ServeJobs adds the routes of jobs and reminders. A time with no zone of its own is shown on clock.
func ServeJobs(mux *http.ServeMux, s *jobs.Scheduler, setup jobs.Setup, clock func(time.Time) time.Time) {
	List(mux, api.ListJobs, func() ([]api.Job, error) {
		listed, err := s.List()
		for i, job := range listed {
			if job.System {
				listed[i].Next = clock(job.Next)
			}
		}
		return listed, err
	})
	Handle(mux, api.AddJob, func(_ context.Context, job api.NewJob) (api.Job, error) {
		job, err := setup.Complete(job)
		if err != nil {
			return api.Job{}, api.Invalid("%v", err)
		}
		return s.Add(job, jobs.Author{})
	})
	Handle(mux, api.EditJob, func(_ context.Context, job api.NewJob) (api.Job, error) {
		before, err := s.Settings(job.Name)
		if err != nil {
			return api.Job{}, err
		}
		if job, err = setup.CompleteEdit(job, before); err != nil {
			return api.Job{}, api.Invalid("%v", err)
		}
		return s.Edit(job)
	})
	Act(mux, api.RemoveJob, func(job api.Ref) error { return s.Remove(job.ID) })
	Act(mux, api.PauseJob, func(job api.Ref) error { return s.Pause(job.ID) })
	Act(mux, api.ResumeJob, func(job api.Ref) error { return s.Resume(job.ID) })
	Handle(mux, api.RunJob, func(ctx context.Context, job api.Ref) (api.JobRun, error) { return s.RunNow(ctx, job.ID) })
	Handle(mux, api.ListJobRuns, func(_ context.Context, job api.Ref) ([]api.JobRun, error) { return s.Runs(job.ID) })
	List(mux, api.ListReminders, func() ([]api.Reminder, error) { return s.RemindersOn(clock) })
	Act(mux, api.CancelReminder, func(reminder api.Ref) error { return s.CancelReminder(reminder.ID) })
	Handle(mux, api.AwaitReminders, func(ctx context.Context, fired api.FiredAfter) ([]api.Reminder, error) {
		return s.AwaitReminders(ctx, fired.After)
	})
}
