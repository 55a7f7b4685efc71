// Package schedule holds the tools that plan something for later. Neither can
// change or remove what is planned already.
package schedule

import (
	"context"
	"fmt"
	"strings"
	"time"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/jobs"
	"albert/internal/registry"
	"albert/internal/tool"
	"albert/internal/visible"
)

// Planner is what the tools need.
type Planner struct {
	Jobs *jobs.Scheduler
	// Zone gives the owner's time zone.
	Zone func() (*time.Location, error)
	// Complete fills in a job's defaults, and checks it against what is set up.
	Complete func(api.NewJob) (api.NewJob, error)
	// Accounts, Credentials and Search say what is set up, and so can be asked for.
	Accounts            []string
	Credentials, Search bool
	// Staying says that this orchestrator will keep the schedule itself.
	Staying bool
}

// SuggestJob gives suggest_job.
func (p Planner) SuggestJob() tool.Tool {
	const text, texts = `{"type":"string"}`, `{"type":"array","items":{"type":"string"}}`
	properties := `"name":` + text + `,"cron":` + text + `,"prompt":` + text + `,"zone":` + text + `,"sites":` + texts + `,"send":{"type":"boolean"}`
	if len(p.Accounts) > 0 {
		// With one account, no other tool tells the model its name.
		properties += `,"accounts":{"type":"array","items":` + text + `,"description":"Mail and calendars: ` + strings.Join(p.Accounts, ", ") + `"},"recipients":` + texts
	}
	if p.Credentials {
		properties += `,"credentials":` + texts
	}
	if p.Search {
		properties += `,"search":{"type":"boolean"}`
	}
	return tool.Tool{
		Name: "suggest_job", Description: "Propose a recurring prompt, limited to what you list. send: may post.",
		Schema:   tool.Object(properties, `"name","cron","prompt"`),
		Describe: tool.Typed(p.describeSuggestion),
	}
}

type suggestion struct {
	Name, Cron, Prompt, Zone                 string
	Sites, Accounts, Recipients, Credentials []string
	Send, Search                             bool
}

func (p Planner) describeSuggestion(scope tool.Scope, s suggestion) (tool.Action, error) {
	settings := api.NewJob{
		Name: s.Name, Cron: s.Cron, Prompt: s.Prompt, Zone: s.Zone,
		Sites: s.Sites, Accounts: s.Accounts, Recipients: s.Recipients, Credentials: s.Credentials,
		Send: s.Send, Search: s.Search,
	}
	if scope.Channel.IsMessenger() {
		settings.Channel = string(scope.Channel)
	}
	if err := jobs.Check(settings); err != nil {
		return tool.Action{}, err
	}
	var shown api.Job
	return tool.Action{
		Effects: gate.Effects{Declared: true, Schedules: true},
		Summary: s.Name + ", at " + visible.Line(s.Cron),
		Freeze: func(context.Context) (frozen tool.Frozen, err error) {
			completed, err := p.Complete(settings)
			if err != nil {
				return frozen, err
			}
			if shown, err = p.Jobs.Preview(completed); err != nil {
				return frozen, err
			}
			frozen.Details = append([]api.Detail{
				{Name: "Schedule", Text: shown.Schedule},
				{Name: "Next run", Text: jobs.When(shown.Next)},
				{Name: "Prompt", Text: shown.Settings.Prompt},
			}, jobs.Terms(*shown.Settings)...)
			frozen.Digest, err = registry.Hash(shown.Settings)
			return frozen, err
		},
		Run: func(context.Context) (tool.Result, error) { return p.add(shown, scope.Labels) },
	}, nil
}

// add stores the job that the card showed, and no other.
func (p Planner) add(shown api.Job, labels gate.Labels) (tool.Result, error) {
	added, err := p.Jobs.Add(*shown.Settings, jobs.Author{Agent: true, Labels: labels})
	if err != nil {
		return tool.Result{}, err
	}
	text := fmt.Sprintf("The owner approved the job %s. It runs %s, first on %s.", added.Name, added.Schedule, jobs.When(added.Next))
	return tool.Result{Text: text + p.caveat()}, nil
}

func (p Planner) caveat() string {
	if p.Staying {
		return ""
	}
	return " Tell the owner that this needs `albert serve` or a chat to be running then."
}
