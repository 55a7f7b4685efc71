package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"albert/internal/judge"
	"albert/internal/model"
	"albert/internal/model/provider"
	"albert/internal/secret"
	"albert/internal/setup"
	"albert/internal/terminal"
)

// initAttempts forgives one hiccup, and keeps the owner from waiting on a dead server.
const initAttempts = 2

// checkModels proves the provider, the key and the models with real requests,
// and pins a judge that is new.
func (w *wizard) checkModels(ctx context.Context) error {
	if w.before != nil && w.flags.leaveModelsAlone() {
		return nil
	}
	c := &w.answers
	err := w.untilItWorks(ctx, "model", &c.Model, func() string { return c.Model }, func(m model.Model) error {
		return setup.Ping(ctx, m)
	})
	if err != nil || !w.newJudge() {
		return err
	}
	err = w.untilItWorks(ctx, "judge-model", &c.JudgeModel, func() string { return c.Resolved().JudgeModel }, func(m model.Model) (err error) {
		c.JudgePin, err = judge.Identify(ctx, m)
		return err
	})
	// The pin belongs to this model, so the judge no longer follows the agent's.
	c.JudgeModel = c.Resolved().JudgeModel
	return err
}

// leaveModelsAlone reports whether the flags change something, and none of it needs the provider.
func (f initFlags) leaveModelsAlone() bool {
	models := f.keyOnStdin || f.provider+f.baseURL+f.model+f.judgeModel != ""
	others := len(f.workspaces)+len(f.references)+len(f.trust) > 0 || f.webPort != nil ||
		f.contextTokens != 0 || f.findToolchains || f.sandbox+f.readerModel+f.reporterModel != ""
	return others && !models
}

// newJudge reports whether the owner chose another judge. One that merely answers
// under a new name keeps its old pin until `albert judge validate` passes.
func (w *wizard) newJudge() bool {
	if w.before == nil {
		return true
	}
	old, now := w.before.Config, w.answers.Resolved()
	return now.JudgePin == "" || now.JudgeModel != old.JudgeModel || now.BaseURL != old.BaseURL
}

// untilItWorks tries a model, and after each failure asks for the one answer that was wrong.
func (w *wizard) untilItWorks(ctx context.Context, flag string, answer *string, name func() string, try func(model.Model) error) error {
	for {
		over := terminal.NewScreen(w.err).Timer(fmt.Sprintf("Checking the %s %s...", strings.ReplaceAll(flag, "-", " "), name()))
		m, err := setup.NewModel(w.answers.Resolved(), name(), initAttempts, func() (secret.Value, error) { return w.key, nil })
		if err == nil {
			err = try(m)
		}
		over()
		if err == nil || ctx.Err() != nil {
			return err
		}
		askModel := func() error { return w.askModel("Name of the "+strings.ReplaceAll(flag, "-", " "), name(), answer) }
		correction, askAgain := w.blame(err, flag, askModel)
		cause := initCause(err)
		if !w.asking {
			kept := "Your other answers are kept"
			if w.before != nil {
				kept = "Nothing was changed"
			}
			return fmt.Errorf("%s\n%s. Run `albert init` again, %s", cause, kept, correction)
		}
		w.warnf("%s\n", cause)
		if err := askAgain(); err != nil {
			return err
		}
		if err := w.keepAnswers(); err != nil {
			return err
		}
	}
}

// blame finds the answer behind a failed request: how to correct it by flag, and by question.
func (w *wizard) blame(err error, flag string, askModel func() error) (correction string, askAgain func() error) {
	switch {
	case errors.Is(err, provider.ErrKey):
		return "with the right key on --api-key-stdin", w.askKey
	case errors.Is(err, provider.ErrNoModel):
		return "once the server has that model, or with another --" + flag, askModel
	case errors.Is(err, model.ErrUnavailable):
		return "once the server is up, or with another --base-url", w.askAddress
	}
	return "with another --base-url or --" + flag, func() error {
		if err := w.askAddress(); err != nil {
			return err
		}
		return askModel()
	}
}

// initCause rewords a provider's error, whose advice is for a finished set-up.
func initCause(err error) string {
	if errors.Is(err, provider.ErrKey) {
		cause, _, _ := strings.Cut(err.Error(), "; ")
		return cause
	}
	return strings.NewReplacer("base_url in config.toml", "its address", "name in config.toml", "name").Replace(err.Error())
}
