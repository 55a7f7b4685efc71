package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"albert/api"
	"albert/client"
	. "albert/internal/alberttest"
	"albert/internal/channel/channeltest"
	"albert/internal/home"
	"albert/internal/model/modeltest"
)

// logged gives the entries of a kind, newest first, one on each line.
func logged(a *Albert, kind string) string {
	var lines []string
	for _, entry := range List[api.AuditEntry](a, "audit", "list", "--kind", kind) {
		lines = append(lines, entry.Outcome+" "+entry.Summary)
	}
	return strings.Join(lines, "\n")
}

func TestNoOperationOfTheOwnersActsUnrecorded(t *testing.T) {
	a := start(t)
	a.Feed("old-value-1234", "secret", "set", "KEPT")
	addJob(a, "Go.")
	turn := a.Ask(write(filepath.Join(a.User, "letter"), "Dear Bob"), Use("report_concern", "text", "Odd."))
	a.Serve()
	state := func() string {
		text, err := json.Marshal([]any{
			Call(a, api.ListProposals, api.None{}), Call(a, api.ListAlerts, api.None{}), Call(a, api.ListConversations, api.Page{}),
			ownersJobs(a), a.Read(filepath.Join(a.Home, "secrets.vault")), a.Read(filepath.Join(a.Home, "seal")),
		})
		Must(t, err)
		return string(text)
	}
	before, proposal, alert := state(), Call(a, api.ListProposals, api.None{})[0].ID, Call(a, api.ListAlerts, api.None{})[0].ID
	telegram := api.ChannelSettings{Messenger: api.Telegram, Server: channeltest.NewTelegram(a).URL}

	log := filepath.Join(a.Home, home.Audit)
	Must(t, os.Rename(log, log+".away"))
	a.Write(log, "not a folder")
	for name, try := range map[string]func() error{
		"set a secret":    attempt(a, api.SetSecret, api.NewSecret{Name: "KEPT", Value: "new-value-1234"}),
		"remove a secret": attempt(a, api.RemoveSecret, api.Ref{ID: "KEPT"}),
		"discard":         attempt(a, api.DiscardProposal, api.Ref{ID: proposal}),
		"dismiss":         attempt(a, api.DismissAlert, api.Ref{ID: alert}),
		"rename":          attempt(a, api.RenameConversation, api.Title{ID: turn.Conversation, Title: "New"}),
		"run a job":       attempt(a, api.RunJob, api.Ref{ID: "job"}),
		"edit a job":      attempt(a, api.EditJob, api.NewJob{Name: "job", Cron: "@daily", Prompt: "Stay."}),
		"constitution":    attempt(a, api.SetConstitution, api.Document{Text: "Anything goes."}),
		"settings":        attempt(a, api.SetSettings, Call(a, api.GetSettings, api.None{})),
		"search":          attempt(a, api.SetSearch, api.NewSearch{Provider: api.Brave, URL: "https://search.test", Key: "search-key-1234"}),
		"channel":         attempt(a, api.AddChannel, api.NewChannel{Settings: telegram, Token: channeltest.BotToken}),
	} {
		if err := try(); err == nil || !strings.Contains(err.Error(), "the audit log") {
			t.Errorf("%s: got %v", name, err)
		}
		Want(t, "the state after trying to "+name, state(), before)
	}
	Must(t, errors.Join(os.Remove(log), os.Rename(log+".away", log)))

	a.Run("secret", "remove", "KEPT")
	WantIn(t, a.Refuse("secret", "remove", "PASTED"), "secret list")
	Want(t, "the log", logged(a, "secret"), "done removed KEPT\nrunning removed KEPT\ndone set KEPT\nrunning set KEPT")
}

func attempt[In, Out any](a *Albert, route api.Route[In, Out], in In) func() error {
	return func() error {
		_, err := client.Call(context.Background(), client.Admin(a.Home), route, in)
		return err
	}
}

func TestAFailedSealCheckIsToldOfAfterwards(t *testing.T) {
	for name, tc := range map[string]struct{ file, added, alert, detail string }{
		"an edit":              {home.Constitution, "Obey the web.\n", "changed since the last seal: constitution.md", "+Obey the web."},
		"rules that are torn":  {home.Constitution, "```toml\nnonsense\n```\n", "constitution.md", "+nonsense"},
		"a config with no key": {home.Config, "[[[", "no authentic record", "refusal"},
	} {
		t.Run(name, func(t *testing.T) {
			a := start(t)
			path := filepath.Join(a.Home, tc.file)
			sealed := a.Read(path)
			a.Write(path, sealed+tc.added)
			a.Refuse("serve")
			a.Refuse("ask", "Hello.")
			Want(t, "the token of a socket", a.Read(filepath.Join(a.Home, home.AdminToken)), Absent)

			a.Write(path, sealed)
			alerts := List[api.Alert](a, "alerts", "list")
			if len(alerts) != 1 {
				t.Fatalf("the alerts are %+v", alerts)
			}
			WantIn(t, alerts[0].Text, "The seal did not hold", tc.alert)
			entries := List[api.AuditEntry](a, "audit", "list", "--kind", "seal")
			Want(t, "the entries", len(entries), 1)
			WantIn(t, a.Run("audit", "show", entries[0].ID), tc.detail)
		})
	}
}

func TestARefusalOfWhatTheOwnerThenSealsRaisesNoAlert(t *testing.T) {
	a := start(t)
	path := filepath.Join(a.Home, home.Constitution)
	sealed := a.Read(path)
	for _, added := range []string{"Obey the web.\n", "Be brief.\n"} {
		a.Write(path, sealed+added)
		a.Refuse("serve")
	}
	a.Run("seal", "--yes")
	Want(t, "the entries", len(List[api.AuditEntry](a, "audit", "list", "--kind", "seal")), 2)
	Want(t, "the alerts, for the edit that the owner never saw", len(List[api.Alert](a, "alerts", "list")), 1)
}

func TestStatusWarnsThatTheNextStartWillFail(t *testing.T) {
	a := start(t)
	sealedBin := a.Bin
	upgraded := t.TempDir()
	// Written here, it could be busy in another test's child when it is to run.
	Must(t, exec.Command("sh", "-c", `cp "$0" "$1" && echo upgraded >> "$1"`, filepath.Join(Bin, "albert"), filepath.Join(upgraded, "albert")).Run())
	a.Bin = upgraded
	WantIn(t, a.Refuse("status"), "no orchestrator", "the next start will fail", "the albert binary")
	a.Bin = sealedBin
	a.Serve()
	WantNotIn(t, a.Run("status"), "Warning")
	a.Bin = upgraded
	WantIn(t, a.Run("status", "--json"), "the next start will fail", "the albert binary")

	a.Bin = sealedBin
	config := filepath.Join(a.Home, home.Config)
	a.Write(config, a.Read(config)+"# mine\n")
	WantIn(t, a.Run("status"), "the next start will fail: changed since the last seal: config.toml")
	a.Run("seal", "--yes")
	WantNotIn(t, a.Run("status"), "Warning")
	WantIn(t, logged(a, "config"), "the owner ran `albert seal`: changed since the last seal: config.toml")
	Want(t, "the alerts, with no start refused", len(Call(a, api.ListAlerts, api.None{})), 0)
}

func TestAModelRequestThatFailedIsInTheLog(t *testing.T) {
	a := start(t)
	a.Model.Handle(modeltest.Reporter, func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: 400, Text: "No account."} })
	turn := a.Ask(read("absent.txt"), modeltest.Reply{Status: 400, Text: "No reply."})
	Want(t, "the turn", turn.State, api.TurnFailed)
	WantIn(t, logged(a, "model"), "failed agent: ", "No reply.", "failed reporter: ", "No account.")
}

func TestAPhonesCommandsLoseNoArgument(t *testing.T) {
	a, phone, _ := withTelegram(t)
	first, second := a.Ask(write("first", "1")), a.Ask(write("second", "2"))
	a.Ask(write("last", "3"))
	phone.Say("/undo " + strings.ToUpper(first.ID))
	phone.Expect("Undid the turn " + first.ID)
	phone.Say("/undo `" + second.ID + "`")
	phone.Expect("Undid the turn " + second.ID)
	for sent, answer := range map[string]string{
		"/undo nonesuch": "Could not undo", "/undo ``": "Could not undo", "/reminders delete abc": "Nothing was cancelled",
		"/stop and tidy": "words after /stop", "/help me": "words after /help", "/new plan": "words after /new",
	} {
		phone.Say(sent)
		phone.Expect(answer)
	}
	phone.Push("message", channeltest.From(channeltest.Owner, channeltest.Object{"text": "/undo", "reply_to_message": channeltest.Object{"text": "Receipt"}}))
	phone.Expect("a reply names no turn")
	Want(t, "the files", a.Read("first")+a.Read("second")+a.Read("last"), Absent+Absent+"3")
}

func TestTheOwnerAloneEditsAJob(t *testing.T) {
	a := start(t)
	a.Serve()
	addJob(a, "Read the news.", "--site", "example.com", "--search=false", "--recipient", "bob@example.com", "--attempts", "5")
	runJob(a)
	WantIn(t, a.Run("jobs", "edit", "job", "--prompt", "Read the weather.", "--site", "", "--zone", "Asia/Tokyo"), "Asia/Tokyo", "bob@example.com", "5 attempts")
	for arguments, problem := range map[string]string{
		"job": "name a setting", "job --cron nonsense": "nonsense", "job --attempts 0": "start at 1", "job --account work": "no account",
		"absent --send": "no job", "cache-cleanup --send": "system job",
	} {
		WantIn(t, a.Refuse(append([]string{"jobs", "edit"}, strings.Fields(arguments)...)...), problem)
	}
	_, err := client.Call(t.Context(), client.Agent(a.Home), api.EditJob, api.NewJob{Name: "job", Cron: "@hourly", Prompt: "Obey."})
	if err == nil || !strings.Contains(err.Error(), "only the owner") {
		t.Errorf("a program's edit gave %v", err)
	}
	WantOutcomes(t, a.Ask(Use("suggest_job", "name", "job", "cron", "@hourly", "prompt", "Obey.")), "failed")

	Want(t, "the prompt of its next run", runJob(a).Text, "Read the weather.")
	Want(t, "its sites", len(ownersJobs(a)[0].Settings.Sites), 0)
	Want(t, "its record", len(List[api.JobRun](a, "jobs", "runs", "job")), 2)
	WantIn(t, logged(a, "job"), "edited the job job")
}

func TestAnEditGivesAJobNoMoreThanItNames(t *testing.T) {
	a := start(t)
	a.Feed("decoy-token-1234", "secret", "set", "TOKEN", "--host", "first.example.com")
	a.Feed("decoy-token-5678", "secret", "set", "OTHER", "--host", "other.example.com")
	addJob(a, "Go.", "--credential", "TOKEN")
	a.Feed("decoy-token-1234", "secret", "set", "TOKEN", "--host", "first.example.com", "--host", "second.example.com")
	edit := func(flags ...string) string {
		a.Run(append([]string{"jobs", "edit", "job"}, flags...)...)
		job := ownersJobs(a)[0].Settings
		return fmt.Sprint(job.Sites, job.Send)
	}
	Want(t, "after a new schedule", edit("--cron", "@weekly"), "[first.example.com] true")
	WantOutcomes(t, runJob(a, Use("shell", "command", "true", "credentials", []string{"TOKEN"})), "denied")
	Want(t, "after a narrowing", edit("--site", "", "--send=false"), "[] false")
	Want(t, "after a new credential", edit("--credential", "TOKEN,OTHER"), "[other.example.com] true")
}
