package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"albert/api"
	"albert/client"
	. "albert/internal/alberttest"
	"albert/internal/channel/channeltest"
	"albert/internal/home"
	"albert/internal/model/modeltest"
	"albert/internal/secret"
	"albert/internal/store"
)

// addJob adds the job "job", which comes due only when a test says so.
func addJob(a *Albert, prompt string, flags ...string) string {
	return a.Run(append([]string{"jobs", "add", "--name", "job", "--cron", "0 0 29 2 *", prompt}, flags...)...)
}

// addOverdueJob adds an hourly job whose last slots passed while Albert was down.
// The latest was half an hour ago.
func addOverdueJob(a *Albert, slots int, prompt string, flags ...string) {
	latest := time.Now().UTC().Add(-30 * time.Minute).Truncate(time.Minute)
	addJob(a, prompt, append(flags, "--zone", "UTC", "--cron", fmt.Sprint(latest.Minute(), " * * * *"))...)
	inStore(a, func(db *store.DB) {
		_, err := db.Exec(`UPDATE jobs SET next = ?`, latest.Add(time.Duration(1-slots)*time.Hour).UnixMilli())
		Must(a.T, err)
	})
}

// inStore opens the database of an Albert that is not running.
func inStore(a *Albert, use func(*store.DB)) {
	secrets, err := secret.Open(secret.Options{Home: a.Home, Kind: "file"})
	Must(a.T, err)
	db, err := store.Open(filepath.Join(a.Home, home.Store), secrets.Key("store"))
	Must(a.T, err)
	use(db)
	Must(a.T, db.Close())
}

func runJob(a *Albert, script ...modeltest.Reply) api.Turn {
	a.Model.Script(script...)
	return a.Start("albert", "", "jobs", "run", "job", "--json").Turn()
}

func ownersJobs(a *Albert) (owners []api.Job) {
	for _, job := range List[api.Job](a, "jobs", "list") {
		if !job.System {
			owners = append(owners, job)
		}
	}
	return owners
}

func jobRecord(a *Albert) (states string) {
	for _, run := range List[api.JobRun](a, "jobs", "runs", "job") {
		states += fmt.Sprintf("%s:%d ", run.State, run.Slots)
	}
	return strings.TrimSpace(states)
}

func agentSteps(a *Albert) int { return len(a.Model.Requests(modeltest.Agent)) }

func alertTexts(a *Albert) string { return fmt.Sprint(List[api.Alert](a, "alerts", "list")) }

func TestJobsAreCheckedListedPausedAndRemoved(t *testing.T) {
	t.Parallel()
	a := New(t)
	a.Run("config", "set", "time_zone", "Asia/Kathmandu")
	WantIn(t, a.Refuse("config", "set", "time_zone", "Kathmandu"), "IANA")
	for flags, want := range map[string]string{
		"--cron=0 0 30 2 *": "never fire", "--cron=daily": "five fields", "--zone=Berlin": "Europe/Berlin", "--name=": "needs --name",
		"--zone=EST": "America/New_York", "--cron=0 9 * * monday": "such as mon,",
		"--account=work": "albert account add", "--credential=token": "token", "--search": "no search provider", "--name=cache-cleanup": "already",
	} {
		WantIn(t, a.Refuse("jobs", "add", "--name", "job", "--cron", "@daily", "Go.", flags), want)
	}
	WantIn(t, addJob(a, "Go.", "--cron", "30 7 * * mon-fri"), "at 07:30 on Monday to Friday (Asia/Kathmandu)", "neither is now")
	WantIn(t, a.Run("jobs", "list", "--json"), "T07:30:00+05:45")
	a.Run("config", "set", "time_zone", "UTC")
	WantIn(t, a.Run("jobs", "show", "job"), "Asia/Kathmandu", "Go.")
	WantIn(t, a.Refuse("jobs", "add", "--name", "job", "--cron", "@daily", "Another."), "already")
	a.Run("jobs", "pause", "job")
	WantIn(t, a.Run("jobs"), "paused", "every day (system)")
	a.Run("jobs", "resume", "job")
	Want(t, "paused", ownersJobs(a)[0].Paused, "")
	WantIn(t, a.Run("jobs", "run", "job"), "Done.", "Report.", "Receipt")
	WantIn(t, a.Run("jobs", "runs", "job"), "run", "Started by you")

	a.Serve()
	_, err := client.Call(t.Context(), client.Agent(a.Home), api.AddJob, api.NewJob{Name: "other", Cron: "@daily", Prompt: "Go."})
	WantIn(t, fmt.Sprint(err), "only the owner")
	a.Run("jobs", "remove", "job")
	WantIn(t, a.Refuse("jobs", "run", "job"), "no job")
	WantIn(t, a.Run("audit", "list"), "added the job job", "removed the job job")
}

func TestASuggestedJobTakesOneCardAndKeepsItsLabels(t *testing.T) {
	t.Parallel()
	a, listed, linked := New(t), newWebsite(t), newWebsite(t)
	a.AddRules("[[rule]]\nverdict = \"allow\"\ntool = \"suggest_job\"\neven_if_untrusted = true")
	a.Write("notes.txt", "Anyone wrote this.")
	prompt := strings.Repeat("Read the news. ", 500) + linked.URL
	suggest := Use("suggest_job", "name", "job", "cron", "0 0 29 2 *", "zone", "Europe/Berlin", "prompt", prompt, "sites", []string{listed.URL})
	WantOutcomes(t, a.Ask(suggest), "denied")
	Want(t, "jobs without a yes", len(ownersJobs(a)), 0)

	ask, card := a.AskAndWait(Use("read_file", "path", "notes.txt"), suggest)
	WantIn(t, fmt.Sprint(card.Details), "at 00:00 on day 29 of the month, in February (Europe/Berlin)", "-02-29 00:00 CET",
		prompt, listed.Host+" (it may only fetch", "{Accounts none} {Recipients none} {Credentials none} {Web search no} {Always your folders, memory and contacts")
	Want(t, "marked as adding a job", card.Schedules, true)
	Want(t, "grantable", card.Grantable || card.Always != "", false)
	Call(a, api.AnswerApproval, api.Answer{ID: card.ID, Approve: true, Grant: true})
	WantOutcomes(t, ask.Turn(), "done done")
	WantOutcomes(t, a.Begin([]string{"--wait"}, suggest).Turn(), "failed") // it cannot replace the job

	turn := runJob(a)
	WantIn(t, a.Run("conversations", "show", turn.Conversation, "--json"), `"job"`, "private", "untrusted")
	WantOutcomes(t, runJob(a, Use("web_fetch", "url", listed.URL), Use("web_fetch", "url", linked.URL)), "done denied")
	Want(t, "requests for a link that the agent wrote", linked.requests(), "")
	WantOutcomes(t, runJob(a, Use("suggest_job", "name", "more", "cron", "@daily", "prompt", "Go.")), "denied")
}

func TestARunUsesWhatIsListedAndAnyAskEndsIt(t *testing.T) {
	t.Parallel()
	a, listed, typed, trusted := New(t), newWebsite(t), newWebsite(t), newWebsite(t)
	a.AddRules(trusted.trusted(true))
	addJob(a, "Read "+typed.URL+"/menu.", "--site", listed.Host)
	for _, url := range []string{listed.URL + "/any?thing", typed.URL + "/menu"} {
		turn := runJob(a, Use("web_fetch", "url", url))
		WantOutcomes(t, turn, "done")
		WantIn(t, lastHeard(a), "Reading.")
	}
	for want, call := range map[string]modeltest.Reply{
		typed.Host:          Use("web_fetch", "url", typed.URL+"/menu?data"),
		trusted.Host:        Use("web_fetch", "url", trusted.URL),
		"the right to send": Use("shell", "command", "true", "hosts", []string{listed.Host}),
		"deletes files":     Shell("rm " + a.Write("kept.txt", "kept")),
	} {
		asked := agentSteps(a)
		turn := runJob(a, Together(call, Use("write_file", "path", "after.txt", "content", "x")))
		WantOutcomes(t, turn, "denied denied")
		Want(t, "the agent's steps", agentSteps(a), asked+1)
		WantIn(t, turn.Error, want, "no one to ask")
		WantIn(t, alertTexts(a), "The job job failed", want)
	}
	Want(t, "the files and the trusted site", a.Read("kept.txt")+a.Read("after.txt")+trusted.requests(), "kept"+Absent)

	// What a run may use does not pass to a chat in its conversation.
	WantOutcomes(t, a.Continue(runJob(a), Use("web_fetch", "url", listed.URL)), "denied")

	judgeSays(a, "ESCALATE", "high")
	turn := runJob(a, Use("write_file", "path", "a.txt", "content", "x"))
	WantIn(t, fmt.Sprint(turn.State, " ", turn.Calls[0].Rule, turn.Error), "stopped judge", "no one to ask")
	a.Model.Handle(modeltest.Judge, func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: http.StatusServiceUnavailable} })
	WantOutcomes(t, runJob(a, Use("write_file", "path", "b.txt", "content", "x")), "denied")
}

func TestARunSearchesOnlyIfItWasGivenSearch(t *testing.T) {
	t.Parallel()
	a, engine := New(t), newSearchEngine(t, "https://example.com/")
	a.Run("search", "set", "searxng", engine.URL)
	addJob(a, "Go.")
	WantOutcomes(t, runJob(a, Use("web_search", "query", "news")), "failed")
	Want(t, "queries", engine.requests(), "")
	a.Run("jobs", "remove", "job")
	addJob(a, "Go.", "--search")
	WantOutcomes(t, runJob(a, Use("web_search", "query", "news")), "done")
}

func TestARunsCommandsGetOnlyItsCredentials(t *testing.T) {
	t.Parallel()
	a, site := New(t), newWebsite(t)
	for _, name := range []string{"LISTED", "OTHER"} {
		a.Feed("decoy-token-"+name, "secret", "set", name, "--host", site.Host)
	}
	WantIn(t, addJob(a, "Go.", "--credential", "LISTED"), site.Host, "use commands and tools that reach them")
	use := func(name string) modeltest.Reply {
		return Use("shell", "command", `curl -sf -H "Authorization: Bearer $`+name+`" `+site.URL, "credentials", []string{name})
	}
	WantOutcomes(t, runJob(a, use("LISTED"), use("OTHER")), "done denied")
	WantIn(t, site.requests(), "decoy-token-LISTED")
	WantNotIn(t, site.requests()+a.Heard(modeltest.Agent), "decoy-token-OTHER")
}

func TestARunOpensOnlyItsAccountsAndWritesOnlyToItsRecipients(t *testing.T) {
	a, box, _ := withOffice(t)
	addJob(a, "Go.", "--recipient", "bob@team.test")
	for _, call := range []modeltest.Reply{Use("list_mail"), Use("read_mail", "id", mailIDs(a)[0]), mailTo("bob@team.test")} {
		WantIn(t, runJob(a, call).Error, `the account "home"`)
	}
	if turn := runJob(a, listMarch()); turn.Calls[0].Outcome == api.Done {
		t.Errorf("a calendar that is not listed was read: %+v", turn)
	}
	a.Run("jobs", "remove", "job")
	addJob(a, "Go.", "--recipient", "Bob@Team.test", "--account", box.Address)
	turn := runJob(a, Use("list_mail"), mailTo("bob@team.test"), mailTo("bob@team.test", "bcc", []string{"eve@evil.test"}))
	WantOutcomes(t, turn, "done done denied")
	Want(t, "mails sent", len(box.Outgoing()), 1)
}

func TestEverySlotIsOnRecordAndACrashRunsNoneTwice(t *testing.T) {
	t.Parallel()
	a := New(t)
	addOverdueJob(a, 4, "Go.")
	Want(t, "the record, after listing", jobRecord(a)+ownersJobs(a)[0].Paused, "")
	a.Model.Script(Shell("echo once >> log.txt"), modeltest.Reply{Hold: make(chan struct{})})
	before := agentSteps(a)
	server := a.Serve()
	a.Until("the run is under way", func() bool { return agentSteps(a) == before+2 })
	server.Stop(syscall.SIGKILL)

	a.Serve()
	a.Until("the run is settled", func() bool { return jobRecord(a) == "failed:1 missed:3" })
	WantIn(t, alertTexts(a), "missed 3 runs", "The job job failed", "went down", "echo once")
	Want(t, "alerts", len(List[api.Alert](a, "alerts", "list")), 2)
	Want(t, "the log", a.Read("log.txt"), "once\n")
	Want(t, "the agent's steps", agentSteps(a), before+2)
}

func TestARunKeepsItsPermitAcrossARestart(t *testing.T) {
	t.Parallel()
	a, site, hold := New(t), newWebsite(t), make(chan struct{})
	addOverdueJob(a, 1, "Go.", "--site", site.Host)
	first := Use("list_dir", "path", ".")
	first.Hold = hold
	a.Model.Script(first, Use("web_fetch", "url", site.URL), modeltest.Reply{Text: "All is well."})
	before := agentSteps(a)
	a.Serve()
	a.Until("the run is under way", func() bool { return agentSteps(a) == before+1 })
	Call(a, api.Restart, api.None{})
	close(hold)
	a.Until("the run is settled", func() bool { return jobRecord(a) == "run:1" })
	WantIn(t, alertTexts(a), "All is well.", "Report.", "Receipt")
	WantIn(t, site.requests(), site.Host)
}

func TestNothingThatAnIdleAlbertDoesCallsAModel(t *testing.T) {
	a, _, _ := withOffice(t)
	addJob(a, "Go.")
	WantOutcomes(t, a.Ask(Use("remind", "text", "Tea.", "minutes", 5, "hours", 2)), "failed")
	WantOutcomes(t, a.Ask(Use("remind", "text", "Tea.", "minutes", 0.001), Use("remind", "text", "Tax.", "minutes", 600)), "done done")
	WantIn(t, lastHeard(a), "albert serve")
	inStore(a, func(db *store.DB) {
		_, err := db.Exec(`UPDATE judge_verdicts SET expires = 1`)
		Must(t, err)
	})
	models := []string{modeltest.Agent, modeltest.Judge, modeltest.Reader, modeltest.Reporter}
	heard := a.Heard(models...)

	server := a.Serve()
	a.Until("the reminder fires", func() bool { return strings.Contains(alertTexts(a), "Tea.") })
	var ran string
	for _, job := range Call(a, api.ListJobs, api.None{}) {
		if job.System {
			run := Call(a, api.RunJob, api.Ref{ID: job.Name})
			// Other tests kill their servers, whose guests take a moment to follow.
			if run.State == api.SlotRun || strings.HasPrefix(run.Reason, "the sandbox processes") {
				ran += job.Name + " "
			}
		}
	}
	WantIn(t, ran, "sandbox-health", "cache-cleanup", "oauth-refresh", "audit-rotation")
	Want(t, "what the models heard", a.Heard(models...) == heard, true)
	a.Run("reminders", "cancel", List[api.Reminder](a, "reminders", "list")[0].ID)
	WantIn(t, a.Run("reminders"), "No reminder")
	server.Stop(syscall.SIGTERM)
	inStore(a, func(db *store.DB) {
		var cached int
		Must(t, db.QueryRow(`SELECT count(*) FROM judge_verdicts`).Scan(&cached))
		Want(t, "expired verdicts", cached, 0)
	})
}

func TestAMorningBriefingReachesThePhoneAndAYesThereSendsTheReply(t *testing.T) {
	a, box, user := withOffice(t)
	user.Put(personalCalendar, "dentist", "SUMMARY:Dentist\nDTSTART:20270302T090000Z")
	mail, phone := mailIDs(a)[0], channeltest.Emulate(a)
	server := a.Serve()
	phone.Pair()
	server.Stop(syscall.SIGTERM)

	addOverdueJob(a, 1, "Brief me on my mail and my day.", "--account", "home", "--channel", "telegram")
	// This agent's briefing is whatever its tools told it.
	a.Model.Handle(modeltest.Agent, func(r modeltest.Request) modeltest.Reply {
		if last := r.Messages[len(r.Messages)-1]; last.Role == "tool" {
			return modeltest.Reply{Text: r.Messages[len(r.Messages)-2].Content + "\n" + last.Content}
		}
		return Together(Use("list_mail"), listMarch())
	})
	a.Serve()
	_, briefing := phone.Expect("Receipt")
	WantIn(t, briefing, "The job job", correspondents[0], "Dentist", "Report.", "list_mail", "list_events")

	a.Model.Handle(modeltest.Agent, nil)
	a.Model.Script(Use("send_email", "to", correspondents[:1], "reply_to", mail, "body", "Yes, gladly."))
	phone.Say("Answer the first one with a yes.")
	buttons, card := phone.Card()
	WantIn(t, card, correspondents[0], "Yes, gladly.")
	WantIn(t, fmt.Sprint(lastRequest(a).Messages), "Dentist")
	Want(t, "mails before the yes", len(box.Outgoing()), 0)
	phone.Tap(buttons["Approve"])
	phone.Expect("Receipt")
	WantIn(t, box.Outgoing()[0].Raw, "In-Reply-To", "Yes, gladly.")

	a.Model.Script(Use("remind", "text", "Leave for the dentist.", "minutes", 0.01))
	phone.Say("Remind me to leave.")
	reminder, read := phone.Expect("▸ Reminder")
	WantIn(t, reminder.Text, "Leave for the dentist.")
	WantNotIn(t, read, "Approve")
}
