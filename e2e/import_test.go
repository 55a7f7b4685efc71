package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/importer/clawtest"
)

// imported is all that an import can change.
func imported(a *Albert) (state string) {
	for _, job := range List[api.Job](a, "jobs", "list") {
		state += job.Name + job.Schedule + "\n"
	}
	for _, memory := range List[api.Memory](a, "memory", "list") {
		state += memory.ID + memory.Text + "\n"
	}
	return state + a.Run("skills", "list", "--json") + a.Read(filepath.Join(a.Home, "persona.md"))
}

// importTwice checks what holds for any home, and gives the first run's output.
func importTwice(t *testing.T, a *Albert, dir string) string {
	t.Helper()
	persona := filepath.Join(a.Home, "persona.md")
	a.Write(persona, "Never use emoji.\n")
	before, secrets := imported(a), a.Run("secret", "list")
	WantIn(t, a.Run("import", "openclaw", dir, "--dry-run"), "Left out:", "Nothing was imported.")
	WantIn(t, a.Refuse("import", "openclaw", dir), "--yes")
	Want(t, "Albert before consent", imported(a), before)

	output := a.Run("import", "openclaw", dir, "--yes")
	once := imported(a)
	WantIn(t, a.Run("import", "openclaw", dir, "--yes"), "Memory: 0 new")
	Want(t, "Albert after a second import", imported(a), once)
	Want(t, "the secrets", a.Run("secret", "list"), secrets)
	WantIn(t, a.Read(persona), "Never use emoji.\n", "Imported from OpenClaw")
	memories := List[api.Memory](a, "memory", "list")
	Want(t, "whether there are memories", len(memories) > 0, true)
	for _, memory := range memories {
		Want(t, "the trust of "+memory.Text, memory.Trust, api.LowTrust)
	}
	for _, job := range List[api.Job](a, "jobs", "list") {
		if s := job.Settings; s != nil && (!s.Imported || s.Search || len(s.Sites)+len(s.Accounts)+len(s.Recipients)+len(s.Credentials) > 0) {
			t.Errorf("the job arrived as %+v", *s)
		}
	}
	return output
}

func TestImportFromOpenClaw(t *testing.T) {
	a := start(t)
	output := importTwice(t, a, clawtest.New(t))
	WantIn(t, output, "Installed the skill tide-table", "Installed the skill knots", "the skill broken", "every 7m0s")
	WantIn(t, imported(a), "Biscuit", "Pebble", "Europe/Berlin")
	WantNotIn(t, output+imported(a), clawtest.Key)
}

func TestImportFromARealOpenClaw(t *testing.T) {
	dir := os.Getenv("ALBERT_TEST_OPENCLAW")
	if dir == "" {
		t.Skip("ALBERT_TEST_OPENCLAW does not name a folder that OpenClaw wrote")
	}
	t.Log(importTwice(t, start(t), dir))
}
