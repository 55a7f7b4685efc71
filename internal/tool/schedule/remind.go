package schedule

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"albert/internal/gate"
	"albert/internal/jobs"
	"albert/internal/jobs/cron"
	"albert/internal/tool"
	"albert/internal/visible"
)

const (
	maxReminderChars = 2000
	maxYearsAhead    = 10
)

// Remind gives remind.
func (p Planner) Remind() tool.Tool {
	return tool.Tool{
		Name: "remind", Description: "Remind the owner after `minutes`, or `at` [YYYY-MM-DD ]HH:MM.",
		Schema:   tool.Object(`"text":{"type":"string"},"minutes":{"type":"number"},"at":{"type":"string"}`, `"text"`),
		Describe: tool.Typed(p.describeReminder),
	}
}

type reminder struct {
	Text, At string
	Minutes  float64
}

func (p Planner) describeReminder(scope tool.Scope, r reminder) (tool.Action, error) {
	text := strings.TrimSpace(r.Text)
	if text == "" || utf8.RuneCountInString(text) > maxReminderChars {
		return tool.Action{}, fmt.Errorf("a reminder's text has 1 to %d characters", maxReminderChars)
	}
	zone, err := p.Zone()
	if err != nil && r.At != "" {
		return tool.Action{}, err
	} else if err != nil {
		zone = time.Local // a delay is the same in any zone
	}
	due, err := r.due(time.Now().In(zone))
	if err != nil {
		return tool.Action{}, err
	}
	return tool.Action{
		Effects: gate.Effects{Declared: true, Memo: true},
		Summary: jobs.When(due) + ": " + visible.Line(text),
		Run: func(context.Context) (tool.Result, error) {
			return tool.Result{Text: "It is set for " + jobs.When(due) + "." + p.caveat()}, p.Jobs.Remind(text, due, scope.Channel)
		},
	}, nil
}

// due reads the reminder's time in the zone of now.
func (r reminder) due(now time.Time) (due time.Time, err error) {
	limit := now.AddDate(maxYearsAhead, 0, 0)
	switch {
	case (r.At == "") == (r.Minutes == 0):
		return due, errors.New("give either minutes, above zero, or at")
	case r.At == "":
		minutes := max(min(r.Minutes, limit.Sub(now).Minutes()+1), 0) // so that it cannot overflow
		due = now.Add(time.Duration(minutes * float64(time.Minute)))
	default:
		if due, err = readTime(strings.TrimSpace(r.At), now); err != nil {
			return due, err
		}
	}
	if !due.After(now) || due.After(limit) {
		return due, fmt.Errorf("the time must be within the next %d years; it is now %s", maxYearsAhead, jobs.When(now))
	}
	return due, nil
}

// readTime goes through cron, so that daylight saving treats a reminder as it does a job.
func readTime(text string, now time.Time) (time.Time, error) {
	if exact, err := time.Parse(time.RFC3339, text); err == nil {
		return exact.In(now.Location()), nil
	}
	for _, layout := range []string{"15:04", "2006-01-02 15:04", "2006-01-02 15:04:05"} {
		wall, err := time.Parse(layout, strings.Replace(text, "T", " ", 1))
		if err != nil {
			continue
		}
		expression, after := wall.Format("4 15 * * *"), now
		if layout != "15:04" {
			expression, after = wall.Format("4 15 2 1 *"), wall.AddDate(0, 0, -1)
		}
		schedule, err := cron.Parse(expression, now.Location())
		if err != nil {
			return time.Time{}, err
		}
		return schedule.Next(after), nil
	}
	return time.Time{}, fmt.Errorf("write at as HH:MM or YYYY-MM-DD HH:MM, on a 24-hour clock; it is now %s", jobs.When(now))
}
