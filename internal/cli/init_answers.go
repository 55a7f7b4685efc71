package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/config"
	"albert/internal/home"
	"albert/internal/sandbox/backends"
	"albert/internal/setup"
)

// initDraft holds the answers of a first set-up that has not succeeded yet.
const initDraft = "init-draft.json"

// initAnswers is all that set-up has been told, but for the key.
type initAnswers struct {
	config.Config
	Trust []string
	// KeyOwner is the provider that the stored key is for.
	KeyOwner string
	// ContextGiven says that the owner named the size of the context.
	ContextGiven bool
}

// load starts from the set-up in force, or else from an earlier try.
func (w *wizard) load(ctx context.Context) (err error) {
	if w.asking {
		w.before, _, err = w.sealAfterReview(ctx, false)
	} else {
		w.before, err = setup.Open(w.home, w.passphrase)
	}
	switch {
	case err == nil:
		w.secrets = w.before.Secrets
		w.answers.Config, err = config.Written(w.before.Files.Config)
		w.answers.KeyOwner = w.answers.Provider
	case errors.Is(err, setup.ErrNotSetUp):
		err = w.loadDraft()
	}
	return err
}

func (w *wizard) loadDraft() (err error) {
	if w.answers.Config, err = config.Written(config.Template()); err != nil {
		return err
	}
	w.answers.SecretStore = ""
	// A draft that cannot be read only costs the questions again.
	earlier := w.answers
	if data, err := os.ReadFile(filepath.Join(w.home, initDraft)); err == nil && json.Unmarshal(data, &earlier) == nil {
		w.answers = earlier
		w.warnf("Going on with your earlier answers. A flag replaces one: see `albert init --help`.\n")
	}
	return nil
}

// keepAnswers saves a first set-up's progress. A set-up in force stays as it is
// until its change has been checked.
func (w *wizard) keepAnswers() error {
	if w.before != nil {
		return nil
	}
	if w.secrets != nil {
		if err := w.shelveKey(); err != nil {
			return err
		}
		if err := w.storeKey(); err != nil {
			return err
		}
	}
	data, err := json.Marshal(w.answers)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(w.home, 0o700); err != nil {
		return fmt.Errorf("%w; set ALBERT_HOME to a folder that you can write to", err)
	}
	return home.WriteFile(filepath.Join(w.home, initDraft), data)
}

// takeFlags checks the flags and lays them over the answers.
func (w *wizard) takeFlags() (err error) {
	f, c := &w.flags, &w.answers
	if err := errors.Join(
		initChoice("--provider", &f.provider, config.Providers()),
		initChoice("--secret-store", &f.secretStore, config.SecretStores),
		initChoice("--sandbox", &f.sandbox, backends.Names()),
	); err != nil {
		return err
	}
	if _, err := initNewSites(nil, f.trust); err != nil {
		return err
	}
	if f.contextTokens != 0 && f.contextTokens < config.LeastContextTokens {
		return fmt.Errorf("--context-tokens must be at least %d", config.LeastContextTokens)
	}
	f.baseURL = config.CompleteURL(f.baseURL)
	if err := config.CheckURL(f.baseURL); f.baseURL != "" && err != nil {
		return fmt.Errorf("--base-url %w", err)
	}
	if f.webPort != nil {
		if c.Web.Port = *f.webPort; c.Web.Port < 0 || c.Web.Port > 65535 {
			return errors.New("--web-port must be between 0 and 65535")
		}
	}
	if w.before != nil && f.secretStore != "" && f.secretStore != c.SecretStore {
		return fmt.Errorf("the data in %s is encrypted with a key from the %s store, which cannot be changed; "+
			"leave out --secret-store, or set up another ALBERT_HOME", w.home, c.SecretStore)
	}
	if f.provider != "" {
		w.setProvider(f.provider)
	}
	c.BaseURL = cmp.Or(f.baseURL, c.BaseURL)
	c.Model = cmp.Or(strings.TrimSpace(f.model), c.Model)
	c.JudgeModel = cmp.Or(strings.TrimSpace(f.judgeModel), c.JudgeModel)
	c.ReaderModel = cmp.Or(strings.TrimSpace(f.readerModel), c.ReaderModel)
	c.ReporterModel = cmp.Or(strings.TrimSpace(f.reporterModel), c.ReporterModel)
	c.ContextTokens, c.ContextGiven = cmp.Or(f.contextTokens, c.ContextTokens), c.ContextGiven || f.contextTokens != 0
	c.Trust = append(c.Trust, f.trust...)
	if c.References, err = w.givenFolders(f.references, c.References, w.existingFolder); err != nil {
		return err
	}
	c.Workspaces, err = w.givenFolders(f.workspaces, c.Workspaces, w.usableFolder)
	return err
}

// setProvider drops the answers that belonged to another provider.
func (w *wizard) setProvider(name string) {
	if c := &w.answers; c.Provider != name && c.Provider != "" {
		c.BaseURL, c.Model, c.JudgeModel, c.JudgePin, c.ReaderModel, c.ReporterModel = "", "", "", "", "", ""
		c.ContextTokens, c.ContextGiven = 0, false
	}
	w.answers.Provider = name
}

func initChoice(flag string, value *string, choices []string) error {
	*value = strings.ToLower(strings.TrimSpace(*value))
	if *value != "" && !slices.Contains(choices, *value) {
		return fmt.Errorf("%s must be one of: %s", flag, strings.Join(choices, ", "))
	}
	return nil
}
