package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"albert/api"
	"albert/internal/channel"
	"albert/internal/jobs/cron"
)

const (
	// freshFor is how late a slot may still run.
	freshFor = 6 * time.Hour
	// correction is the least step back of the clock that is taken to put right a
	// wrong one. After a smaller step, jobs wait for the slot that was next.
	correction = 3 * time.Hour
	// maxRunning bounds the jobs that the schedule runs at once. The others wait.
	maxRunning = 8
)

// backlog is what has come due.
type backlog struct {
	// missed has no Slots if nothing was missed, and latest is zero if it is not to run.
	missed       api.JobRun
	latest, next time.Time
}

// catchUp sorts the slots from first up to now: the last one runs if it is
// still fresh, and the others are missed.
func catchUp(schedule cron.Schedule, first, now time.Time) (b backlog) {
	b.missed = api.JobRun{State: api.SlotMissed, Reason: "Albert was not running, the machine was asleep, its clock jumped, or an earlier run had not ended."}
	b.next = schedule.Next(first.Add(-time.Second)) // first, in its zone
	for !b.next.IsZero() && !b.next.After(now) {
		slot := b.next
		if b.next = schedule.Next(slot); b.next.After(now) && now.Sub(slot) <= freshFor {
			b.latest = slot
			break
		}
		if b.missed.Slots++; b.missed.Slots == 1 {
			b.missed.Slot = slot
		}
		b.missed.Through = slot
	}
	if b.next.IsZero() {
		b.next = never(now)
	}
	return b
}

// startDue claims what is due, and says when the next slot is. It needs s.mu.
func (s *Scheduler) startDue(now time.Time) (due time.Time, err error) {
	all, err := s.load(`WHERE paused = '' ORDER BY next`)
	due = never(now)
	for _, j := range all {
		if s.busy[j.ID] != nil || len(s.busy) >= maxRunning {
			continue // the end of a run wakes the scheduler
		}
		wrongClock := j.next.After(j.schedule.Next(now.Add(correction)))
		if wrongClock {
			j.next = j.schedule.Next(now)
		}
		if wrongClock || !j.next.After(now) {
			b := catchUp(j.schedule, j.next, now)
			j.next, err = b.next, errors.Join(err, s.claim(j, b))
		}
		due = earlier(due, j.next)
	}
	return due, err
}

// claim puts slots on record for certain, and only then starts the latest.
func (s *Scheduler) claim(j job, b backlog) error {
	of := func(slot api.JobRun) run {
		return run{JobRun: slot, Job: j.Settings.Name, ID: fmt.Sprintf("%s-%s-%d", j.ID, slot.State, slot.Slot.Unix())}
	}
	latest, claimed := of(firstAttempt(b.latest)), false
	err := s.DB.Durably(func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE jobs SET next = ? WHERE name = ?`, b.next.UnixMilli(), j.Settings.Name)
		if err == nil && b.missed.Slots > 0 {
			_, err = of(b.missed).insert(tx, true)
		}
		if err == nil && !b.latest.IsZero() {
			claimed, err = latest.insert(tx, true)
		}
		return err
	})
	if err == nil && claimed {
		s.occupy(j.ID, func(ctx context.Context) { s.warn(s.carryOut(ctx, j.definition, &latest, s.attempt)) })
	}
	return err
}

// tellOfMissed needs s.mu.
func (s *Scheduler) tellOfMissed() error {
	untold, err := s.openRuns(api.SlotMissed)
	if err != nil {
		return err
	}
	for _, r := range untold {
		j, err := s.find(r.Job)
		if err != nil {
			return err
		}
		title := fmt.Sprintf("The job %s missed its run of %s", r.Job, When(r.Slot))
		if r.Slots > 1 {
			title = fmt.Sprintf("The job %s missed %d runs, from %s to %s", r.Job, r.Slots, When(r.Slot), When(r.Through))
		}
		if err := s.close(j, r, channel.Notice{Title: title, Text: r.Reason}); err != nil {
			return err
		}
	}
	return nil
}
