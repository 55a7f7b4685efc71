package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/channel"
	"albert/internal/home"
	"albert/internal/wording"
)

const (
	// settling keeps chores out of the way of start-up.
	settling   = 10 * time.Second
	choreLimit = 10 * time.Minute
	// choreRetry is the longest wait after each of the first failures.
	choreRetry = 5 * time.Minute
	// choreFailures is how many failures in a row the owner is told of.
	choreFailures = 3
)

// Chore is a system job: Albert's own code, run at an interval.
type Chore struct {
	Name  string
	Every time.Duration
	Run   func(context.Context) error
}

// key sets a chore's record apart from any job's.
func (c Chore) key() string { return "system:" + c.Name }

func (s *Scheduler) chore(name string) *Chore {
	if at := slices.IndexFunc(s.Chores, func(c Chore) bool { return c.Name == name }); at >= 0 {
		return &s.Chores[at]
	}
	return nil
}

// recent gives a chore's latest runs, and how many of them failed in a row.
func (s *Scheduler) recent(c Chore) (runs []api.JobRun, failures int, err error) {
	runs, err = s.history(c.key(), choreFailures)
	for failures < len(runs) && runs[failures].State == api.SlotFailed {
		failures++
	}
	return runs, failures, err
}

func (s *Scheduler) publicChore(c Chore) (api.Job, error) {
	now := s.now()
	shown := api.Job{Name: c.Name, Schedule: "every " + strings.TrimPrefix(interval(c.Every), "1 "), System: true, Next: now}
	runs, failures, err := s.recent(c)
	if len(runs) == 0 {
		return shown, err
	}
	pause := c.Every
	if failures > 0 && failures < choreFailures {
		pause = min(pause, choreRetry)
	}
	// A run in the future means that the clock was set back.
	if shown.Last = &runs[0]; !shown.Last.Slot.After(now) && shown.Last.Slot.Add(pause).After(now) {
		shown.Next = shown.Last.Slot.Add(pause)
	}
	return shown, nil
}

func interval(d time.Duration) string {
	count, unit := int(d/time.Second), "second"
	switch {
	case d%(24*time.Hour) == 0:
		count, unit = count/(24*3600), "day"
	case d%time.Hour == 0:
		count, unit = count/3600, "hour"
	case d%time.Minute == 0:
		count, unit = count/60, "minute"
	}
	return wording.Plural(count, unit)
}

// keepHouse runs a chore whenever it is due.
func (s *Scheduler) keepHouse(c Chore) {
	for due := s.now().Add(settling); s.sleepUntil(s.life, due, nil); {
		shown, err := s.publicChore(c)
		if due = shown.Next; err == nil && !due.After(s.now()) {
			_, err = s.sweep(s.life, c, false)
		}
		if err != nil && s.life.Err() == nil {
			if due = s.now().Add(choreRetry); !errors.Is(err, errSweeping) {
				s.Warn(err)
			}
		}
	}
}

func (s *Scheduler) sweepNow(ctx context.Context, c Chore) (api.JobRun, error) {
	s.mu.Lock()
	if err := context.Cause(s.life); err != nil {
		s.mu.Unlock()
		return api.JobRun{}, err
	}
	s.work.Add(1)
	s.mu.Unlock()
	defer s.work.Done()
	return s.sweep(ctx, c, true)
}

var errSweeping = errors.New("that system job is running now")

// takeTurn keeps a chore from running beside itself. A run that the owner asked for waits.
func (s *Scheduler) takeTurn(ctx context.Context, c Chore, manual bool) (end func(), err error) {
	ended := make(chan struct{})
	for {
		other, running := s.sweeping.LoadOrStore(c.Name, ended)
		if !running {
			return func() { s.sweeping.Delete(c.Name); close(ended) }, nil
		}
		if !manual {
			return nil, errSweeping
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// sweep runs a chore once and records that, unless it is cut short.
func (s *Scheduler) sweep(ctx context.Context, c Chore, manual bool) (api.JobRun, error) {
	end, err := s.takeTurn(ctx, c, manual)
	if err != nil {
		return api.JobRun{}, err
	}
	defer end()
	limited, cancel := context.WithTimeout(ctx, choreLimit)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	r := run{ID: home.NewID(), Job: c.key(), JobRun: api.JobRun{State: api.SlotRun, Slot: s.now(), Slots: 1, Manual: manual}}
	if err := c.Run(limited); err != nil {
		if cut := errors.Join(context.Cause(s.life), ctx.Err()); cut != nil {
			return api.JobRun{}, cut
		}
		r.State, r.Reason = api.SlotFailed, s.Scrub(err.Error())
	}
	_, failures, err := s.recent(c)
	if r.State == api.SlotFailed && failures == choreFailures-1 {
		title := fmt.Sprintf("The system job %s failed %d times in a row", c.Name, choreFailures)
		err = s.Deliver("job:"+r.ID, "", channel.Notice{Title: title, Text: r.Reason})
	}
	return r.JobRun, errors.Join(err, s.DB.Tx(func(tx *sql.Tx) error {
		_, err := r.insert(tx, false)
		return err
	}))
}
