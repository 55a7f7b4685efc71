package e2e

import (
	"strings"
	"syscall"
	"testing"

	. "albert/internal/alberttest"
	"albert/internal/channel/channeltest"
)

func TestACardOutlivesTheTerminalThatServes(t *testing.T) {
	a, phone, serve := withTelegram(t)
	a.Model.Script(write("a.txt", "one"))
	phone.Say("Write it.")
	buttons, _ := phone.Card()
	serve.Stop(syscall.SIGHUP)
	Want(t, "the exit code", serve.ProcessState.ExitCode(), 0)
	phone.Tap(buttons["Approve"])
	a.Serve()
	phone.Expect("done [you approved]")
}

func TestWordsUnderACardAreToldOnceThatTheyWait(t *testing.T) {
	a, phone, _ := withTelegram(t)
	a.Model.Script(write("a.txt", "one"))
	phone.Say("Write it.")
	buttons, _ := phone.Card()
	phone.Say("yes")
	phone.Expect("Tap one of its buttons")
	phone.Say("YES")
	phone.Confirmed()
	phone.Tap(buttons["Deny"])
	phone.Expect("denied")
	Want(t, "the hints", strings.Count(channeltest.Texts(phone.Messages()), "Tap one of its buttons"), 1)
}

func TestRemindersAndSystemJobsAreListedInTheOwnersZone(t *testing.T) {
	t.Parallel()
	a := New(t)
	a.Run("config", "set", "time_zone", "Asia/Kathmandu")
	WantOutcomes(t, a.Ask(Use("remind", "text", "Dentist.", "at", "09:00")), "done")
	WantIn(t, a.Run("reminders", "list"), "09:00 +05:45")
	WantIn(t, a.Run("jobs", "list", "--json"), "+05:45")
}

func TestAJobForAPhoneThatIsNotPairedSaysWhereItsResultsGo(t *testing.T) {
	a := start(t)
	WantIn(t, a.Run("jobs", "add", "--name", "phone", "--cron", "@daily", "--channel", "telegram", "Brief me."), "No phone is paired")
	WantNotIn(t, a.Run("jobs", "add", "--name", "plain", "--cron", "@daily", "Brief me."), "No phone is paired")
}
