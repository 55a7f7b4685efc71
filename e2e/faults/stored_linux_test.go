package faults

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/channel/channeltest"
	"albert/internal/clock"
	"albert/internal/model/modeltest"
)

var (
	release = flag.String("release", "", "the folder of a release's binaries, for TestWriteAHome")
	archive = flag.String("archive", "", "the file in testdata/homes that TestWriteAHome makes")
)

const (
	// owner is where every kept home was written, and is opened: its records hold real paths.
	owner      = "/home/ada"
	decoyToken = "decoy-tracker-token-31f0"
)

// memo says what a release showed of the home that it wrote.
type memo struct {
	Written time.Time
	// Clock is the machine's, to which the grant and the waiting approval are bound.
	Clock clock.Setting
	// Shown holds the output of commands, by their arguments.
	Shown map[string]any
	// The ids of things that the test goes on with.
	Edit, Parked, Halted api.Turn
	Proposal             string
}

func asOwner(t *testing.T) *Albert {
	mountMemory(t, filepath.Dir(owner), 256)
	Must(t, os.Mkdir(owner, 0o700))
	a := At(t, owner)
	a.Env = []string{"TZ=UTC"} // what a release showed has times in its zone
	return a
}

func command(t *testing.T, program string, arguments ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), program, arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func show(a *Albert, arguments string) (shown any) {
	a.T.Helper()
	Must(a.T, json.Unmarshal([]byte(a.Run(strings.Fields(arguments+" --json")...)), &shown))
	return shown
}

func TestWriteAHome(t *testing.T) {
	if *release == "" {
		t.Skip("this adds a release's home to testdata/homes, when given -release and -archive")
	}
	withOwnMounts(t, func() {
		a := asOwner(t)
		a.Bin, a.Env = filepath.Join(filepath.Dir(owner), "bin"), append(a.Env, "PATH=/usr/bin:/bin")
		command(t, "cp", "-r", *release, a.Bin)
		m := fillHome(t, a.Init())
		a.Write(filepath.Join(owner, "memo.json"), string(channeltest.JSON(m)))
		command(t, "tar", "-czf", filepath.Join("testdata", "homes", *archive), "--sort=name", "--numeric-owner", "-C", owner, ".")
	})
}

// fillHome stores one thing of every kind.
func fillHome(t *testing.T, a *Albert) (m memo) {
	a.Write(filepath.Join(a.Home, "persona.md"), "You are called Pebble.\n")
	a.AddRules("[[rule]]\nname = 'not my diary'\nverdict = 'deny'\npath = '~/work/diary.txt'")
	a.Feed(decoyToken, "secret", "set", "TRACKER", "--host", "tracker.example.com")
	skill := a.Write(filepath.Join(owner, "tides", "SKILL.md"), "---\nname: tides\ndescription: Read tides\n---\nMind the moon.\n")
	a.Run("skills", "add", filepath.Dir(skill), "--yes")
	a.Run("memory", "add", "The cat is called Biscuit.")
	a.Run("contacts", "add", "Zoë Müller", "--mail", "zoe@example.com", "--pending", "Return the drill")
	a.Run("jobs", "add", "--name", "briefing", "--cron", "0 7 29 2 *", "--zone", "Europe/Berlin", "Brief me.")
	a.Run("jobs", "run", "briefing")
	phone := channeltest.NewTelegram(a).Add()
	serve := a.Serve()
	phone.Pair()
	phone.Ask("Hello from the phone.")

	a.Write("plan.md", "mine\n")
	a.Write("old.txt", "x")
	a.Run("undo", a.Ask(write("regret.txt", "x")).ID)
	m.Edit = a.Ask(write("plan.md", "the agent's\n"), Shell("mkdir notes && echo tea > notes/list"), write(filepath.Join(owner, "letter.txt"), "Dear Bob\n"),
		Use("remember", "text", "The door is blue."), Use("remind", "text", "Pay the tax.", "minutes", 600), modeltest.Reply{Text: "All five are done."})
	WantOutcomes(t, m.Edit, "done done proposed done done")
	m.Proposal = m.Edit.Calls[2].Proposal
	Call(a, api.GrantFolder, api.FolderGrant{Conversation: m.Edit.Conversation, Folder: filepath.Dir(skill)})

	a.Model.Handle(modeltest.Judge, func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "No verdict."} })
	m.Halted = a.Ask(write("halted.txt", "The evidence."))
	a.Model.Handle(modeltest.Judge, nil)
	a.Model.Script(Shell("rm old.txt"))
	m.Parked = Call(a, api.StartTurn, api.TurnRequest{Text: "Remove the old file.", Wait: true})
	a.NextCard("")
	serve.Stop(syscall.SIGTERM)

	m.Shown = map[string]any{}
	for _, arguments := range []string{
		"conversations list", "conversations show " + m.Edit.Conversation, "conversations show " + m.Halted.Conversation,
		"memory list", "contacts list", "jobs runs briefing", "reminders list", "changes list", "proposals list", "secret list",
		"skills list", "grants list", "approvals list", "alerts list", "usage", "audit list --limit 0",
	} {
		m.Shown[arguments] = show(a, arguments)
	}
	delete(m.Shown["conversations list"].([]any)[0].(map[string]any), "updated") // each stop parks that turn anew
	m.Written, m.Clock = time.Now(), clock.Current()
	return m
}

// holds reports whether a JSON value has all that an earlier one had. It may have more fields and items.
func holds(now, earlier any) bool {
	switch earlier := earlier.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range earlier {
			if !holds(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := now.([]any)
		for _, item := range items {
			if len(earlier) > 0 && holds(item, earlier[0]) {
				earlier = earlier[1:]
			}
		}
		return len(earlier) == 0
	}
	return now == earlier
}

func TestTheHomeOfEachReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	archives, _ := filepath.Glob("testdata/homes/*.tar.gz")
	Want(t, "whether there are homes", len(archives) > 0, true)
	skewedBin(t)
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			withOwnMounts(t, func() {
				a := asOwner(t)
				command(t, "tar", "-xzf", archive, "-C", owner)
				var m memo
				Must(t, json.Unmarshal([]byte(a.Read(filepath.Join(owner, "memo.json"))), &m))
				m.goBack(t, a)
				phone := upgrade(a)
				for arguments, earlier := range m.Shown {
					if now := show(a, arguments); !holds(now, earlier) || fmt.Sprint(earlier) == "[]" {
						t.Errorf("`albert %s` gives\n%v\nand gave\n%v", arguments, now, earlier)
					}
				}
				goOn(t, a, m, phone)
			})
		})
	}
}

// goBack puts an installation in the boot that wrote its home, before anything there expires.
func (m memo) goBack(t *testing.T, a *Albert) {
	ahead := time.Until(m.Written) + time.Minute
	skew(t, a)(ahead)
	if m.Clock.Boot != "" {
		setBoot(a, m.Clock.Boot)
		// A minute short, so that no rounding passes for a clock that was set back.
		addUptime(a, clock.Current().Booted.Add(ahead).Sub(m.Clock.Booted)-time.Minute)
	}
}

// upgrade points a kept home at this test's servers, and seals it for today's binary.
func upgrade(a *Albert) *channeltest.Telegram {
	WantIn(a.T, a.Refuse("serve"), "albert seal")
	phone := channeltest.NewTelegram(a)
	for file, server := range map[string]string{"config.toml": strings.TrimSuffix(a.Model.URL, "/v1"), "tools.json": phone.URL} {
		path := filepath.Join(a.Home, file)
		a.Write(path, regexp.MustCompile(`http://127\.0\.0\.1:\d+`).ReplaceAllString(a.Read(path), server))
	}
	a.Run("seal", "--yes")
	a.Serve()
	return phone
}

// goOn uses each stored thing.
func goOn(t *testing.T, a *Albert, m memo, phone *channeltest.Telegram) {
	WantOutcomes(t, finish(a, m.Parked), "done")
	Want(t, "the file that a kept card was about", a.Read("old.txt"), Absent)

	a.Write("token.txt", decoyToken)
	turn := a.Continue(m.Edit, Use("read_file", "path", "diary.txt"), Use("read_file", "path", filepath.Join(owner, "tides", "SKILL.md")),
		Use("recall", "query", "doors"), Use("read_file", "path", "token.txt"))
	WantOutcomes(t, turn, "denied done done done")
	WantIn(t, a.Heard(modeltest.Agent), "Pebble", "All five are done.", "Mind the moon.", "The door is blue.", "[secret]")
	WantNotIn(t, a.Heard(modeltest.Agent), decoyToken)
	WantIn(t, a.Model.Requests(modeltest.Agent)[0].Header.Get("Authorization"), Key)

	a.Run("proposals", "apply", m.Proposal)
	a.Run("undo", m.Edit.ID)
	Want(t, "the files", a.Read("../letter.txt")+a.Read("plan.md")+a.Read("notes"), "Dear Bob\nmine\n"+Absent)
	WantIn(t, a.Run("memory", "search", "cats"), "Biscuit")
	WantIn(t, a.Run("skills", "show", "tides"), "Mind the moon.")
	WantIn(t, a.Run("jobs", "show", "briefing"), "Europe/Berlin", "Brief me.")
	WantIn(t, a.Run("jobs", "run", "briefing"), "Receipt")
	phone.Expect("The job briefing")

	WantIn(t, a.Refuse("ask", "--conversation", m.Halted.Conversation, "Go on."), "halted")
	evidence := regexp.MustCompile(`albert-forensics show (\S+)` + "`").FindStringSubmatch(m.Halted.Error)[1]
	WantIn(t, a.Start("albert-forensics", "", "show", evidence).Succeed(), "The evidence.", "No verdict.")
	a.Run("audit", "verify")
}
