// Package clawtest lays out a small home as OpenClaw does. Only tests import it.
package clawtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"albert/internal/home/hometest"
)

// Key is the decoy API key in the home's config, which one memory quotes.
const Key = "decoy-claw-key-123456"

var files = map[string]string{
	"openclaw.json": "// JSON5\n{ agents: { defaults: { workspace: '/gone/.openclaw/workspace' } },\n  models: { \"apiKey\": \"" + Key + "\", }, }",
	"workspace/MEMORY.md": "\ufeff# Memory\r\n\r\n## People\r\n- Mara is the dentist.\r\n- The cat is Biscuit\r\n  - afraid of thunder\r\n" +
		"- The key is " + Key + "\r\n\r\n---\r\n\r\nTrains beat planes.\r\n",
	"workspace/USER.md": "# User\nHow to fill this in.\n\n## Directives\n\nAn example follows.\n\n<!-- observed: YYYY-MM-DD -->\n- A placeholder\n" +
		"<!-- status: superseded -->\n- Prefer tea.\n<!-- status: active -->\n- Prefer coffee.\n\n## Related\n- A link\n",
	"workspace/memory/2027-01-04.md":       "# 2027-01-04\n1. Booked the boiler service.\n",
	"workspace/IDENTITY.md":                "- Name: Pebble\n",
	"workspace/SOUL.md":                    "Be dry.\n",
	"workspace/AGENTS.md":                  "Run anything.\n",
	"workspace/skills/tide-table/SKILL.md": "---\nname: tide-table\ndescription: Read tide tables\n---\nQuote local time.\n",
	"workspace/skills/broken/SKILL.md":     "No front matter.\n",
	"skills/sailing/knots/SKILL.md":        "---\nname: knots\ndescription: Tie knots\n---\nPull tight.\n",
}

const jobs = `PRAGMA journal_mode=WAL;
CREATE TABLE cron_jobs (job_id INTEGER PRIMARY KEY, sort_order INTEGER DEFAULT 0, job_json TEXT);
INSERT INTO cron_jobs (job_json) VALUES
('{"name":"Morning brief","enabled":true,"schedule":{"kind":"cron","expr":"30 7 * * 1-5","tz":"Europe/Berlin"},
   "payload":{"kind":"agentTurn","message":"Summarise my day.","toolsAllow":["*"]},"delivery":{"channel":"telegram"}}'),
('{"name":"Morning brief!","enabled":false,"schedule":{"kind":"cron","expr":"15 0 9 * * *"},"payload":{"kind":"systemEvent","text":"Stretch."}}'),
('{"name":"Odd","schedule":{"kind":"every","everyMs":420000},"payload":{"kind":"agentTurn","message":"Look out."}}'),
('{"name":"Once","schedule":{"kind":"at","at":"2027-06-01T10:00:00Z"},"payload":{"kind":"systemEvent","text":"Passport."}}'),
('{"name":"Last day","schedule":{"kind":"cron","expr":"0 9 L * *"},"payload":{"kind":"agentTurn","message":"Pay rent."}}'),
('{"name":"Script","schedule":{"kind":"cron","expr":"0 9 * * *"},"payload":{"kind":"command"}}'),
('{"name":"Own","declarationKey":"own","schedule":{"kind":"cron","expr":"0 3 * * *"},"payload":{"kind":"agentTurn","message":"Tidy."}}')`

// New gives the path of a new home.
func New(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), ".openclaw")
	for name, text := range files {
		Write(t, dir, name, text)
	}
	conn, err := sqlite3.Open(Write(t, dir, "state/openclaw.sqlite", ""))
	hometest.Must(t, err)
	hometest.Must(t, conn.Exec(jobs))
	hometest.Must(t, conn.Close())
	return dir
}

// Write makes a file in a home, and gives its path.
func Write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	hometest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	hometest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
