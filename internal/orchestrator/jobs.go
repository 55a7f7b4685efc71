package orchestrator

import (
	"net/http"
	"time"

	"albert/api"
	"albert/internal/jobs"
	"albert/internal/server"
	"albert/internal/tool"
	"albert/internal/tool/schedule"
	"albert/internal/zone"
)

func scheduledJobs(c *core) (feature, error) {
	setup := jobs.Setup{Registry: c.registry, Broker: c.broker(), Zone: c.zone, Scrub: c.sealed.Secrets.Scrub}
	credentials, err := setup.Broker.Credentials()
	scheduler := jobs.New(jobs.Options{
		DB: c.db, Audit: c.audit, Deliver: c.courier().Deliver, Scrub: c.sealed.Secrets.Scrub, Clock: time.Now, Warn: c.warn,
	})
	c.scheduler = scheduler
	planner := schedule.Planner{
		Jobs: scheduler, Zone: c.zone, Complete: setup.Complete, Staying: c.stays,
		Accounts: setup.Accounts(), Credentials: len(credentials) > 0, Search: c.registry.Search != nil,
	}
	return feature{
		tools:  []tool.Tool{planner.Remind(), planner.SuggestJob()},
		routes: func(_ *server.Server, mux *http.ServeMux) { server.ServeJobs(mux, scheduler, setup, c.onOwnersClock) },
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

func (c *core) reminders() ([]api.Reminder, error) { return c.scheduler.RemindersOn(c.onOwnersClock) }
