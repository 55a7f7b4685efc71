package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/channel/channeltest"
	"albert/internal/model/modeltest"
)

func withClock(t *testing.T) (a *Albert, set func(time.Duration)) {
	t.Parallel()
	a = At(t, t.TempDir())
	set = skew(t, a)
	return a.Init(), set
}

func bothWays(t *testing.T, test func(a *Albert, jump func())) {
	t.Parallel()
	for name, jump := range map[string]struct{ passed, ahead time.Duration }{
		"forward": {ahead: 2 * time.Hour}, "back": {ahead: -2 * time.Hour}, "back by as much as has passed": {passed: 2 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			a, set := withClock(t)
			test(a, func() {
				set(jump.ahead)
				addUptime(a, jump.passed)
			})
			a.Run("audit", "verify")
		})
	}
}

func TestAClockJumpExtendsNoConsent(t *testing.T) {
	bothWays(t, func(a *Albert, jump func()) {
		t := a.T
		phone := channeltest.NewTelegram(a).Add()
		a.Serve()
		code := phone.Code()
		site, link, _ := strings.Cut(Call(a, api.OpenWeb, api.None{}).URL, "/#code=")
		diary := a.Write(filepath.Join(a.User, "diary", "today"), "DECOY")
		talk := a.Ask()
		Call(a, api.GrantFolder, api.FolderGrant{Conversation: talk.Conversation, Folder: filepath.Dir(diary)})
		a.Write("old.txt", "x")
		ask, card := a.AskAndWait(Shell("rm old.txt"))

		jump()
		phone.Say("/pair " + code)
		phone.Confirmed()
		Want(t, "who is paired", Call(a, api.ListChannels, api.None{})[0].Owner, "")
		_, answer := channeltest.Request(a, "POST", site+api.RedeemLink.Path, channeltest.JSON(api.LinkCode{Code: link}), "Origin", site)
		WantIn(t, answer, "has expired")
		Want(t, "the cards", len(Call(a, api.ListApprovals, api.None{})), 0)
		Want(t, "the grants", len(Call(a, api.ListGrants, api.None{})), 0)
		WantIn(t, a.Refuse("approvals", "approve", card.ID), "albert approvals list")
		WantOutcomes(t, ask.Turn(), "denied")
		WantOutcomes(t, a.Continue(talk, Use("read_file", "path", diary)), "denied")

		ask, card = a.AskAndWait(Shell("rm old.txt"))
		a.Run("approvals", "approve", card.ID)
		WantOutcomes(t, ask.Turn(), "done")
	})
}

func TestAClockJumpWhileDownExtendsNoConsent(t *testing.T) {
	bothWays(t, func(a *Albert, jump func()) {
		t := a.T
		serve := a.Serve()
		a.Write("old.txt", "x")
		a.Model.Script(Shell("rm old.txt"))
		parked := Call(a, api.StartTurn, api.TurnRequest{Text: "Remove it.", Wait: true})
		a.NextCard("")
		Call(a, api.GrantFolder, api.FolderGrant{Conversation: parked.Conversation, Folder: t.TempDir()})
		a.Model.Handle(modeltest.Judge, func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: 503} })
		queued := a.Ask(write("late.txt", "x"))
		WantOutcomes(t, queued, "pending")
		serve.Stop(syscall.SIGTERM)

		jump()
		a.Model.Handle(modeltest.Judge, nil)
		a.Serve()
		Want(t, "the grants", len(Call(a, api.ListGrants, api.None{})), 0)
		WantOutcomes(t, finish(a, parked), "denied")
		a.Until("the queued call ends", func() bool { return finish(a, queued).Calls[0].Outcome != api.Pending })
		WantOutcomes(t, finish(a, queued), "denied")
		Want(t, "the files", a.Read("old.txt")+a.Read("late.txt"), "x"+Absent)
	})
}

func TestARebootEndsConsentsAndNothingElse(t *testing.T) {
	a, _ := withClock(t)
	phone := channeltest.NewTelegram(a).Add()
	serve := a.Serve()
	phone.Pair()
	a.Write("old.txt", "x")
	edit := a.Ask(write("plan.md", "x"), write(filepath.Join(a.User, "letter"), "Dear Bob"), Use("remind", "text", "Pay.", "minutes", 600))
	Call(a, api.GrantFolder, api.FolderGrant{Conversation: edit.Conversation, Folder: t.TempDir()})
	a.Model.Script(Shell("rm old.txt"))
	parked := Call(a, api.StartTurn, api.TurnRequest{Text: "Remove it.", Wait: true})
	a.NextCard("")
	a.Model.Handle(modeltest.Judge, func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: 503} })
	queued := a.Ask(write("late.txt", "x"))
	serve.Stop(syscall.SIGTERM)

	setBoot(a, "another")
	a.Model.Handle(modeltest.Judge, nil)
	a.Serve()
	Want(t, "the grants", len(Call(a, api.ListGrants, api.None{})), 0)
	WantOutcomes(t, finish(a, parked), "denied")
	WantIn(t, finish(a, parked).Error, "The machine restarted")
	a.Until("the queued call ends", func() bool { return finish(a, queued).Calls[0].Outcome != api.Pending })
	WantIn(t, finish(a, queued).Calls[0].Reason, "The machine restarted")
	Want(t, "the reminders", len(Call(a, api.ListReminders, api.None{})), 1)
	a.Run("proposals", "apply", edit.Calls[1].Proposal)
	a.Run("undo", edit.ID)
	Want(t, "the files", a.Read("old.txt")+a.Read("../letter")+a.Read("plan.md"), "xDear Bob"+Absent)
	phone.Ask("Still paired?")
}

func TestAGrantThatEndedDoesNotReturnWithTheClock(t *testing.T) {
	a, set := withClock(t)
	serve := a.Serve()
	Call(a, api.GrantFolder, api.FolderGrant{Conversation: a.Ask().Conversation, Folder: t.TempDir()})
	set(2 * time.Hour)
	Want(t, "the grants after their hour", len(Call(a, api.ListGrants, api.None{})), 0)
	serve.Stop(syscall.SIGTERM)
	set(0)
	Want(t, "the grants with the clock set back", len(List[api.Grant](a, "grants", "list")), 0)
}

func TestAClientSeesTheNextCardAfterTheClockWentBack(t *testing.T) {
	a, set := withClock(t)
	a.Serve()
	a.Write("a", "x")
	a.Write("b", "x")
	a.Model.Script(Shell("rm a"), Shell("rm b"))
	said, err := os.Create(filepath.Join(a.User, "ask.log"))
	Must(t, err)
	defer said.Close()
	ask := a.Command(t.Context(), "albert", "ask", "--wait", "Remove them.")
	ask.Stderr = said
	Must(t, ask.Start())
	first := a.NextCard("")
	set(-10 * time.Second)
	restart(a)
	a.Run("approvals", "approve", first.ID)
	second := a.NextCard(first.ID)
	a.Until("the client shows the second card", func() bool { return strings.Contains(a.Read(said.Name()), second.ID) })
	a.Run("approvals", "approve", second.ID)
	Must(t, ask.Wait())
}

func TestJobsAndRemindersComeOnceThroughClockJumps(t *testing.T) {
	a, set := withClock(t)
	a.Serve()
	// Each slot passed half an hour before the full hours to which the clock is set.
	minute := time.Now().UTC().Add(30 * time.Minute).Minute()
	Call(a, api.AddJob, api.NewJob{Name: "hourly", Cron: fmt.Sprint(minute, " * * * *"), Zone: "UTC", Prompt: "Brief me."})
	WantOutcomes(t, a.Ask(Use("remind", "text", "Tea.", "minutes", 60), Use("remind", "text", "Tax.", "minutes", 6000)), "done done")
	wantAt := func(ahead time.Duration, want string) {
		t.Helper()
		set(ahead)
		// A change wakes the scheduler, which would look at the clock within 15 s.
		Call(a, api.AddJob, api.NewJob{Name: "waker", Cron: "0 0 29 2 *", Prompt: "Go."})
		Call(a, api.RunJob, api.Ref{ID: "waker"})
		Call(a, api.RemoveJob, api.Ref{ID: "waker"})
		var record string
		defer func() { Want(t, fmt.Sprint("the record at ", ahead), record, want) }()
		a.Until("the job has caught up", func() bool {
			runs := Call(a, api.ListJobRuns, api.Ref{ID: "hourly"})
			slots := map[api.RunState]int{}
			for _, run := range runs {
				slots[run.State] += run.Slots
			}
			record = fmt.Sprint(slots)
			return record == want
		})
	}
	wantAt(-day, "map[]")
	Want(t, "the reminders that wait", len(Call(a, api.ListReminders, api.None{})), 2)
	wantAt(0, "map[missed:23 run:1]")
	wantAt(3*time.Hour, "map[missed:25 run:2]")
	wantAt(time.Hour, "map[missed:25 run:2]")
	wantAt(3*time.Hour, "map[missed:25 run:2]")
	wantAt(4*time.Hour, "map[missed:25 run:3]")
	Want(t, "the alerts for the reminder", times(Call(a, api.ListAlerts, api.None{}), "Tea."), 1)
	Want(t, "the reminders that wait", len(Call(a, api.ListReminders, api.None{})), 1)
	a.Run("audit", "verify")
}

func TestAWrongClockDeletesNothing(t *testing.T) {
	a, set := withClock(t)
	a.Write("plan.md", "mine")
	turn := a.Ask(write("plan.md", "the agent's"), write(filepath.Join(a.User, "letter"), "Dear Bob"), Use("remember", "text", "The door is blue."))
	WantOutcomes(t, turn, "done proposed done")
	shelf := filepath.Join(a.Home, "cache", "build", "shelf")
	built := a.Write(filepath.Join(shelf, "object"), "x")
	a.Write(shelf+".size", "1")
	a.Serve()
	keptAt := func(ahead time.Duration) {
		set(ahead)
		for _, chore := range []string{"cache-cleanup", "memory-expiry", "audit-rotation"} {
			Want(t, chore, Call(a, api.RunJob, api.Ref{ID: chore}).State, api.SlotRun)
		}
	}
	kept := func() string {
		return fmt.Sprint(len(Call(a, api.ListChanges, api.None{})), len(Call(a, api.ListProposals, api.None{})), len(Call(a, api.ListMemories, api.MemoryFilter{})))
	}
	for _, ahead := range []time.Duration{3650 * day, -3650 * day} {
		keptAt(ahead)
		restart(a)
		keptAt(ahead)
		keptAt(0)
		Want(t, fmt.Sprint("the changes, proposals and memories after ", ahead), kept(), "1 1 1")
		Want(t, "the build cache", a.Read(built), "x")
	}
	a.Run("undo")
	Want(t, "the file", a.Read("plan.md"), "mine")

	keptAt(400 * day)
	keptAt(402 * day)
	keptAt(0)
	Want(t, "the same after the clock stayed ahead", kept(), "0 0 0")
	Want(t, "the build cache", a.Read(built), Absent)
	a.Run("audit", "verify")
}

func TestAMessageThatAWrongClockMakesOldIsNotDroppedInSilence(t *testing.T) {
	a, set := withClock(t)
	phone := channeltest.NewTelegram(a).Add()
	a.Serve()
	phone.Pair()
	set(30 * day)
	phone.Say("Hello from the present.")
	phone.Expect("check the clock")
	set(-30 * day)
	WantIn(t, phone.Ask("Hello from the future."), "Done.")
}
