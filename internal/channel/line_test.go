package channel

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"albert/internal/alert"
	"albert/internal/audit/audittest"
	"albert/internal/edge"
	"albert/internal/gate"
	"albert/internal/home/hometest"
	"albert/internal/store/storetest"
)

// scripted is a messenger whose sends fail as listed, and then work.
type scripted struct {
	Channel
	failures []error
	sent     []string
	times    []time.Time
}

func (s *scripted) Send(_ context.Context, _ string, message Outgoing) (err error) {
	s.sent, s.times = append(s.sent, message.Text), append(s.times, time.Now())
	if len(s.failures) > 0 {
		err, s.failures = s.failures[0], s.failures[1:]
	}
	return err
}

func (*scripted) Webhook(edge.Request) ([]Incoming, string, error) {
	return []Incoming{from("owner", "hook", "Hello.")}, "", nil
}

var must = hometest.Must

func from(sender, id, text string) Incoming {
	return Incoming{ID: id, Sender: sender, Chat: sender, Sent: time.Now(), Text: text}
}

func newLine(t *testing.T) (*Line, *scripted) {
	db, messenger := storetest.Open(t), &scripted{}
	courier := NewCourier(db, alert.Board{DB: db, Audit: audittest.Open(t)}, gate.Telegram)
	return &Line{Options: Options{Name: gate.Telegram, Channel: messenger, Courier: courier, Warn: func(error) {}}, problems: map[string]string{}}, messenger
}

func (l *Line) pairAs(t *testing.T, sender string, after time.Duration) (owner string) {
	code, err := l.Courier.NewCode(l.Name)
	must(t, err)
	time.Sleep(after)
	must(t, l.keep([]Incoming{from(sender, code.Code, "/pair "+code.Code)}))
	state, err := l.Courier.State(l.Name)
	must(t, err)
	return state.Owner
}

func (l *Line) flush(t *testing.T) {
	for more := true; more; {
		var err error
		more, err = l.sendNext(t.Context())
		must(t, err)
	}
}

func (l *Line) wantWaiting(t *testing.T, want int) {
	t.Helper()
	if waiting, err := l.waiting(false, 1000); err != nil || len(waiting) != want {
		t.Errorf("%d messages wait (%v), want %d", len(waiting), err, want)
	}
}

func TestACodeExpiresAndANewPhoneReplacesTheOld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, messenger := newLine(t)
		if owner := l.pairAs(t, "late", codeLifetime); owner != "" {
			t.Errorf("an expired code paired %q", owner)
		}
		l.pairAs(t, "old", codeLifetime-time.Second)
		must(t, l.keep([]Incoming{from("old", "1", "Hello.")}))
		l.wantWaiting(t, 1)
		must(t, l.Courier.Deliver("1", "", Notice{Text: "For the old phone."}))
		l.pairAs(t, "new", 0)
		must(t, l.keep([]Incoming{from("old", "2", "Hello.")}))
		l.wantWaiting(t, 0)
		if l.flush(t); len(messenger.sent) != 1 {
			t.Errorf("the new phone got %q", messenger.sent)
		}
	})
}

func TestACodeThatIsMarkedAsCodeIsFound(t *testing.T) {
	for _, text := range []string{"`/pair ABCDEFGHIJ`", "\n```\nABCDEFGHIJ\n```\n"} {
		if code, _ := offeredCode(text); code != "ABCDEFGHIJ" {
			t.Errorf("%q gave %q", text, code)
		}
	}
}

func TestAReplayIsKnownOrTooOld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, _ := newLine(t)
		l.pairAs(t, "owner", 0)
		replayed := from("owner", "replayed", "Hello.")
		for day := range 40 {
			must(t, l.keep([]Incoming{replayed, from("owner", strconv.Itoa(day), "Good morning.")}))
			waiting, err := l.waiting(false, 2)
			must(t, err)
			if day > 0 && len(waiting) != 1 {
				t.Fatalf("on day %d, %d messages wait", day, len(waiting))
			}
			for _, s := range waiting {
				must(t, l.finish(s, nil))
			}
			time.Sleep(24 * time.Hour)
		}
		if kept, err := exists(l.Courier.db, `SELECT 1 FROM channel_inbox WHERE id = 'replayed'`); kept || err != nil {
			t.Errorf("its id is kept for ever (%v)", err)
		}
	})
}

func TestTheInboxIsBounded(t *testing.T) {
	l, messenger := newLine(t)
	l.pairAs(t, "owner", 0)
	for i := range maxWaiting + 1 {
		must(t, l.keep([]Incoming{from("owner", strconv.Itoa(i), "Hello.")}))
	}
	must(t, l.keep([]Incoming{from("owner", "stop", "/stop")}))
	l.wantWaiting(t, maxWaiting)
	if l.flush(t); len(messenger.sent) != 2 || !strings.Contains(messenger.sent[1], "this one was dropped") {
		t.Errorf("the owner was told %q", messenger.sent)
	}
}

func TestAMessageThatCannotBeStoredIsNotAcknowledged(t *testing.T) {
	l, _ := newLine(t)
	l.pairAs(t, "owner", 0)
	_, err := l.Courier.db.Exec(`PRAGMA query_only = ON`)
	must(t, err)
	if status, _ := l.webhook(edge.Request{}); status != 503 || !strings.Contains(l.Problem(), "store a message") {
		t.Errorf("the status is %d, and the problem %q", status, l.Problem())
	}
}

func TestANoticeGoesOnceToThePhoneOrElseToTheAlerts(t *testing.T) {
	l, messenger := newLine(t)
	must(t, l.Courier.Deliver("early", "", Notice{Text: "Before pairing."}))
	l.pairAs(t, "owner", 0)
	must(t, l.Courier.Deliver("other", gate.WhatsApp, Notice{Text: "For another messenger."}))
	for range 2 {
		must(t, l.Courier.Deliver("due", "", Notice{Title: "Reminder", Text: "Tea."}))
		l.flush(t)
	}
	if !slices.Equal(messenger.sent[1:], []string{"▸ Reminder\n│ Tea."}) {
		t.Errorf("the phone got %q", messenger.sent)
	}
	for _, text := range []string{"│ Before pairing.", "│ For another messenger."} {
		if raised, err := exists(l.Courier.db, `SELECT 1 FROM alerts WHERE text = ?`, text); !raised {
			t.Errorf("no alert says %q (%v)", text, err)
		}
	}
}

func TestASendWaitsAsAskedAndOwnsUpToDoubt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, messenger := newLine(t)
		l.pairAs(t, "owner", 0)
		messenger.failures = []error{&Refusal{Wait: 5 * time.Minute}, errors.New("no answer"), &Refusal{}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		l.repeat(ctx, "sending", nil, l.sendNext)
		var marked []bool
		for _, text := range messenger.sent {
			marked = append(marked, strings.HasPrefix(text, repeatMark))
		}
		if !slices.Equal(marked, []bool{false, false, true, true}) {
			t.Fatalf("the sends marked as repeats are %v", marked)
		}
		if waited := messenger.times[1].Sub(messenger.times[0]); waited != 5*time.Minute || l.Problem() != "" {
			t.Errorf("it waited %v on the test's clock, and its problem is %q", waited, l.Problem())
		}
	})
}
