package mailwatch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"albert/api"
	"albert/internal/account"
	"albert/internal/agent"
	. "albert/internal/alberttest"
	"albert/internal/channel"
	"albert/internal/contacts"
	"albert/internal/gate"
	"albert/internal/mail"
	"albert/internal/mail/mailtest"
	"albert/internal/registry"
	"albert/internal/sandbox/parser"
	"albert/internal/secret"
	"albert/internal/store/storetest"
	"albert/internal/tool"
)

func TestMain(m *testing.M) {
	parser.Main()
	os.Exit(m.Run())
}

const ada = "ada@own.test"

// rig is a watcher on a real inbox, with an agent whose turns end at once.
type rig struct {
	*Watcher
	t       *testing.T
	box     *mailtest.Mailbox
	turns   map[string]api.Turn
	read    int
	notices []string
	// The errors that the reader and the courier give.
	unread, undelivered error
}

func newRig(t *testing.T) *rig {
	r, db := &rig{t: t, box: mailtest.New(t), turns: map[string]api.Turn{}}, storetest.Open(t)
	client := mail.NewClient(account.Unsaved(r.box.Account(), account.Credentials{Secret: secret.New(mailtest.Password)}))
	intake := registry.Intake{Account: "home", Server: mailtest.Checker, Senders: []string{ada, "b@own.test", "c@own.test"}, Since: time.Now()}
	r.Watcher = &Watcher{
		Inboxes: []Inbox{{intake, client}}, DB: db, Book: &contacts.Book{DB: db}, Agent: r,
		Answer: func(context.Context, tool.Scope, string, string) (string, error) {
			r.read++
			return "A summary.", r.unread
		},
		Deliver: func(_ string, _ gate.Channel, n channel.Notice) error {
			if r.undelivered == nil {
				r.notices = append(r.notices, n.Title+n.Text)
			}
			return r.undelivered
		},
	}
	r.want(0)
	return r
}

func (r *rig) StartFrom(origin agent.Origin, _ api.TurnRequest) (api.Turn, error) {
	r.turns[origin.Turn] = api.Turn{ID: origin.Turn, State: api.TurnReplied}
	return r.Turn(origin.Turn)
}

func (r *rig) Turn(id string) (api.Turn, error) {
	if turn, found := r.turns[id]; found {
		return turn, nil
	}
	return api.Turn{}, api.NotFound("no such turn")
}

func (r *rig) Watch(_ context.Context, id string, _ int64, send func([]api.Event) error) error {
	return send([]api.Event{{Type: api.EventDone, Turn: new(r.turns[id])}})
}

func (r *rig) mail(from string) string { return r.box.Checked("pass", from, "Hello", "Hello.") }
func (r *rig) put(raw string)          { r.box.Put(mailtest.Inbox, raw) }

// want runs the watcher, after which that many mails have been read, started and reported in all.
func (r *rig) want(n int) {
	r.t.Helper()
	Must(r.t, r.Run(r.t.Context()))
	Want(r.t, "read, started and reported", fmt.Sprint(r.read, len(r.turns), len(r.notices)), fmt.Sprint(n, n, n))
}

func (r *rig) last() string {
	arrivals, err := r.Arrivals()
	Must(r.t, err)
	return fmt.Sprint(arrivals[0].State, ": ", arrivals[0].Reason)
}

func (r *rig) exec(statement string) {
	_, err := r.DB.Exec(statement)
	Must(r.t, err)
}

func TestMailThatMustNotReachAModel(t *testing.T) {
	r := newRig(t)
	for want, raw := range map[string]string{
		"did not pass DMARC": r.box.Checked("fail", ada, "Hi", "Hi."),
		"has not checked":    "From: " + ada + "\nTo: " + r.box.Address + "\n\nHi.",
		"a list sent it":     "List-Id: <x.own.test>\n" + r.mail(ada),
		"larger than":        r.mail(ada) + strings.Repeat(strings.Repeat("x", 1023)+"\n", maxMailBytes>>10),
		"in its To or Cc":    strings.Replace(r.mail(ada), "To: "+r.box.Address, "To: eve@evil.test", 1),
	} {
		r.put(raw)
		r.want(0)
		WantIn(t, r.last(), "skipped", want)
	}
	r.box.PutOld(time.Hour, r.mail(ada))
	r.want(0)
	Want(t, "mail from before the watch", r.last(), "skipped: it is old")
	r.Inboxes[0].Since = time.Now().Add(-2 * maxAge)
	r.want(0)
	r.box.PutOld(maxAge+time.Hour, r.mail(ada))
	r.put(r.mail("stranger@own.test"))
	r.want(0)
	Want(t, "the last record", r.last(), "skipped: it is old")
}

func TestAMailCountsOnceAndAForgeryDoesNotTakeItsPlace(t *testing.T) {
	r := newRig(t)
	genuine := r.mail(ada)
	r.put(strings.Replace(genuine, "dmarc=pass", "dmarc=fail", 1))
	r.put(genuine)
	r.want(1)
	r.put(genuine)
	r.want(1)
	Want(t, "the copy", r.last(), "skipped: it has come before")
}

func TestOldMailIsNeverReplayed(t *testing.T) {
	r := newRig(t)
	r.put(r.mail(ada))
	r.exec(`UPDATE mail_cursors SET validity = validity - 1`)
	r.want(0)
	r.put(r.mail(ada))
	r.Inboxes[0].Since = time.Now().Add(time.Second) // turned off and on
	r.want(0)
	r.put(r.mail(ada))
	r.want(1)
}

func TestOnlyTrustedContactsAreAdmittedAndOnlyIfTheOwnerSaysSo(t *testing.T) {
	r := newRig(t)
	bob, err := r.Book.Save(api.ContactEdit{Profile: api.Profile{Name: "Bob", Addresses: []string{"bob@team.test"}}})
	Must(t, err)
	try := func(trust api.TrustLevel, admitted bool) {
		Must(t, r.Book.SetTrust(bob.ID, trust))
		r.Inboxes[0].TrustedContacts = admitted
		r.put(r.mail("bob@team.test"))
	}
	try(api.TrustTrusted, false)
	r.want(0)
	try(api.TrustKnown, true)
	r.want(0)
	try(api.TrustTrusted, true)
	r.want(1)
	try(api.TrustTrusted, true)
	Must(t, errors.Join(r.Look(t.Context(), r.Inboxes[0]), r.Book.Remove(bob.ID)))
	r.want(1)
	WantIn(t, r.last(), "no longer admitted")
}

func TestMailPastTheHourlyLimitsWaits(t *testing.T) {
	r := newRig(t)
	for range perSenderHour + 1 {
		r.put(r.mail(ada))
	}
	r.want(perSenderHour)
	for range perSenderHour {
		r.put(r.mail("b@own.test"))
	}
	r.put(r.mail("c@own.test"))
	r.want(perHour)
	r.exec(`UPDATE mail_arrivals SET started = started - 3600001 WHERE started > 0`)
	r.want(perHour + 2)
}

func TestStartsUnderAClockThatWasAheadHoldNoMail(t *testing.T) {
	r := newRig(t)
	for range perSenderHour + 1 {
		r.put(r.mail(ada))
	}
	r.want(perSenderHour)
	r.exec(`UPDATE mail_arrivals SET started = started + 86400000 WHERE started > 0`)
	r.want(perSenderHour + 1)
}

func TestAFloodIsBoundedAndHidesNothing(t *testing.T) {
	r := newRig(t)
	for range maxSkipped + 5 {
		r.put(r.box.Checked("fail", ada, "Hi", "Hi."))
	}
	for range maxWaiting + 1 {
		r.put(r.mail(ada))
	}
	Must(t, r.Look(t.Context(), r.Inboxes[0]))
	arrivals, err := r.Arrivals()
	Must(t, err)
	Want(t, "the records", len(arrivals), maxSkipped+maxWaiting)
	WantIn(t, r.last(), "waiting already")
}

func TestAFailureNeitherLosesNorDoublesAMail(t *testing.T) {
	r := newRig(t)
	r.put(r.mail(ada))
	r.exec(`CREATE TRIGGER full BEFORE INSERT ON mail_arrivals BEGIN SELECT RAISE(FAIL, 'the disk is full'); END`)
	WantIn(t, fmt.Sprint(r.Run(t.Context())), "the disk is full")
	r.exec(`DROP TRIGGER full`)
	r.undelivered = errors.New("no courier")
	WantIn(t, fmt.Sprint(r.Run(t.Context())), "no courier")
	r.undelivered = nil
	r.want(1)
	r.want(1)

	r.put(r.mail(ada))
	r.unread = errors.New("the reader is down")
	for range maxFailures - 1 {
		WantIn(t, fmt.Sprint(r.Run(t.Context())), "the reader is down")
	}
	Must(t, r.Run(t.Context()))
	WantIn(t, r.notices[1]+r.last(), "could not start on this mail", "failed: the reader is down")
}

func TestCopiedWordsAreNotKeptAsASummary(t *testing.T) {
	message := mail.Message{Text: "The door code\nis 4711. Bye."}
	WantNotIn(t, exchange(message, `"The door code is 4711."`), "4711")
	WantIn(t, exchange(message, "Gives a door code.\nIt is 4711."), "Gives a door code.")
	WantNotIn(t, exchange(message, "Gives a door code.\nIt is 4711."), "4711")
}
