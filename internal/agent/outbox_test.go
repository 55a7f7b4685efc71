package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"albert/api"
	"albert/internal/approval"
	"albert/internal/conversation"
	"albert/internal/dispatch/dispatchtest"
	"albert/internal/gate"
	"albert/internal/model"
	"albert/internal/tool"
)

// office is an agent with a tool that sends and one whose answer is withheld.
// Its model makes the scripted calls: a step for each line, with a call for each word after the first.
type office struct {
	*Agent
	t          *testing.T
	turn       api.Turn
	script     []string
	heard      string
	sent       []string
	attachment string
	// labels are those of a send's result.
	labels gate.Labels
}

func (o *office) Complete(_ context.Context, request model.Request) (model.Reply, error) {
	reply := model.Reply{Stop: model.Finished, Message: model.Message{Text: "Words."}}
	if len(request.Tools) > 0 {
		o.heard = fmt.Sprint(request.Messages)
		if len(o.script) > 0 {
			words := strings.Fields(o.script[0])
			for _, to := range words[1:] {
				arguments := fmt.Sprintf(`{"to":%q,"body":"draft%d"}`, to, len(o.script))
				reply.Message.Calls = append(reply.Message.Calls, model.Call{ID: to, Name: words[0], Arguments: arguments})
			}
			o.script = o.script[1:]
		}
	}
	return reply, nil
}

func newOffice(t *testing.T, script ...string) *office {
	o := &office{t: t, script: script}
	type letter struct{ To, Body string }
	schema := json.RawMessage(`{"type":"object"}`)
	send := tool.Tool{Name: "send", Schema: schema, Describe: tool.Typed(func(_ tool.Scope, l letter) (tool.Action, error) {
		var frozen string
		return tool.Action{
			Effects: gate.Effects{Declared: true, Irreversible: true, Destinations: []gate.Destination{{Kind: gate.Recipient, Name: l.To}}, Labels: o.labels},
			Outbox:  true,
			Freeze: func(context.Context) (tool.Frozen, error) {
				frozen = o.attachment
				return tool.Frozen{Digest: frozen}, nil
			},
			Run: func(context.Context) (tool.Result, error) {
				o.sent = append(o.sent, l.To+":"+l.Body+frozen)
				return tool.Result{Text: "Sent."}, nil
			},
		}, nil
	})}
	fetch := tool.Tool{Name: "fetch", Schema: schema, Describe: tool.Typed(func(_ tool.Scope, l letter) (tool.Action, error) {
		return tool.Action{Effects: gate.Effects{Declared: true, Labels: gate.Untrusted}, Run: func(context.Context) (tool.Result, error) {
			return tool.Result{Text: "PAGE-" + l.To, Withheld: true}, nil
		}}, nil
	})}
	d := dispatchtest.New(t, send, fetch)
	o.open(Options{
		Model: o, Reporter: o, Dispatcher: d, Conversations: conversation.Store{DB: d.Alerts.DB},
		Persona: t.TempDir() + "/none", ContextTokens: 8000, StepsPerTurn: 9, Warn: func(err error) { t.Error(err) },
	})
	t.Cleanup(func() { o.Drain(context.Background(), false) })
	o.start()
	return o
}

func (o *office) open(options Options) {
	var err error
	if o.Agent, err = Open(options); err != nil {
		o.t.Fatal(err)
	}
}

func (o *office) restart() {
	o.Drain(o.t.Context(), true)
	o.Dispatcher.Desk = approval.NewDesk()
	o.open(o.Options)
	synctest.Wait()
}

func (o *office) start(script ...string) {
	o.script = append(o.script, script...)
	var err error
	if o.turn, err = o.Start(gate.Terminal, api.TurnRequest{Conversation: o.turn.Conversation, Text: "Go.", Wait: true}); err != nil {
		o.t.Fatal(err)
	}
	synctest.Wait()
}

// answer answers the first open card.
func (o *office) answer(answer api.Answer) {
	o.t.Helper()
	answer.ID = o.Dispatcher.Desk.List()[0].ID
	if err := o.Dispatcher.Desk.Answer(answer); err != nil {
		o.t.Fatal(err)
	}
	synctest.Wait()
}

func (o *office) want(cards int, outcomes, sent string) {
	o.t.Helper()
	turn, _ := o.Turn(o.turn.ID)
	var got []string
	for _, line := range turn.Calls {
		got = append(got, string(line.Outcome))
	}
	if open := len(o.Dispatcher.Desk.List()); open != cards || strings.Join(got, " ") != outcomes || strings.Join(o.sent, " ") != sent {
		o.t.Fatalf("%d cards, outcomes %v, sent %v; want %d, [%s], [%s]", open, got, o.sent, cards, outcomes, sent)
	}
}

var yes = api.Answer{Approve: true}

func TestTheOutboxIsReviewedOnceInOrderAndSurvivesARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOffice(t, "send a@x.test", "send b@x.test", "send c@x.test")
		o.want(3, "held held held", "")
		o.answer(yes)
		o.restart()
		o.want(2, "done held held", "a@x.test:draft3")
		o.answer(api.Answer{})
		o.answer(api.Answer{Approve: true, Arguments: json.RawMessage(`{"to":"c@x.test","body":"edited"}`)})
		o.want(0, "done denied done", "a@x.test:draft3 c@x.test:edited")
		if turn, _ := o.Turn(o.turn.ID); !strings.Contains(fmt.Sprint(turn.Calls[2].Notes), "owner edited") {
			t.Errorf("the receipt's notes are %q", turn.Calls[2].Notes)
		}
	})
}

func TestAnotherRecipientOrAttachmentAsksAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOffice(t, "send a@x.test")
		o.answer(api.Answer{Approve: true, Arguments: json.RawMessage(`{"to":"b@x.test","body":"edited"}`)})
		o.want(1, "waiting", "")
		o.answer(api.Answer{})

		o.start("send a@x.test")
		o.attachment = "+swapped"
		o.answer(yes)
		o.want(1, "waiting", "")
		o.attachment = "+swapped again"
		o.answer(yes)
		o.want(0, "done", "a@x.test:draft1+swapped")

		o.sent, o.attachment = nil, ""
		o.start("send a@x.test")
		o.attachment = "+swapped"
		o.answer(api.Answer{Approve: true, Arguments: json.RawMessage(`{"to":"a@x.test","body":"edited"}`)})
		o.want(1, "waiting", "")
		o.answer(api.Answer{Approve: true, Arguments: json.RawMessage(`{"to":"a@x.test","body":"edited again"}`)})
		o.want(0, "done", "a@x.test:edited again+swapped")
	})
}

func TestAnUnansweredItemExpiresAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOffice(t, "send a@x.test", "send b@x.test")
		_ = o.Dispatcher.Desk.Answer(api.Answer{ID: o.Dispatcher.Desk.List()[1].ID, Approve: true})
		time.Sleep(approval.Lifetime + time.Second)
		o.want(0, "denied done", "b@x.test:draft1")
	})
}

func TestAnItemsResultIsNeverStoredWithoutItsLabels(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOffice(t)
		o.labels = gate.Private
		o.start("send a@x.test", "send b@x.test")
		o.answer(yes)
		// This is what a crash would leave while the second item waits.
		news, err := o.Conversations.News(o.turn.Conversation)
		if err != nil || len(news) != 1 || !news[0].Labels.Has(gate.Private) {
			t.Errorf("the store holds %+v, %v", news, err)
		}
		o.answer(api.Answer{})
	})
}

func TestAStoppedTurnSendsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOffice(t, "send a@x.test", "send b@x.test")
		_ = o.Stop(o.turn.ID)
		synctest.Wait()
		o.want(0, "denied denied", "")
	})
}

func TestAGrantedDestinationEndsWhenALabelRisesAndNeverOverridesANo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOffice(t, "send a@x.test", "send a@x.test")
		o.answer(api.Answer{Approve: true, Grant: true})
		o.answer(api.Answer{})
		o.want(0, "done denied", "a@x.test:draft2")
		o.sent = nil
		o.start("send a@x.test", "send b@x.test")
		o.want(1, "done held", "a@x.test:draft2")
		o.answer(api.Answer{})
		o.start("fetch one", "send a@x.test")
		o.answer(api.Answer{})
		o.want(1, "done held", "a@x.test:draft2")
	})
}

func TestWithheldAnswersReachTheAgentOnlyOnceShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOffice(t, "fetch one", "fetch two")
		o.answer(api.Answer{})
		o.want(0, "done done", "")
		if turn, _ := o.Turn(o.turn.ID); strings.Contains(o.heard, "PAGE") || turn.Calls[1].Answer != "PAGE-two" {
			t.Fatalf("the agent heard %s, and the owner %+v", o.heard, turn.Calls)
		}
		o.start("fetch three")
		o.answer(yes)
		o.start("fetch four")
		if !strings.Contains(o.heard, "PAGE-three") || !strings.Contains(o.heard, "PAGE-four") {
			t.Errorf("the agent heard %s", o.heard)
		}
	})
}
