package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"albert/api"
	. "albert/internal/home/hometest"
	"albert/internal/importer/clawtest"
	"albert/internal/jobs/cron"
)

func read(t *testing.T, dir string) Found {
	t.Helper()
	found, err := OpenClaw(t.Context(), dir, "")
	Must(t, err)
	return found
}

func want(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func wantLeftOut(t *testing.T, found Found, phrases ...string) {
	t.Helper()
	WantError(t, fmt.Errorf("%v", found.LeftOut), phrases...)
}

func TestAWholeHome(t *testing.T) {
	dir := clawtest.New(t)
	found := read(t, dir)
	want(t, found.Memory, []Notes{
		{"MEMORY.md", []string{"People: Mara is the dentist.", "People: The cat is Biscuit - afraid of thunder", "People: Trains beat planes."}},
		{"USER.md", []string{"Prefer coffee."}},
		{"memory/2027-01-04.md", []string{"2027-01-04: Booked the boiler service."}},
	})
	want(t, found.Persona, "\n- Name: Pebble\n\nBe dry.\n")
	want(t, found.Skills, []string{dir + "/workspace/skills/broken", dir + "/workspace/skills/tide-table", dir + "/skills/sailing/knots"})
	want(t, found.Jobs, []api.NewJob{
		{Name: "morning-brief", Cron: "30 7 * * 1-5", Zone: "Europe/Berlin", Prompt: "Summarise my day.", Imported: true},
		{Name: "morning-brief-2", Cron: "0 9 * * *", Prompt: "Stretch.", Paused: true, Imported: true},
	})
	wantLeftOut(t, found, `"Odd" cron cannot express every 7m`, `"Once" it runs once`, `"Last day"`, `"Script" it runs a "command"`,
		`"Own" it is OpenClaw's own`, "MEMORY.md "+hasKey, "AGENTS.md", "channels")
	sideFiles, _ := filepath.Glob(dir + "/state/*-*")
	want(t, len(sideFiles), 0)
}

func TestAnOlderHomeWithItsWorkspaceElsewhere(t *testing.T) {
	dir, workspace := t.TempDir(), t.TempDir()
	_, err := OpenClaw(t.Context(), dir, "")
	WantError(t, err, "has no openclaw.json")
	clawtest.Write(t, dir, configFile, fmt.Sprintf("// workspace: '/old'\n{workspace: %q, list: [{workspace: '/second'}]}", workspace))
	clawtest.Write(t, dir, ".env", "BOT_TOKEN=decoy-token-of-a-bot\n")
	clawtest.Write(t, dir, jobsFile, `{"jobs":[7,{"name":"утро","schedule":{"kind":"every","everyMs":86400000},"payload":{"kind":"agentTurn","message":"Hi"}}]}`)
	clawtest.Write(t, workspace, "USER.md", "Lives in Leeds.")
	clawtest.Write(t, workspace, "SOUL.md", "Use decoy-token-of-a-bot.")
	found := read(t, dir)
	want(t, found.Memory, []Notes{{"USER.md", []string{"Lives in Leeds."}}})
	want(t, found.Jobs, []api.NewJob{{Name: "imported", Cron: "0 0 * * *", Zone: "UTC", Prompt: "Hi", Imported: true}})
	wantLeftOut(t, found, "/second it is another agent's", "SOUL.md "+hasKey)
}

func TestNoLinkOrPipeIsRead(t *testing.T) {
	dir, outside := clawtest.New(t), clawtest.Write(t, t.TempDir(), "SKILL.md", "DECOY")
	for name, target := range map[string]string{"MEMORY.md": outside, "SOUL.md": outside, "memory/x.md": outside, "skills/x": filepath.Dir(outside)} {
		_ = os.Remove(filepath.Join(dir, "workspace", name))
		Must(t, os.Symlink(target, filepath.Join(dir, "workspace", name)))
	}
	Must(t, syscall.Mkfifo(dir+"/workspace/memory/pipe.md", 0o600))
	clawtest.Write(t, dir, stateDatabase, "not a database, though long enough to have a header")
	found := read(t, dir)
	want(t, strings.Contains(fmt.Sprint(found), "DECOY"), false)
	want(t, len(found.Skills), 3)
	wantLeftOut(t, found, "{MEMORY.md ", "{SOUL.md ", "x.md it is a link", "pipe.md it is not a plain file", "the jobs in "+stateDatabase)
}

func TestALongEntryIsSplitAndLosesNothing(t *testing.T) {
	for _, text := range []string{strings.Repeat("wörd ", 3000), strings.Repeat("語", 9000)} {
		var r reading
		r.addNotes("long.md", "Topic", text)
		var joined string
		for _, piece := range r.Memory[0].Texts {
			want(t, utf8.RuneCountInString(piece) <= api.MaxMemoryChars, true)
			joined += strings.TrimPrefix(piece, "Topic: ")
		}
		want(t, strings.ReplaceAll(joined, " ", ""), strings.ReplaceAll(text, " ", ""))
	}
}

func TestAnIntervalKeepsItsMinutesOrIsRefused(t *testing.T) {
	anchor, converted := time.Date(2027, 3, 24, 13, 47, 0, 0, time.UTC), 0
	for every := time.Duration(0); every <= 8*24*time.Hour; every += 30 * time.Second {
		expression, err := interval(every, anchor)
		if err != nil {
			continue
		}
		converted++
		schedule, err := cron.Parse(expression, time.UTC)
		Must(t, err)
		for at, i := anchor, 0; i < 100; at, i = at.Add(every), i+1 {
			if next := schedule.Next(at); !next.Equal(at.Add(every)) {
				t.Fatalf("every %v became %q, which goes from %v to %v", every, expression, at, next)
			}
		}
	}
	want(t, converted, 11+8+1) // The divisors of an hour and of a day, and a week.
}

func TestAPersonaIsAddedOnce(t *testing.T) {
	joined, err := JoinPersona("Mine.\n", "\nTheirs.\n")
	Must(t, err)
	want(t, joined, "Mine.\n\n"+personaHeading+"\n\nTheirs.\n")
	_, err = JoinPersona(joined, "\nEdited.\n")
	WantError(t, err, "already")
	_, err = JoinPersona("Mine.", strings.Repeat("x", maxPersonaBytes))
	WantError(t, err, "64 KiB")
}
