package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"albert/api"
	"albert/internal/channel"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/store"
)

const (
	// maxReminders bounds the reminders that wait.
	maxReminders = 200
	// lateAfter is when a reminder starts to say that it is late.
	lateAfter = 2 * time.Minute
)

// Remind keeps a text to be told at a time, on the channel that it came from.
// Setting the same one again changes nothing.
func (s *Scheduler) Remind(text string, due time.Time, from gate.Channel) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting, err := s.Reminders()
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(waiting, func(r api.Reminder) bool { return r.Text == text && r.Due.Equal(due) && r.Channel == string(from) }):
		return nil
	case len(waiting) >= maxReminders:
		return fmt.Errorf("%d reminders are waiting, which is the limit; the owner can cancel some with `albert reminders cancel`", maxReminders)
	}
	defer s.wake()
	return s.DB.Durably(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO reminders (id, due, channel, text) VALUES (?, ?, ?, ?)`, home.NewID(), due.UnixMilli(), string(from), text)
		return err
	})
}

// Reminders gives those that have yet to fire, soonest first.
func (s *Scheduler) Reminders() ([]api.Reminder, error) {
	return store.List(s.DB, func(r *api.Reminder) []any { return []any{&r.ID, store.Millis{Into: &r.Due}, &r.Channel, &r.Text} },
		`SELECT id, due, channel, text FROM reminders ORDER BY due, rowid`)
}

// CancelReminder removes one that has yet to fire.
func (s *Scheduler) CancelReminder(id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting, err := s.Reminders()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(waiting, func(r api.Reminder) bool { return r.ID == id }) {
		return api.NotFound("no reminder %.40q is waiting; `albert reminders list` shows those that are", id)
	}
	return s.change("cancelled the reminder "+id, nil, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM reminders WHERE id = ?`, id)
		return err
	})
}

// fireReminders tells the owner of those that are due, however late, and says
// when the next one is. It needs s.mu.
func (s *Scheduler) fireReminders(now time.Time) (time.Time, error) {
	waiting, err := s.Reminders()
	for _, r := range waiting {
		if r.Due.After(now) {
			return r.Due, nil
		}
		if err := s.fire(r, now); err != nil {
			return now, err
		}
	}
	return never(now), err
}

func (s *Scheduler) fire(r api.Reminder, now time.Time) error {
	notice, to := channel.Notice{Title: "Reminder", Text: r.Text}, gate.Channel(r.Channel)
	if late := now.Sub(r.Due); late > lateAfter {
		notice.Title += ", " + interval(late.Round(roughly(late))) + " late"
	}
	if to == gate.Job {
		to = "" // the paired phone, if there is one
	}
	if err := s.Deliver("reminder:"+r.ID, to, notice); err != nil {
		return err
	}
	if !to.IsMessenger() {
		r.Fired = now
		s.fired = append(s.fired[max(len(s.fired)-maxReminders, 0):], r)
		close(s.rang)
		s.rang = make(chan struct{})
	}
	_, err := s.DB.Exec(`DELETE FROM reminders WHERE id = ?`, r.ID)
	return err
}

func roughly(d time.Duration) time.Duration {
	if d < 2*time.Hour {
		return time.Minute
	}
	return time.Hour
}

// AwaitReminders waits until some that were not set on a phone have fired after a time.
func (s *Scheduler) AwaitReminders(ctx context.Context, after time.Time) ([]api.Reminder, error) {
	for {
		s.mu.Lock()
		fresh := slices.DeleteFunc(slices.Clone(s.fired), func(r api.Reminder) bool { return !r.Fired.After(after) })
		rang := s.rang
		s.mu.Unlock()
		if len(fresh) > 0 {
			return fresh, nil
		}
		select {
		case <-rang:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-s.life.Done():
			return nil, api.ErrRestarting
		}
	}
}

// RemindersOn is Reminders with each time as clock shows it.
func (s *Scheduler) RemindersOn(clock func(time.Time) time.Time) ([]api.Reminder, error) {
	waiting, err := s.Reminders()
	for i, reminder := range waiting {
		waiting[i].Due = clock(reminder.Due)
	}
	return waiting, err
}
