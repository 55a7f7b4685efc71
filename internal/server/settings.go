package server

import (
	"slices"

	"albert/api"
	"albert/internal/config"
)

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
	return s.configure("saved the settings", func(c *config.Config) {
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
