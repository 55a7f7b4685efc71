package channel

import (
	"fmt"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/visible"
)

const (
	maxShownReminders = 30
	// shortID is how much of an id a phone shows, and takes.
	shortID = 6
)

// Reminders are those that have yet to fire.
type Reminders struct {
	// List gives them soonest first, on the owner's clock.
	List   func() ([]api.Reminder, error)
	Cancel func(id string) error
}

// reminders answers "/reminders" and "/reminders cancel ID".
func (l *Line) reminders(argument string) ([]Outgoing, error) {
	waiting, err := l.Reminders.List()
	id, cancels := strings.CutPrefix(argument, "cancel ")
	switch {
	case err != nil:
		return nil, err
	case l.autonomy() != gate.ReadOnly && !l.mayChange():
		return remark("The constitution lets this channel read nothing. Run `albert reminders list` instead."), nil
	case cancels:
		return l.cancelReminder(waiting, id)
	case argument != "" && argument != "list":
		return remark("Nothing was cancelled. /reminders lists them, and /reminders cancel ID cancels one."), nil
	case len(waiting) == 0:
		return remark("No reminder is waiting."), nil
	}
	var p page
	for _, r := range waiting[:min(len(waiting), maxShownReminders)] {
		p.say(r.ID[:shortID] + " · " + r.Due.Format("Mon 2006-01-02 15:04 MST"))
		p.prose(agentMargin, visible.Clip(visible.Squeeze(r.Text), 200))
	}
	if more := len(waiting) - maxShownReminders; more > 0 {
		p.say(fmt.Sprintf("And %d more: `albert reminders list` shows all.", more))
	}
	p.say("To cancel one, send: /reminders cancel " + waiting[0].ID[:shortID])
	return p.messages(), nil
}

func (l *Line) cancelReminder(waiting []api.Reminder, id string) ([]Outgoing, error) {
	named := slices.DeleteFunc(waiting, func(r api.Reminder) bool { return r.ID != id && r.ID[:shortID] != id })
	switch {
	case !l.mayChange():
		return remark("The constitution lets this channel change nothing. Run `albert reminders cancel` instead."), nil
	case len(named) != 1:
		return remark("That id names no one reminder that is waiting. /reminders lists them."), nil
	}
	err := l.Reminders.Cancel(named[0].ID)
	if isRefusal(err) {
		return remark("That reminder has just fired, or been cancelled."), nil
	}
	return remark("Cancelled the reminder " + id + "."), err
}
