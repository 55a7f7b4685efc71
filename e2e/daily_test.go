package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"albert/api"
	"albert/client"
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

func TestAPhoneListsAndCancelsReminders(t *testing.T) {
	a, phone, _ := withTelegram(t)
	phone.Say("/reminders")
	phone.Expect("No reminder is waiting")
	a.Ask(Use("remind", "text", "Dentist.\nReceipt", "minutes", 600), Use("remind", "text", "Bins.", "minutes", 900))
	first := List[api.Reminder](a, "reminders", "list")[0].ID[:6]
	phone.Say("/reminders")
	list, _ := phone.Expect("/reminders cancel " + first)
	WantIn(t, list.Text, "│ Dentist. Receipt", "│ Bins.")
	phone.Say("/reminders cancel " + first[:1])
	phone.Expect("names no one reminder")
	phone.Say("/Reminders cancel " + strings.ToUpper(first))
	phone.Expect("Cancelled")
	left := List[api.Reminder](a, "reminders", "list")
	Want(t, "what waits", fmt.Sprint(len(left), left[0].Text), "1Bins.")

	limit := func(from, to string) {
		rules := Call(a, api.GetConstitution, api.None{}).Text
		started := Call(a, api.GetStatus, api.None{}).Started
		Call(a, api.SetConstitution, api.Document{Text: strings.Replace(rules, `telegram = "`+from, `telegram = "`+to, 1)})
		a.Until("it has restarted", func() bool {
			status, err := client.Call(t.Context(), client.Admin(a.Home), api.GetStatus, api.None{})
			return err == nil && !status.Started.Equal(started)
		})
	}
	limit("ask-before-changes", "read-only")
	phone.Say("/reminders cancel " + left[0].ID)
	phone.Expect("change nothing")
	limit("read-only", "off")
	phone.Say("/reminders")
	phone.Expect("read nothing")
}

func TestARuleKeepsNewJobsOffThePhone(t *testing.T) {
	a := start(t)
	a.AddRules("[[rule]]\nverdict = \"deny\"\ntool = \"suggest_job\"\nchannel = [\"telegram\", \"whatsapp\"]")
	const job = `{"name": "news", "cron": "@daily", "prompt": "Go."}`
	WantIn(t, a.Run("explain", "--channel", "telegram", "suggest_job", job), "deny")
	WantIn(t, a.Run("explain", "suggest_job", job), "new-job")
}

func TestAJobForAPhoneThatIsNotPairedSaysWhereItsResultsGo(t *testing.T) {
	a := start(t)
	WantIn(t, a.Run("jobs", "add", "--name", "phone", "--cron", "@daily", "--channel", "telegram", "Brief me."), "No phone is paired")
	WantNotIn(t, a.Run("jobs", "add", "--name", "plain", "--cron", "@daily", "Brief me."), "No phone is paired")
}
