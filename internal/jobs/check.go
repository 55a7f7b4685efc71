package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/jobs/cron"
	"albert/internal/mail/address"
	"albert/internal/visible"
	"albert/internal/weblink"
	"albert/internal/zone"
)

const (
	maxNameChars   = 64
	maxPromptChars = 20_000
	maxListed      = 100
	maxAttempts    = 10
	maxPauseAfter  = 1000
	// toAlerts is the channel that keeps results off the phone.
	toAlerts = "alerts"
)

// Check says why a job could be added to no Albert. It does not know which
// accounts, credentials and names this one has.
func Check(job api.NewJob) error {
	job.Zone = cmp.Or(job.Zone, "UTC")
	_, _, err := normalise(job, time.Now())
	return err
}

// normalise gives a job in the one spelling that its card, its record and the gate share.
func normalise(job api.NewJob, now time.Time) (api.NewJob, cron.Schedule, error) {
	job.Cron, job.Zone = visible.Squeeze(job.Cron), strings.TrimSpace(job.Zone)
	job.Prompt, job.Channel = strings.TrimSpace(job.Prompt), strings.ToLower(job.Channel)
	schedule, err := scheduleOf(job)
	if err := cmp.Or(checkName(job.Name), err); err != nil {
		return job, schedule, err
	}
	switch {
	case schedule.Next(now).IsZero():
		err = fmt.Errorf("the schedule %.60q can never fire in %s; check its day and month", job.Cron, job.Zone)
	case job.Prompt == "":
		err = errors.New("the prompt is empty; say what each run should do")
	case utf8.RuneCountInString(job.Prompt) > maxPromptChars:
		err = fmt.Errorf("the prompt is over the limit of %d characters; keep the details in a file and name it", maxPromptChars)
	case job.Channel != "" && job.Channel != toAlerts && !gate.Channel(job.Channel).IsMessenger():
		err = fmt.Errorf("results cannot go to %.20q; choose telegram, whatsapp or alerts", job.Channel)
	case job.Attempts < 0 || job.Attempts > maxAttempts:
		err = fmt.Errorf("a slot can have 1 to %d attempts", maxAttempts)
	case job.PauseAfter < 0 || job.PauseAfter > maxPauseAfter:
		err = fmt.Errorf("a job can be paused after 1 to %d failed slots", maxPauseAfter)
	default:
		asGiven := func(name string) (string, error) { return name, nil }
		err = cmp.Or(tidy(&job.Sites, siteName), tidy(&job.Recipients, recipientName), tidy(&job.Accounts, asGiven), tidy(&job.Credentials, asGiven))
	}
	return job, schedule, err
}

func scheduleOf(job api.NewJob) (cron.Schedule, error) {
	location, err := zone.Load(job.Zone)
	if err != nil {
		return cron.Schedule{}, err
	}
	return cron.Parse(job.Cron, location)
}

func checkName(name string) error {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	if name == "" || len(name) > maxNameChars || strings.Trim(name, letters) != "" || name[0] == '-' {
		return fmt.Errorf("a job's name has 1 to %d ASCII letters, digits, dots, dashes or underscores, as in morning-briefing", maxNameChars)
	}
	return nil
}

// tidy replaces a list by its normal forms, sorted and with none repeated.
func tidy(list *[]string, normal func(string) (string, error)) error {
	if len(*list) > maxListed {
		return fmt.Errorf("a job can list %d each of sites, accounts, recipients and credentials", maxListed)
	}
	var names []string
	for _, text := range *list {
		name, err := normal(strings.TrimSpace(text))
		if err != nil {
			return err
		}
		names = append(names, name)
	}
	slices.Sort(names)
	*list = slices.Compact(names)
	return nil
}

func siteName(text string) (string, error) {
	link, err := weblink.Parse(text)
	if err != nil || strings.Contains(text, "*") {
		return "", fmt.Errorf("%.80q is not a site; write one host, like example.com or example.com:8443", text)
	}
	name := link.Site().Name
	if !strings.HasSuffix(link.String(), "://"+name+"/") {
		return "", fmt.Errorf("a job is given whole sites, not pages; write %s", name)
	}
	return name, nil
}

func recipientName(text string) (string, error) {
	// The gate would read a star as a pattern.
	if strings.Contains(text, "*") {
		return "", fmt.Errorf("%.80q is not one recipient; list each address", text)
	}
	return address.Normal(text)
}
