package jobs

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/agent"
	"albert/internal/audit"
	"albert/internal/channel"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/store"
	"albert/internal/wording"
)

const (
	// runLimit is how long one attempt may take.
	runLimit = 30 * time.Minute
	// breakerFailures is how many slots in a row may fail before their job is paused.
	// A job can set that, and its attempts.
	breakerFailures = 3
	usualAttempts   = 3
)

// retryPauses are the waits before the second attempt, and before each later one.
var retryPauses = [...]time.Duration{time.Minute, 5 * time.Minute}

var (
	errRemoved = errors.New("the job was removed")
	errTooLong = errors.New("it ran for 30 minutes, which is the limit")
)

// OnFailure says in words what a job does when it fails.
func OnFailure(job api.NewJob) string {
	return fmt.Sprintf("%s a slot; paused after %s in a row",
		wording.Plural(cmp.Or(job.Attempts, usualAttempts), "attempt"), wording.Plural(cmp.Or(job.PauseAfter, breakerFailures), "failed slot"))
}

func firstAttempt(slot time.Time) api.JobRun {
	return api.JobRun{State: api.SlotRunning, Slot: slot, Slots: 1, Attempts: 1, Turn: home.NewID()}
}

// RunNow runs a job outside its schedule, once, even if it is paused. The run
// goes on if ctx ends first.
func (s *Scheduler) RunNow(ctx context.Context, name string) (api.JobRun, error) {
	if chore := s.chore(name); chore != nil {
		// A chore may be what makes room, and it runs on its schedule with no entry.
		err := s.Audit.Commit(audit.Entry{Kind: "job", Summary: "the owner started the system job " + name}, nil)
		if err != nil && !home.DiskFull(err) {
			return api.JobRun{}, err
		}
		return s.sweepNow(ctx, *chore)
	}
	r, done, err := s.startNow(name)
	if err != nil {
		return api.JobRun{}, err
	}
	select {
	case <-done:
		return r.JobRun, nil
	case <-ctx.Done():
		return api.JobRun{}, ctx.Err()
	}
}

func (s *Scheduler) startNow(name string) (*run, <-chan struct{}, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j, err := s.find(name)
	if err := cmp.Or(context.Cause(s.life), err); err != nil {
		return nil, nil, err
	}
	if s.busy[j.ID] != nil {
		return nil, nil, api.Conflict("the job %s has a run under way; `albert jobs runs %s` shows it", name, name)
	}
	r := &run{JobRun: firstAttempt(s.now().In(j.schedule.Zone())), ID: home.NewID(), Job: name}
	r.Manual = true
	if err := s.change("the owner started the job "+name, nil, func(tx *sql.Tx) error {
		_, err := r.insert(tx, true)
		return err
	}); err != nil {
		return nil, nil, err
	}
	return r, s.occupy(j.ID, func(ctx context.Context) { s.warn(s.carryOut(ctx, j.definition, r, s.attempt)) }), nil
}

// adopt follows the runs that a restart or a crash left open. It starts no
// attempt that is on record, since that may have begun.
func (s *Scheduler) adopt() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	open, err := s.openRuns(api.SlotRunning)
	for _, r := range open {
		j, missing := s.find(r.Job)
		if err = errors.Join(err, missing); missing != nil {
			continue
		}
		first := s.reattach
		if !r.RetryAt.IsZero() {
			first = s.retry
		}
		s.occupy(j.ID, func(ctx context.Context) { s.warn(s.carryOut(ctx, j.definition, &r, first)) })
	}
	return err
}

// ending is how an attempt ended. Its turn is still running if the scheduler closed first.
type ending struct {
	api.Turn
	// again says that another attempt could help, and could double nothing.
	again bool
}

func failure(reason string) ending {
	return ending{Turn: api.Turn{State: api.TurnFailed, Error: reason}}
}

// carryOut takes a run from its first step to its report.
func (s *Scheduler) carryOut(ctx context.Context, d definition, r *run, first func(context.Context, definition, *run) ending) error {
	end := first(ctx, d, r)
	for end.again && !r.Manual && d.allowsAnother(r) {
		r.RetryAt, r.Reason = s.now().Add(retryPauses[min(r.Attempts, len(retryPauses))-1]), end.Error
		if err := s.save(r); err != nil {
			s.Warn(err)
			break
		}
		end = s.retry(ctx, d, r)
	}
	if end.State == api.TurnRunning {
		return nil
	}
	err := s.settle(d, r, end.Turn)
	if store.MayPass(err) {
		ended := *r
		s.work.Go(func() { s.settleLater(d, &ended, end.Turn) })
	}
	return err
}

func (d definition) allowsAnother(r *run) bool {
	return r.Attempts < cmp.Or(d.Settings.Attempts, usualAttempts)
}

// settleLater tries until the store takes a run's end, as when a full disk has room again.
func (s *Scheduler) settleLater(d definition, r *run, turn api.Turn) {
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		if channel.Pause(s.life, pause); s.life.Err() != nil || !store.MayPass(s.settle(d, r, turn)) {
			return
		}
	}
}

func (s *Scheduler) save(r *run) error {
	return s.DB.Durably(func(tx *sql.Tx) error { return r.update(tx, true) })
}

// retry goes by the job as it stands, which an edit may have narrowed.
func (s *Scheduler) retry(ctx context.Context, _ definition, r *run) ending {
	if !s.sleepUntil(ctx, r.RetryAt, nil) {
		return ending{Turn: api.Turn{State: api.TurnRunning}}
	}
	j, err := s.find(r.Job)
	if err != nil || j.paused != "" || !j.allowsAnother(r) || s.now().Sub(r.Slot) > freshFor {
		return failure(r.Reason)
	}
	r.Attempts, r.Turn, r.RetryAt = r.Attempts+1, home.NewID(), time.Time{}
	if err := s.save(r); err != nil {
		return failure(err.Error())
	}
	return s.attempt(ctx, j.definition, r)
}

func (s *Scheduler) attempt(ctx context.Context, d definition, r *run) ending {
	origin := agent.Origin{Channel: gate.Job, Turn: r.Turn, Labels: d.Author.Labels, Permit: d.permit(), Aside: briefing(d.Settings, r.Slot)}
	if _, err := s.Agent.StartFrom(origin, api.TurnRequest{Text: d.Settings.Prompt}); err != nil {
		end := failure(err.Error())
		end.again = true
		return end
	}
	turn := s.follow(ctx, r)
	return ending{turn, repeatable(turn)}
}

// reattach never tries again: after a power loss, a receipt can lack a call that ran.
func (s *Scheduler) reattach(ctx context.Context, _ definition, r *run) ending {
	return ending{Turn: s.follow(ctx, r)}
}

// briefing tells the agent what it cannot know from the prompt.
func briefing(settings api.NewJob, slot time.Time) string {
	var text strings.Builder
	fmt.Fprintf(&text, "This is the run of %s of the scheduled job %s. No one can answer a question. "+
		"Your reply is delivered to the owner. A call that uses anything beyond this list ends the run.", When(slot), settings.Name)
	for _, term := range Terms(settings) {
		fmt.Fprintf(&text, "\n%s: %s", term.Name, term.Text)
	}
	return text.String()
}

// follow waits for a run's turn to end, or for the scheduler to close.
func (s *Scheduler) follow(ctx context.Context, r *run) api.Turn {
	ctx, cancel := context.WithTimeoutCause(ctx, runLimit, errTooLong)
	defer cancel()
	// The turn itself tells how it went, whatever ends a watch.
	watch := func(ctx context.Context) { _ = s.Agent.Watch(ctx, r.Turn, 0, func([]api.Event) error { return nil }) }
	watch(ctx)
	cut := context.Cause(ctx)
	if errors.Is(cut, errTooLong) || errors.Is(cut, errRemoved) {
		s.warn(s.Agent.Stop(r.Turn))
		watch(s.life)
	}
	turn, err := s.Agent.Turn(r.Turn)
	if err != nil {
		return failure("Albert went down as this run began. It will not be repeated.").Turn
	}
	if r.Conversation = turn.Conversation; turn.State == api.TurnStopped && errors.Is(cut, errTooLong) {
		turn.Error = "It was stopped: " + cut.Error() + "."
	}
	return turn
}

// repeatable reports whether a turn failed for a reason that may pass, having only read.
func repeatable(turn api.Turn) bool {
	unjudged := slices.ContainsFunc(turn.Calls, func(call api.Call) bool { return call.Rule == "judge-unreachable" })
	effect := slices.ContainsFunc(turn.Calls, func(call api.Call) bool {
		// A call that ran keeps its tier when its changes are then denied.
		return call.Tier > 1 && call.Rule != "judge-unreachable" && call.Rule != "turn-ended"
	})
	return (turn.State == api.TurnFailed || turn.State == api.TurnStopped && unjudged) && !effect
}

// settle records how a run ended, works the breaker and tells the owner.
func (s *Scheduler) settle(d definition, r *run, turn api.Turn) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.State, r.Reason, r.RetryAt = api.SlotFailed, turn.Error, time.Time{}
	found, err := s.load(`WHERE job ->> 'id' = ?`, d.ID)
	if len(found) == 0 {
		return err
	}
	j := found[0]
	notice := channel.Notice{Title: fmt.Sprintf("The job %s failed (%s)", r.Job, When(r.Slot)), Text: r.Reason}
	switch {
	case turn.State == api.TurnReplied:
		r.State, j.failures, notice.Title = api.SlotRun, 0, fmt.Sprintf("The job %s (%s)", r.Job, When(r.Slot))
	case r.Manual:
	default:
		if j.failures++; j.failures >= cmp.Or(j.Settings.PauseAfter, breakerFailures) && j.paused == "" {
			times := wording.Plural(j.failures, "time")
			j.paused = "It failed " + times + " in a row."
			notice.Title = fmt.Sprintf("The job %s failed %s in a row and is paused. To go on: albert jobs resume %[1]s", r.Job, times)
		}
	}
	if turn.ID != "" {
		notice.Turn, notice.Text = &turn, "" // the receipt says why it ended
	}
	return s.close(j, *r, notice)
}

// close tells the owner first. If it is cut short it is done again, and the
// notice still arrives once. It needs s.mu.
func (s *Scheduler) close(j job, r run, notice channel.Notice) error {
	if err := s.Deliver("job:"+r.ID, gate.Channel(j.Settings.Channel), notice); err != nil {
		return err
	}
	entry := audit.Entry{Kind: "job", Conversation: r.Conversation, Outcome: string(r.State), Summary: notice.Title}
	_, unrecorded := s.Audit.Append(entry, r)
	return errors.Join(unrecorded, s.DB.Tx(func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE jobs SET failures = ?, paused = ? WHERE name = ?`, j.failures, j.paused, r.Job)
		return errors.Join(err, r.update(tx, false))
	}))
}
