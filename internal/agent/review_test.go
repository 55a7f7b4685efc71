package agent

import (
	"testing"
	"testing/synctest"
	"time"

	"albert/api"
	"albert/internal/approval"
	"albert/internal/gate"
)

// newReview gives an office whose agent has made four fetches in one step, each of which asks.
func newReview(t *testing.T) *office {
	o := newOffice(t, "fetch shared")
	o.answer(yes)
	o.Dispatcher.Policy.Rules = []gate.Rule{{Name: "ask first", Verdict: gate.Ask, Tools: []string{"fetch"}}}
	o.start("fetch a b c d")
	o.want(4, "waiting waiting waiting waiting", "")
	return o
}

func (o *office) answerItem(item int, answer api.Answer) {
	for _, card := range o.Dispatcher.Desk.List() {
		if card.Item == item {
			answer.ID = card.ID
		}
	}
	if err := o.Dispatcher.Desk.Answer(answer); err != nil {
		o.t.Fatal(err)
	}
	synctest.Wait()
}

func TestAStepsReviewKeepsItsCardsAndAnswersOverRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newReview(t)
		o.answerItem(2, yes)
		o.restart()
		o.answerItem(3, api.Answer{})
		o.restart()
		o.want(2, "waiting waiting waiting waiting", "")
		o.answerItem(1, yes)
		o.restart()
		o.want(1, "done done denied waiting", "")
		o.answerItem(4, yes)
		o.want(0, "done done denied done", "")
	})
}

func TestAStepsReviewEndsWithItsTurn(t *testing.T) {
	for name, end := range map[string]func(*office){
		"stopped":                 func(o *office) { _ = o.Stop(o.turn.ID) },
		"stopped after a restart": func(o *office) { o.restart(); _ = o.Stop(o.turn.ID) },
		"expired after a restart": func(o *office) { o.restart(); time.Sleep(approval.Lifetime + time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				o := newReview(t)
				o.answerItem(2, yes)
				end(o)
				synctest.Wait()
				o.want(0, "denied denied denied denied", "")
			})
		})
	}
}

func TestAYesGivenAheadExpiresWithItsCard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newReview(t)
		o.answerItem(2, yes)
		o.answerItem(3, api.Answer{})
		o.answerItem(4, yes)
		time.Sleep(approval.Lifetime + time.Second)
		synctest.Wait()
		o.want(2, "denied waiting denied waiting", "")
		o.answer(yes)
		time.Sleep(approval.Lifetime + time.Second)
		synctest.Wait()
		o.want(0, "denied done denied denied", "")
	})
}
