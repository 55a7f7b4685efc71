package jobs

import (
	"slices"
	"testing"
	"time"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/home/hometest"
)

func TestAnEditKeepsTheRecordAndTakesEffectFromTheNextAttempt(t *testing.T) {
	inRig(t, func(r *rig) {
		r.outcome.State = api.TurnFailed
		settings := api.NewJob{Name: "job", Cron: "0 1 * * *", Zone: "UTC", Prompt: "Go.", Sites: []string{"example.com"}}
		_, err := r.Add(settings, Author{})
		hometest.Must(r.t, err)
		r.pass(time.Hour)
		r.outcome.State, settings.Sites, settings.Cron = api.TurnReplied, nil, "0 3 * * *"
		_, err = r.Edit(settings)
		hometest.Must(r.t, err)
		r.pass(day)
		r.wantRecord("job", "1 01:00 run x2", "1 03:00 run")
		if first, retry := r.origins[0].Permit, r.origins[1].Permit; len(first.Destinations) != 1 || len(retry.Destinations) != 0 {
			r.t.Errorf("the attempts could use %v and then %v", first, retry)
		}
	})
}

func TestAnEditCallsOffARetryThatIsOneTooMany(t *testing.T) {
	inRig(t, func(r *rig) {
		r.outcome.State = api.TurnFailed
		settings := api.NewJob{Name: "job", Cron: "0 1 * * *", Zone: "UTC", Prompt: "Go."}
		_, err := r.Add(settings, Author{})
		hometest.Must(r.t, err)
		r.pass(time.Hour)
		settings.Attempts = 1
		_, err = r.Edit(settings)
		hometest.Must(r.t, err)
		r.pass(12 * time.Hour)
		r.wantTurns(1)
	})
}

func TestAnEditNeitherResumesAJobNorMakesItsPromptTheOwners(t *testing.T) {
	for name, author := range map[string]Author{"suggested": {Agent: true, Labels: gate.Untrusted}, "imported": {}} {
		inRig(t, func(r *rig) {
			_, err := r.Add(api.NewJob{Name: "job", Cron: "@daily", Zone: "UTC", Prompt: "Go.", Paused: true, Imported: !author.Agent}, author)
			hometest.Must(r.t, err)
			edited, err := r.Edit(api.NewJob{Name: "job", Cron: "@hourly", Zone: "UTC", Prompt: "Go now."})
			hometest.Must(r.t, err)
			r.pass(day)
			r.wantTurns(0)
			_, err = r.RunNow(r.t.Context(), "job")
			hometest.Must(r.t, err)
			if origin := r.origins[0]; origin.Permit.Typed || !slices.Contains(origin.Labels.Names(), "untrusted") || edited.Paused == "" {
				r.t.Errorf("%s: %+v runs as %+v", name, edited, origin)
			}
		})
	}
}
