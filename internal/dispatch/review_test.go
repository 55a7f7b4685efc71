package dispatch_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"albert/api"
	"albert/internal/dispatch"
	"albert/internal/dispatch/dispatchtest"
	"albert/internal/gate"
	"albert/internal/judge"
	"albert/internal/tool"
)

// errand is what one call of a reviewer's tool does. A test may alter it at any time.
type errand struct {
	effects gate.Effects
	content string
	then    func()
}

func fetches(site string) *errand {
	return &errand{effects: gate.Effects{Declared: true, Fetch: true, Destinations: []gate.Destination{{Kind: gate.Site, Name: site}}}}
}

func reads() *errand { return &errand{effects: gate.Effects{Declared: true, ReadsOwnerData: true}} }

func writes() *errand { return &errand{effects: gate.Effects{Declared: true, Undoable: true}} }

// reviewer is the owner of one running step, whose calls are named a, b, c and so on.
type reviewer struct {
	*dispatch.Dispatcher
	t       *testing.T
	errands []*errand
	ran     []string
}

func inReview(t *testing.T, test func(r *reviewer)) {
	synctest.Test(t, func(t *testing.T) {
		r := &reviewer{t: t}
		r.Dispatcher = dispatchtest.New(t, tool.Tool{Name: "errand", Schema: json.RawMessage(`{}`), Describe: tool.Typed(r.describe)})
		test(r)
	})
}

func (r *reviewer) describe(_ tool.Scope, arguments struct{ Place int }) (tool.Action, error) {
	e := *r.errands[arguments.Place]
	return tool.Action{
		Effects: e.effects,
		Freeze:  func(context.Context) (tool.Frozen, error) { return tool.Frozen{Digest: e.content}, nil },
		Run: func(context.Context) (tool.Result, error) {
			if r.ran = append(r.ran, callID(arguments.Place)+e.content); e.then != nil {
				e.then()
			}
			return tool.Result{}, nil
		},
	}, nil
}

func callID(place int) string { return string(rune('a' + place)) }

func (r *reviewer) step(errands ...*errand) {
	r.errands = errands
	var requests []dispatch.Request
	for place := range errands {
		requests = append(requests, dispatch.Request{ID: callID(place), Tool: "errand", Arguments: fmt.Sprintf(`{"Place":%d}`, place)})
	}
	turn := newTurn(r.Dispatcher, nil)
	turn.OwnerPresent, turn.Host = true, dispatch.Unattended{}
	go func() { _, _ = r.Step(r.t.Context(), turn, requests) }()
	synctest.Wait()
}

var (
	yes   = api.Answer{Approve: true}
	no    = api.Answer{}
	grant = api.Answer{Approve: true, Grant: true}
)

// say answers the open cards of some calls, in the order given.
func (r *reviewer) say(answer api.Answer, calls string) {
	r.t.Helper()
	for _, call := range strings.Fields(calls) {
		answer.ID = ""
		for _, card := range r.Desk.List() {
			if card.Call == call {
				answer.ID = card.ID
			}
		}
		if err := r.Desk.Answer(answer); err != nil {
			r.t.Fatal(call, err)
		}
		synctest.Wait()
	}
}

// want takes the open cards, as in "a1/2 b2/2", and the calls that have run.
func (r *reviewer) want(cards, ran string) {
	r.t.Helper()
	var open []string
	for _, card := range r.Desk.List() {
		open = append(open, strings.TrimSuffix(fmt.Sprintf("%s%d/%d", card.Call, card.Item, card.Items), "0/0"))
	}
	if strings.Join(open, " ") != cards || strings.Join(r.ran, " ") != ran {
		r.t.Fatalf("the cards are %v and %v ran; want [%s] and [%s]", open, r.ran, cards, ran)
	}
}

func (r *reviewer) wantLogged(outcomes string) {
	r.t.Helper()
	lines, err := dispatch.Receipt(r.Audit, 0, "turn")
	var got []string
	for _, line := range lines {
		got = append(got, line.ID+":"+string(line.Outcome))
	}
	if err != nil || strings.Join(got, " ") != outcomes {
		r.t.Fatalf("the log gives %v, %v; want [%s]", got, err, outcomes)
	}
}

func TestAStepsAsksAreOneReviewAndRunInOrder(t *testing.T) {
	inReview(t, func(r *reviewer) {
		r.step(reads(), fetches("one.test"), reads(), fetches("two.test"), fetches("three.test"))
		r.want("b1/3 d2/3 e3/3", "a")
		r.say(yes, "e")
		r.say(no, "d")
		r.want("b1/3", "a")
		r.wantLogged("a:done b:denied c:denied d:denied e:denied") // as a crash would leave it
		r.say(yes, "b")
		r.want("", "a b c e")
		r.wantLogged("a:done b:done c:done d:denied e:done")
	})
}

func TestALaterItemAsksAgainIfAnEarlierCallAltersItsCard(t *testing.T) {
	for name, alter := range map[string]func(*errand){
		"its destination": func(e *errand) { *e = *fetches("other.test") },
		"its content":     func(e *errand) { e.content = "+swapped" },
	} {
		t.Run(name, func(t *testing.T) {
			inReview(t, func(r *reviewer) {
				first, second := fetches("one.test"), fetches("two.test")
				first.then = func() { alter(second) }
				r.step(first, second, fetches("three.test"))
				r.say(yes, "c b a")
				r.want("b", "a")
				r.say(yes, "b")
				r.want("", "a b"+second.content+" c")
			})
		})
	}
}

func TestAnItemShowsTheLabelsThatItWillRunUnder(t *testing.T) {
	inReview(t, func(r *reviewer) {
		first := fetches("one.test")
		first.effects.Labels = gate.Untrusted
		r.step(first, fetches("two.test"))
		if labels := r.Desk.List()[1].Labels; fmt.Sprint(labels) != "[untrusted]" {
			t.Errorf("the second card has %v", labels)
		}
		r.say(yes, "b a")
		r.want("", "a b")
	})
}

func TestALabelThatNoCardForesawVoidsAYesAndASitesTrust(t *testing.T) {
	inReview(t, func(r *reviewer) {
		address, _ := gate.ParseAddress("trusted.test")
		r.Policy.Sites = []gate.TrustedSite{{Address: address}}
		first, second := fetches("one.test"), reads()
		first.then = func() { second.effects.Labels = gate.Private }
		r.step(first, second, fetches("two.test"), reads(), reads(), fetches("trusted.test"))
		r.say(yes, "c a")
		r.want("c", "a b")
		r.say(no, "c")
		r.want("f", "a b d e")
	})
}

func TestAYesGivenAheadYieldsToAStricterVerdict(t *testing.T) {
	inReview(t, func(r *reviewer) {
		first, second := fetches("one.test"), fetches("two.test")
		first.then = func() {
			second.effects.Irreversible, r.Judge = true, dispatchtest.Says(gate.Deny, judge.NoFault)
		}
		r.step(first, second)
		r.say(yes, "b a")
		r.want("", "a")
	})
}

func TestAReviewShowsWhatTheCallsBeforeItHaveLeft(t *testing.T) {
	inReview(t, func(r *reviewer) {
		first, last := writes(), fetches("two.test")
		first.then = func() { *last = *fetches("other.test") }
		r.step(first, fetches("one.test"), last)
		r.say(yes, "c b")
		r.want("", "a b c")
	})
}

func TestAReviewStopsShortOfAnUnaskedChange(t *testing.T) {
	inReview(t, func(r *reviewer) {
		r.step(fetches("one.test"), writes(), fetches("two.test"), fetches("three.test"))
		r.want("a", "")
		r.say(yes, "a")
		r.want("c1/2 d2/2", "a b")
	})
}

func TestNoYesIsCarriedPastAChangeThatAGrantLetThrough(t *testing.T) {
	inReview(t, func(r *reviewer) {
		command := fetches("one.test")
		command.effects.Fetch, command.effects.Undoable = false, true
		r.step(command, command, fetches("two.test"), fetches("three.test"))
		r.say(yes, "c")
		r.say(no, "d")
		r.say(grant, "a")
		r.want("c", "a b")
		r.say(yes, "c")
		r.want("", "a b c")
	})
}

func TestAGrantSettlesAtOnceTheLaterItemsThatItCovers(t *testing.T) {
	inReview(t, func(r *reviewer) {
		sends, private := fetches("two.test"), reads()
		sends.effects.Fetch, sends.effects.Irreversible, private.effects.Labels = false, true, gate.Private
		r.step(fetches("one.test"), fetches("two.test"), fetches("two.test"), fetches("three.test"), sends, private, fetches("two.test"))
		r.say(grant, "b")
		r.want("a1/6 d4/6 e5/6 g6/6", "")
		r.say(no, "d e g a")
		r.want("", "b c f")
	})
}

func TestAGrantLeavesTheCardsOfCallsThatWouldStillAsk(t *testing.T) {
	inReview(t, func(r *reviewer) {
		r.Policy.Channels[gate.Terminal] = gate.AskBeforeChanges
		r.step(fetches("one.test"), fetches("one.test"), fetches("one.test"))
		r.say(yes, "b")
		r.say(grant, "a")
		r.want("c3/3", "a b")
	})
}

func TestASettledItemIsNotAnApprovedOne(t *testing.T) {
	inReview(t, func(r *reviewer) {
		first := fetches("one.test")
		first.then = func() { _ = r.Grants.Revoke(r.Grants.List()[0].ID) }
		r.step(first, fetches("one.test"))
		r.say(grant, "a")
		r.want("b", "a")
	})
}

func TestANoOutlastsAGrantAnAlteredCardAndAnAbsentJudge(t *testing.T) {
	for name, then := range map[string]func(*reviewer){
		"a grant":         func(*reviewer) {},
		"an altered card": func(r *reviewer) { r.errands[1] = fetches("other.test") },
		"an absent judge": func(r *reviewer) { r.Judge = dispatchtest.Says(gate.Deny, judge.Unreachable) },
	} {
		t.Run(name, func(t *testing.T) {
			inReview(t, func(r *reviewer) {
				first := fetches("one.test")
				first.then = func() { then(r) }
				r.step(first, fetches("one.test"))
				r.say(no, "b")
				r.say(grant, "a")
				r.want("", "a")
				r.wantLogged("a:done b:denied")
			})
		})
	}
}

func TestAYesToOneOfTwoEqualCallsRunsOnlyThatOne(t *testing.T) {
	inReview(t, func(r *reviewer) {
		r.step(fetches("one.test"), fetches("one.test"))
		r.say(yes, "a")
		r.want("b2/2", "a")
	})
}

func TestACardThatAsksAnewTakesNoAnswerToTheOldOne(t *testing.T) {
	inReview(t, func(r *reviewer) {
		first, second := fetches("one.test"), reads()
		first.then = func() { second.effects.Labels = gate.Private }
		r.step(first, second, fetches("two.test"))
		old := r.Desk.List()[1]
		r.say(yes, "a")
		if r.Desk.Answer(api.Answer{ID: old.ID, Approve: true}) == nil {
			t.Error("a yes to the card without the label was taken")
		}
		synctest.Wait()
		r.want("c", "a b")
	})
}
