package jobs

import (
	"context"
	"errors"
	"sync"
	"time"

	"albert/api"
	"albert/internal/agent"
	"albert/internal/audit"
	"albert/internal/channel"
	"albert/internal/gate"
	"albert/internal/store"
)

// glance is how often the wall clock is read. No timer counts the time that a
// machine sleeps, or notices when its clock is set.
const glance = 15 * time.Second

// Agent runs a job's turns.
type Agent interface {
	StartFrom(agent.Origin, api.TurnRequest) (api.Turn, error)
	Turn(id string) (api.Turn, error)
	Watch(ctx context.Context, id string, after int64, send func([]api.Event) error) error
	Stop(id string) error
}

// Options are a scheduler's parts. Every field is required.
type Options struct {
	DB    *store.DB
	Audit *audit.Log
	// Deliver tells the owner, once for each id.
	Deliver func(id string, to gate.Channel, notice channel.Notice) error
	// Scrub removes the stored secrets from a text.
	Scrub func(string) string
	Clock func() time.Time
	// Warn hears of errors that no run can report.
	Warn func(error)
}

// Scheduler keeps the jobs and reminders. It is safe for concurrent use.
type Scheduler struct {
	Options
	// Agent and Chores must be set before Start, or any call of RunNow or List.
	Agent  Agent
	Chores []Chore

	life  context.Context
	end   context.CancelCauseFunc
	work  sync.WaitGroup
	woken chan struct{}

	// mu orders every change of the jobs and their runs.
	mu sync.Mutex
	// busy stops the run that a job has under way, by the job's id.
	busy map[string]context.CancelCauseFunc
	// sweeping holds, by name, a channel that each running chore closes as it ends.
	sweeping sync.Map
	// fired holds the latest reminders for AwaitReminders, which rang wakes.
	fired []api.Reminder
	rang  chan struct{}
}

// New makes a scheduler. Nothing comes due before Start.
func New(options Options) *Scheduler {
	s := &Scheduler{
		Options: options, woken: make(chan struct{}, 1), rang: make(chan struct{}),
		busy: map[string]context.CancelCauseFunc{},
	}
	s.life, s.end = context.WithCancelCause(context.Background())
	return s
}

// Start takes up the runs that the last scheduler left, and keeps the schedule.
func (s *Scheduler) Start() {
	s.warn(s.adopt())
	s.work.Go(s.keep)
	for _, chore := range s.Chores {
		s.work.Go(func() { s.keepHouse(chore) })
	}
}

// Close starts nothing more. A turn that is under way is left to the agent, and
// the next scheduler reports it.
func (s *Scheduler) Close() {
	s.mu.Lock()
	s.end(api.ErrRestarting)
	s.mu.Unlock()
	s.work.Wait()
}

// now has no monotonic reading, so that comparisons go by the wall clock.
func (s *Scheduler) now() time.Time { return s.Clock().Round(0) }

func (s *Scheduler) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *Scheduler) warn(err error) {
	if err != nil {
		s.Warn(err)
	}
}

// keep calls advance whenever something is due or has changed. In between it
// reads nothing but the clock.
func (s *Scheduler) keep() {
	for {
		last := s.now()
		due, err := s.advance(last)
		if s.warn(err); err != nil {
			due = last.Add(time.Minute)
		}
		if !s.sleepUntil(s.life, due, s.woken) {
			return
		}
	}
}

// sleepUntil returns at a time of the wall clock, when that is set back, or when
// woken. It reports whether ctx still lives.
func (s *Scheduler) sleepUntil(ctx context.Context, due time.Time, woken <-chan struct{}) bool {
	began := s.now()
	for now := began; now.Before(due) && !now.Before(began); now = s.now() {
		began = now
		select {
		case <-time.After(min(due.Sub(now), glance)):
		case <-woken:
			return ctx.Err() == nil
		case <-ctx.Done():
			return false
		}
	}
	return ctx.Err() == nil
}

// advance does all that is due, and says when the next thing will be.
func (s *Scheduler) advance(now time.Time) (time.Time, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return now, nil
	}
	reminder, unfired := s.fireReminders(now)
	slot, unstarted := s.startDue(now)
	return earlier(reminder, slot), errors.Join(unfired, unstarted, s.tellOfMissed())
}

// never is later than anything can be due.
func never(now time.Time) time.Time { return now.AddDate(100, 0, 0) }

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// occupy runs work in the background as the one run of a job. It needs s.mu.
func (s *Scheduler) occupy(id string, work func(context.Context)) (done <-chan struct{}) {
	ctx, stop := context.WithCancelCause(s.life)
	ended := make(chan struct{})
	s.busy[id] = stop
	s.work.Go(func() {
		defer close(ended)
		defer stop(nil)
		work(ctx)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.busy, id)
		s.wake()
	})
	return ended
}
