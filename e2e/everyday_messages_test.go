package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/channel/channeltest"
	"albert/internal/model/modeltest"
)

func answerMail(m *mind) string {
	ids := findAll(`(?m)^(\S+) .* unread from `, m.one(Use("list_mail", "unread", true)))
	var reads, replies []modeltest.Reply
	for _, id := range ids {
		reads = append(reads, Use("read_mail", "id", id, "question", "Quote what is asked about the invoice."))
	}
	for i, mail := range m.do(reads...) {
		quotation := find(`(?m)It says "(.*)"$`, mail) // one that code did not find in the source is marked, and does not match
		replies = append(replies, Use("send_email", "to", findAll(`From: .*?([\w.]+@[\w.]+)`, mail), "reply_to", ids[i], "body", "> "+quotation+"\n\nYes."))
	}
	return strings.Join(m.do(replies...), "\n")
}

func TestEverydayAnsweringMailWithQuotationsTakesOneReview(t *testing.T) {
	t.Parallel()
	a, box := withMailbox(t)
	asked := map[string]string{
		"ann@team.test": "Did invoice 2027/14 for €1,250 reach you?",
		"bob@team.test": "Could Zoë's invoice be paid in two parts,\none now and one in March?",
		"cy@team.test":  "Is the invoice net (that is, <before> tax & fees)?",
	}
	for from, question := range asked {
		box.Deliver(from, "Payment", "Hello. "+question+" Many thanks.")
	}
	job := delegate(a, "Say yes to my unread mail, and quote what each one asks.", answerMail)
	Want(t, "the questions", job.questions(), 1)
	Want(t, "the items of the review", len(job.cards), 3)
	Want(t, "the mails", len(box.Outgoing()), 3)
	for _, mail := range box.Outgoing() {
		WantIn(t, mail.Text, "> "+strings.ReplaceAll(asked[mail.To[0].Address], "\n", " "))
		WantIn(t, mail.Raw, "In-Reply-To")
	}
}

// cardsShown counts the messages on a phone that have buttons.
func cardsShown(phone *channeltest.Telegram) (count int) {
	for _, message := range phone.Messages() {
		if len(message.Buttons) > 0 {
			count++
		}
	}
	return count
}

func scheduleBriefing(m *mind) string {
	return m.one(Use("suggest_job", "name", "briefing", "prompt", "Sum up my unread mail.",
		"cron", find(`:(\d\d)`, m.task)+" "+find(`(\d+):`, m.task)+" * * *", "accounts", findAll(`Mail and calendars: (\w+)`, string(m.request.Body))))
}

func TestEverydaySettingUpABriefingFromThePhoneAsksOnce(t *testing.T) {
	t.Parallel()
	a, box := withMailbox(t)
	box.Deliver("ann@team.test", "The roof leaks", "Please call.")
	phone := channeltest.NewTelegram(a).Add()
	a.Serve()
	phone.Pair()

	employ(a, scheduleBriefing)
	phone.Say("Brief me on my mail every day at 7:30.")
	buttons, card := phone.Card()
	WantIn(t, card, "07:30", "home")
	phone.Tap(buttons["Approve"])
	phone.Expect("Receipt")
	Want(t, "the next run", ownersJobs(a)[0].Next.Format("15:04"), "07:30")

	employ(a, func(m *mind) string { return m.one(Use("list_mail", "unread", true)) })
	Call(a, api.RunJob, api.Ref{ID: "briefing"})
	_, briefing := phone.Expect("Receipt")
	WantIn(t, briefing, "The roof leaks")
	Want(t, "the questions", cardsShown(phone), 1)
}

func TestEverydayAReminderAndAMemoryFromThePhoneAskNothing(t *testing.T) {
	a, phone, _ := withTelegram(t)
	employ(a, func(m *mind) string { return m.one(remember(m.task)) })
	phone.Ask("Remember that my bike is in rack 14.")
	Want(t, "the memory's trust", fmt.Sprint(memories(a)[0].Trust), "high")

	employ(a, func(m *mind) string {
		return m.one(Use("remind", "text", find(`to (.*)`, m.task), "minutes", json.Number(find(`in (\S+) minutes`, m.task))))
	})
	phone.Say("Remind me in 0.01 minutes to fetch the bike.")
	reminder, _ := phone.Expect("▸ Reminder")
	WantIn(t, reminder.Text, "fetch the bike.")
	// The reminder can overtake the end of its turn.
	a.Until("both turns have ended", func() bool { return strings.Count(channeltest.Texts(phone.Messages()), "Receipt\n") == 2 })
	Want(t, "the questions", cardsShown(phone), 0)

	employ(a, func(m *mind) string { return find(`(rack \d+)`, m.one(recall("bike"))) })
	Want(t, "what a new conversation recalls", a.Ask().Reply, "rack 14")
}
