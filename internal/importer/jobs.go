package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"albert/api"
	"albert/internal/jobs"
)

const (
	stateDatabase = "state/openclaw.sqlite"
	// jobsFile is where releases before 2026.6 kept the jobs.
	jobsFile     = "cron/jobs.json"
	maxSlugChars = 56
	queryTimeout = 10 * time.Second
)

// clawJob is the part of a job that is read. Its tools and its delivery are not.
type clawJob struct {
	Name    string
	Enabled *bool
	// DeclarationKey marks a job that OpenClaw made for itself.
	DeclarationKey string
	Trigger        any
	Schedule       clawSchedule
	Payload        struct{ Kind, Message, Text string }
}

type clawSchedule struct {
	Kind, Expr, TZ    string
	At                any
	EveryMs, AnchorMs int64
}

func (r *reading) readJobs(ctx context.Context) {
	stored, err := r.jobsInDatabase(ctx)
	if err != nil {
		r.LeaveOut("the jobs in "+stateDatabase, err.Error())
	}
	if text := r.text(r.state, jobsFile); text != "" && len(stored) == 0 {
		var file struct{ Jobs []json.RawMessage }
		if err := json.Unmarshal([]byte(text), &file); err != nil {
			r.LeaveOut("the jobs in "+jobsFile, err.Error())
		}
		stored = file.Jobs
	}
	for _, data := range stored {
		var theirs clawJob
		err := json.Unmarshal(data, &theirs)
		if err == nil {
			err = r.addJob(theirs)
		}
		if err != nil {
			r.LeaveOut(fmt.Sprintf("the job %.80q", theirs.Name), err.Error())
		}
	}
}

func (r *reading) jobsInDatabase(ctx context.Context) (stored []json.RawMessage, err error) {
	if info, err := r.state.Stat(stateDatabase); err != nil || !info.Mode().IsRegular() {
		return nil, nil //nolint:nilerr // An older release has none.
	}
	address := url.URL{Scheme: "file", Path: filepath.Join(r.state.Name(), stateDatabase), RawQuery: "mode=ro"}
	if _, err := r.state.Stat(stateDatabase + "-wal"); err != nil {
		address.RawQuery += "&immutable=1" // Or SQLite would make its side files there.
	}
	conn, err := sqlite3.OpenFlags(address.String(), sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	conn.SetInterrupt(ctx)
	rows, _, err := conn.Prepare(`SELECT job_json FROM cron_jobs ORDER BY sort_order, job_id`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Step() {
		stored = append(stored, rows.ColumnBlob(0, nil))
	}
	return stored, rows.Err()
}

func (r *reading) addJob(theirs clawJob) (err error) {
	job := api.NewJob{
		Name: r.freeName(theirs.Name), Prompt: strings.TrimSpace(cmp.Or(theirs.Payload.Message, theirs.Payload.Text)),
		Paused: theirs.Enabled != nil && !*theirs.Enabled, Imported: true,
	}
	switch {
	case theirs.DeclarationKey != "":
		return errors.New("it is OpenClaw's own housekeeping")
	case theirs.Payload.Kind != "agentTurn" && theirs.Payload.Kind != "systemEvent":
		return fmt.Errorf("it runs a %.40q, and Albert's jobs run only prompts", theirs.Payload.Kind)
	case theirs.Trigger != nil:
		return errors.New("a script decides when it runs, which cron cannot express")
	case r.settings.holdsKey(job.Prompt):
		return errors.New(hasKey)
	case len(r.Jobs) == jobs.MaxJobs:
		return fmt.Errorf("there can be %d jobs", jobs.MaxJobs)
	}
	if job.Cron, job.Zone, err = theirs.Schedule.cron(); err != nil {
		return err
	}
	if err := jobs.Check(job); err != nil {
		return err
	}
	r.Jobs = append(r.Jobs, job)
	return nil
}

// freeName is the same for a job on each run, so that a second import knows it.
func (r *reading) freeName(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
	slug := cmp.Or(strings.Join(words, "-"), "imported")
	slug = slug[:min(len(slug), maxSlugChars)]
	name := slug
	for n := 2; slices.ContainsFunc(r.Jobs, func(job api.NewJob) bool { return job.Name == name }); n++ {
		name = fmt.Sprint(slug, "-", n)
	}
	return name
}

func (s clawSchedule) cron() (expression, zone string, err error) {
	switch s.Kind {
	case "cron":
		fields := strings.Fields(s.Expr)
		if len(fields) == 6 {
			if _, err := strconv.Atoi(fields[0]); err != nil {
				return "", "", fmt.Errorf("cron cannot express %.60q, which runs more than once in a minute", s.Expr)
			}
			fields = fields[1:]
		}
		return strings.Join(fields, " "), s.TZ, nil
	case "every":
		// An interval takes no notice of daylight saving, and neither does UTC.
		expression, err = interval(time.Duration(s.EveryMs)*time.Millisecond, time.UnixMilli(s.AnchorMs).UTC())
		return expression, "UTC", err
	case "at":
		return "", "", fmt.Errorf("it runs once, at %.40v, which cron cannot express; ask Albert for a reminder", s.At)
	}
	return "", "", fmt.Errorf("cron cannot express a schedule of the kind %.40q", s.Kind)
}

// interval gives the expression that fires in the same minutes.
func interval(every time.Duration, anchor time.Time) (string, error) {
	const day = 24 * time.Hour
	divides := func(unit, whole time.Duration) bool { return every >= unit && every%unit == 0 && whole%every == 0 }
	switch {
	case every == 7*day:
		return fmt.Sprintf("%d %d * * %d", anchor.Minute(), anchor.Hour(), anchor.Weekday()), nil
	case every == day:
		return fmt.Sprintf("%d %d * * *", anchor.Minute(), anchor.Hour()), nil
	case divides(time.Hour, day):
		step := int(every / time.Hour)
		return fmt.Sprintf("%d %d-23/%d * * *", anchor.Minute(), anchor.Hour()%step, step), nil
	case divides(time.Minute, time.Hour):
		step := int(every / time.Minute)
		return fmt.Sprintf("%d-59/%d * * * *", anchor.Minute()%step, step), nil
	}
	return "", fmt.Errorf("cron cannot express every %v, which does not divide an hour or a day", every)
}
