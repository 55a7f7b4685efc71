package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"albert/api"
	"albert/internal/config"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/judge"
	"albert/internal/seal"
)

func (s *Server) ruleRoutes(mux *http.ServeMux) {
	Act(mux, api.Restart, s.restart)
	Handle(mux, api.Explain, s.explain)
	Handle(mux, api.ValidateJudge, s.validateJudge)
	List(mux, api.GetSettings, func() (api.Settings, error) { return settingsOf(s.Sealed.Config), nil })
	Act(mux, api.SetSettings, s.setSettings)
	List(mux, api.GetConstitution, func() (api.Document, error) {
		text, err := home.Text(s.Sealed.Files.Constitution)
		return api.Document{Text: text}, err
	})
	Handle(mux, api.CheckConstitution, s.checkConstitution)
	Act(mux, api.SetConstitution, func(draft api.Document) error {
		return s.reseal("config", "saved the constitution", func(files *seal.Files) error {
			files.Constitution = []byte(draft.Text)
			return nil
		})
	})
}

func (s *Server) explain(_ context.Context, call api.Hypothesis) (api.Explanation, error) {
	channel := cmp.Or(gate.Channel(call.Channel), gate.Terminal)
	channels := slices.Sorted(maps.Keys(gate.DefaultChannels()))
	if !slices.Contains(channels, channel) {
		return api.Explanation{}, api.Invalid("there is no channel %q; choose one of %v", channel, channels)
	}
	var labels gate.Labels
	for _, name := range call.Labels {
		label, known := map[string]gate.Labels{"private": gate.Private, "untrusted": gate.Untrusted}[name]
		if !known {
			return api.Explanation{}, api.Invalid("there is no label %q; choose private or untrusted", name)
		}
		labels = labels.Raise(label)
	}
	return s.Dispatcher.Explain(call.Tool, string(call.Arguments), channel, labels)
}

func (s *Server) validateJudge(ctx context.Context, choice api.JudgeChoice) (api.Validation, error) {
	current := s.Sealed.Config
	name := cmp.Or(choice.Model, current.JudgeModel)
	candidate, err := s.Sealed.Model(name, 0)
	if err != nil {
		return api.Validation{}, err
	}
	result, err := judge.Validate(ctx, s.Meter.Count("judge", candidate), s.Sealed.Constitution)
	if err == nil {
		err = s.record("validation", "validated the judge "+result.Model, result)
	} else {
		err = errors.Join(err, s.record("validation", s.Dispatcher.Scrub("could not validate the judge "+name+": "+err.Error()), nil))
	}
	if err != nil || !result.Passed || name == current.JudgeModel && result.Model == current.JudgePin {
		return result, err
	}
	return result, s.configure("pinned the judge "+result.Model, func(c *config.Config) { c.JudgeModel, c.JudgePin = name, result.Model })
}
