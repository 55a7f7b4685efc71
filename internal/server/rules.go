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
	"albert/internal/setup"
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
		return s.Reseal(func(files *seal.Files) error {
			files.Constitution = []byte(draft.Text)
			return nil
		})
	})
}

// restart leaves the running rules in force if the next start would fail. Only
// a new binary is reason to stop regardless.
func (s *Server) restart(api.None) error {
	next, err := s.Sealed.Reload()
	if err == nil {
		_, err = next.Layers()
	}
	var mismatch *seal.Mismatch
	if upgraded := errors.As(err, &mismatch) && mismatch.Binary && len(mismatch.Changed) == 0; err != nil && !upgraded {
		return api.Conflict("%v", err)
	}
	s.Restart()
	return nil
}

// Reseal saves an edit of the sealed files, signs them and restarts.
func (s *Server) Reseal(edit func(*seal.Files) error) error {
	files := s.Sealed.Files
	if err := edit(&files); err != nil {
		return api.Invalid("%v", err)
	}
	if err := setup.Check(s.Sealed.Dir, files); err != nil {
		return api.Invalid("%v", err)
	}
	if err := s.Sealed.Replace(files); err != nil {
		return err
	}
	s.Restart()
	return nil
}

// Configure is Reseal for an edit of the config.
func (s *Server) Configure(edit func(*config.Config)) error {
	return s.Reseal(func(files *seal.Files) (err error) {
		if files.Config, err = config.Update(files.Config, edit); err == nil {
			_, _, err = setup.Parse(*files)
		}
		if fault, ok := errors.AsType[*config.Error](err); ok {
			return errors.New(fault.Message) // the owner has no file before them, so its line says nothing
		}
		return err
	})
}

func settingsOf(c config.Config) api.Settings {
	return api.Settings{
		Model: c.Model, ReporterModel: c.ReporterModel,
		Workspaces: append([]string{}, c.Workspaces...), References: append([]string{}, c.References...),
		HiddenPatterns: append([]string{}, c.HiddenPatterns...),
		DailyTokens:    c.DailyTokens, StepsPerTurn: c.StepsPerTurn, UndoMB: c.UndoMB, TimeZone: c.TimeZone,
		ContextTokens: c.ContextTokens, Provider: c.Provider, BaseURL: c.BaseURL, JudgeModel: c.JudgeModel,
	}
}

func (s *Server) setSettings(next api.Settings) error {
	for _, folder := range slices.Concat(next.Workspaces, next.References) {
		if _, err := realFolder(folder); err != nil {
			return err
		}
	}
	current := s.Sealed.Config
	return s.Configure(func(c *config.Config) {
		// The pinned judge must not follow the agent to another model.
		c.JudgeModel, c.Model = current.JudgeModel, next.Model
		if next.ReporterModel != current.ReporterModel {
			c.ReporterModel = next.ReporterModel
		}
		if next.ContextTokens != 0 && next.ContextTokens != current.ContextTokens {
			c.ContextTokens = next.ContextTokens
		}
		c.Workspaces, c.References, c.HiddenPatterns = next.Workspaces, next.References, next.HiddenPatterns
		c.DailyTokens, c.StepsPerTurn, c.UndoMB, c.TimeZone = next.DailyTokens, next.StepsPerTurn, next.UndoMB, next.TimeZone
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
	}
	if err != nil || !result.Passed || name == current.JudgeModel && result.Model == current.JudgePin {
		return result, err
	}
	return result, s.Configure(func(c *config.Config) { c.JudgeModel, c.JudgePin = name, result.Model })
}
