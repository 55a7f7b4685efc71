package cli

import (
	"context"
	"slices"

	"albert/internal/config"
	"albert/internal/model/provider"
	"albert/internal/secret"
	"albert/internal/setup"
	"albert/internal/visible"
	"albert/internal/wording"
)

const initMostModelsShown = 20

func (w *wizard) survey() (provider.Survey, error) {
	return setup.NewSurvey(w.answers.Resolved(), func() (secret.Value, error) { return w.key, nil })
}

// offerModels shows the models that the server has, and gives the one to suggest.
func (w *wizard) offerModels(ctx context.Context) (suggested string, err error) {
	survey, err := w.survey()
	if err != nil {
		return "", err
	}
	names, usual := survey.Models(ctx), w.preset().Model
	if len(names) == 0 {
		return usual, nil
	}
	w.warnf("The server has %s:\n", wording.Plural(len(names), "model"))
	for _, name := range names[:min(len(names), initMostModelsShown)] {
		w.warnf("  %s\n", visible.Line(brief(name)))
	}
	if slices.Contains(names, usual) {
		return usual, nil
	}
	return visible.Line(names[0]), nil
}

// learnContext takes the size of the context from the server, unless the owner has set it for this model.
func (w *wizard) learnContext(ctx context.Context) error {
	c := &w.answers
	sameModel := w.before != nil && w.before.Config.Model == c.Model && w.before.Config.BaseURL == c.Resolved().BaseURL
	if c.ContextGiven || sameModel {
		return nil
	}
	survey, err := w.survey()
	if err != nil {
		return err
	}
	told, preset := survey.ContextTokens(ctx), w.preset()
	switch {
	case told < config.LeastContextTokens && preset.NeedsKey:
	case told < config.LeastContextTokens:
		w.warnf("The server does not tell the size of its context, so Albert plans for %s tokens.\n"+
			"If it is smaller, run `albert config set context_tokens N`.\n", wording.Count(c.Resolved().ContextTokens))
	case preset.BaseURL == "":
		c.ContextTokens = told
	default:
		// This is the model's limit, not a size that the owner chose: filling it costs memory or money.
		c.ContextTokens = min(told, preset.ContextTokens)
	}
	return nil
}
