// Package setuptest makes sealed set-ups for tests.
package setuptest

import (
	"os"
	"path/filepath"
	"testing"

	"albert/internal/config"
	"albert/internal/constitution"
	"albert/internal/forensics"
	"albert/internal/home"
	"albert/internal/secret"
	"albert/internal/setup"
)

// New seals a set-up in a temporary folder, with a key file, an empty workspace,
// the default constitution and the models that modeltest serves at modelURL.
// change, which may be nil, alters the config first.
func New(t testing.TB, modelURL string, change func(*config.Config)) *setup.Sealed {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, workspace := t.TempDir(), t.TempDir()
	secrets, err := secret.Create(secret.Options{Kind: "file", Home: dir})
	must(err)
	recipient, err := forensics.NewKey(dir, false)
	must(err)
	// Nobody can list the quarantine, so it could not be removed.
	t.Cleanup(func() { _ = os.Chmod(filepath.Join(dir, home.Quarantine), 0o700) })
	text, err := config.Update(config.Template(), func(c *config.Config) {
		c.Provider, c.BaseURL = "openai-compatible", modelURL
		c.Model, c.JudgeModel, c.JudgePin, c.ReaderModel, c.ReporterModel = "agent", "judge", "judge", "reader", "reporter"
		c.Workspaces = []string{workspace}
		c.SecretStore, c.QuarantineKey = "file", recipient
		c.Web.Port = 0
		if change != nil {
			change(c)
		}
	})
	must(err)
	sealed, err := setup.Create(dir, secrets, text, constitution.Default())
	must(err)
	return sealed
}
