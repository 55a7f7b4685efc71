package agent

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"albert/api"
	"albert/internal/conversation"
	"albert/internal/dispatch/dispatchtest"
	"albert/internal/gate"
	"albert/internal/judge"
	"albert/internal/model"
	"albert/internal/tool/files"
)

// writer writes one file and then replies.
type writer struct{}

func (writer) Complete(_ context.Context, request model.Request) (model.Reply, error) {
	reply := model.Reply{Stop: model.Finished, Message: model.Message{Text: "Some words."}}
	if len(request.Messages) == 1 {
		reply.Message.Calls = []model.Call{{ID: "1", Name: "write_file", Arguments: `{"path":"late","content":"x"}`}}
	}
	return reply, nil
}

// queueOne runs a turn whose one call is queued, on a fake clock.
func queueOne(t *testing.T) (a *Agent, turn api.Turn, judgeIsBack *atomic.Bool) {
	d := dispatchtest.New(t, files.Tools()...)
	judgeIsBack = new(atomic.Bool)
	d.Judge = dispatchtest.Judge(func(q judge.Question) judge.Answer {
		if judgeIsBack.Load() {
			return dispatchtest.Says(gate.Allow, judge.NoFault)(q)
		}
		return dispatchtest.Says(gate.Deny, judge.Unreachable)(q)
	})
	a, err := Open(Options{
		Model: writer{}, Reporter: writer{}, Dispatcher: d, Conversations: conversation.Store{DB: d.Alerts.DB},
		Persona: filepath.Join(t.TempDir(), "none"), ContextTokens: 8000, StepsPerTurn: 5, Warn: func(err error) { t.Error(err) },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Drain(context.Background(), false) })
	if turn, err = a.Start(gate.Terminal, api.TurnRequest{Text: "Write."}); err != nil {
		t.Fatal(err)
	}
	synctest.Wait()
	return a, turn, judgeIsBack
}

func TestAQueuedCallRunsWithinAnHourOrNever(t *testing.T) {
	for _, tc := range []struct {
		name         string
		outage, wait time.Duration
		stop         bool
		want         api.Outcome
	}{
		{"a blip is retried within seconds", time.Second, 3 * time.Second, false, api.Done},
		{"a long outage", 59 * time.Minute, time.Minute, false, api.Done},
		{"too long", time.Hour + time.Millisecond, time.Hour, false, api.Denied},
		{"the owner stops the turn", time.Minute, time.Hour, true, api.Denied},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a, turn, judgeIsBack := queueOne(t)
				time.Sleep(tc.outage)
				if tc.stop {
					_ = a.Stop(turn.ID)
				}
				judgeIsBack.Store(true)
				time.Sleep(tc.wait)
				turn, _ = a.Turn(turn.ID)
				_, missing := os.Stat(filepath.Join(a.Dispatcher.Files.View().Dir(), "late"))
				if turn.Calls[0].Outcome != tc.want || (missing == nil) != (tc.want == api.Done) {
					t.Errorf("the receipt says %+v, and the file: %v", turn.Calls, missing)
				}
			})
		})
	}
}

func TestAMessageThatIsDeliveredTwiceStartsOneTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newOffice(t)
		origin := Origin{Channel: gate.Telegram, Turn: "message-7"}
		first, _ := o.StartFrom(origin, api.TurnRequest{Text: "Hello."})
		synctest.Wait()
		again, err := o.StartFrom(origin, api.TurnRequest{Text: "Hello."})
		if err != nil || again.Conversation != first.Conversation || again.State != api.TurnReplied {
			t.Errorf("got %+v, %v", again, err)
		}
	})
}

func TestAWatcherThatComesBackGetsEachEventOnce(t *testing.T) {
	f := newFeed(api.Turn{}, 0)
	for _, word := range []string{"one ", "two ", "three"} {
		f.say(word, false)
	}
	f.close(api.Turn{State: api.TurnReplied})
	watch := func(after int64) (seen []api.Event) {
		_ = f.follow(t.Context(), after, func(events []api.Event) error { seen = append(seen, events...); return nil })
		return seen
	}
	all := watch(0)
	for i, event := range all {
		if rest := watch(event.ID); len(rest) != len(all)-i-1 || len(rest) > 0 && !reflect.DeepEqual(rest, all[i+1:]) {
			t.Errorf("after event %d came %+v", i, rest)
		}
	}
	if len(all) != 5 {
		t.Errorf("got %d events", len(all))
	}
}

func TestStreamedTextIsNeverCutInsideAWord(t *testing.T) {
	var pieces []string
	words := wordBuffer{emit: func(text string) { pieces = append(pieces, text) }}
	for _, delta := range []string{"key: de", "co", "y-123 你", "好", "end"} {
		words.write(delta)
	}
	words.flush()
	if want := []string{"key: ", "decoy-123 你", "好", "end"}; !slices.Equal(pieces, want) {
		t.Errorf("got %q, want %q", pieces, want)
	}
}

func TestCompactionKeepsShortInstructionsAndTheCurrentRequest(t *testing.T) {
	pasted, current := strings.Repeat("pasted log ", 50), strings.Repeat("current ", 50)
	got := ownersWords([]string{"Use British spelling.", pasted, "go on", "Never delete.", "go on", current}, 100)
	if want := []string{"Use British spelling.", "Never delete.", "go on", current}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheCutNeverPartsACallFromItsResult(t *testing.T) {
	step := []model.Message{{Role: model.Assistant, Calls: []model.Call{{ID: "1"}}}, {Role: model.User, Results: []model.Result{{Text: strings.Repeat("x", 300)}}}}
	history := slices.Concat([]model.Message{{Role: model.User, Text: "Go."}}, step, step, step)
	for tokens := range 500 {
		if cut := cutPoint(history, tokens); cut < len(history) && len(history[cut].Results) > 0 {
			t.Fatalf("with %d tokens the history would start with a result", tokens)
		}
	}
}
