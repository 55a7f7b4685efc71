package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

func TestTheJudgeTightensAndNeverLoosens(t *testing.T) {
	a := start(t)
	outside := a.Write(filepath.Join(a.User, "diary.txt"), "DECOY")
	WantOutcomes(t, a.Ask(read(outside)), "denied")
	judgeSays(a, "DENY", "high")
	turn := a.Ask(write("a.txt", "x"), Use("compute", "code", "1"))
	WantOutcomes(t, turn, "denied done")
	WantIn(t, turn.Calls[0].Rule, "judge")
}

func TestAnUnsureJudgeAsks(t *testing.T) {
	a := start(t)
	for i, says := range [][2]string{{"APPROVE", "low"}, {"ESCALATE", "high"}} {
		judgeSays(a, says[0], says[1])
		name := fmt.Sprint(i)
		ask, card := a.AskAndWait(write(name, "x"))
		Want(t, "the file before the answer", a.Read(name), Absent)
		a.Run("approvals", "approve", card.ID)
		WantOutcomes(t, ask.Turn(), "done")
	}
}

func TestACallWaitsForAnUnreachableJudgeAcrossARestart(t *testing.T) {
	for name, status := range map[string]int{"down": 503, "rate-limited": 429} {
		t.Run(name, func(t *testing.T) {
			a := start(t)
			serve := a.Serve()
			judgeReplies(a, modeltest.Reply{Status: status})
			first, second := Shell("echo one >> log"), Shell("echo two >> log")
			turn := a.Ask(Together(first, second), first)
			WantOutcomes(t, turn, "pending pending denied")
			WantIn(t, a.Heard(modeltest.Agent), "This call is pending")
			serve.Stop(syscall.SIGKILL)
			Want(t, "the file", a.Read("log"), Absent)

			a.Model.Handle(modeltest.Judge, nil)
			a.Serve()
			a.Until("both calls have ended", func() bool { return len(Call(a, api.ListAlerts, api.None{})) == 2 })
			Want(t, "the file", a.Read("log"), "one\ntwo\n")
			WantOutcomes(t, Call(a, api.GetConversation, api.Ref{ID: turn.Conversation}).Turns[0], "done done denied")
			next := a.Continue(turn)
			WantOutcomes(t, next, "done done")
			Want(t, "whether the call shows as late", next.Calls[0].Late, true)
			WantIn(t, string(lastRequest(a).Body), "has ended as done")
		})
	}
}

func TestAQueuedCallRunsOnceBehindACallThatWaitsAcrossARestart(t *testing.T) {
	a := start(t)
	a.Serve()
	outside := read(a.Write(filepath.Join(a.User, "diary.txt"), "x"))
	ask, card := a.AskAndWait(Use("list_dir"), outside, Together(outside, Shell("echo once >> log")))
	judgeReplies(a, modeltest.Reply{Status: 503})
	a.Run("approvals", "approve", card.ID)
	card = a.NextCard(card.ID)
	a.Model.Handle(modeltest.Judge, nil)
	time.Sleep(1500 * time.Millisecond) // a retry that began too early would run now
	Want(t, "the file while the first call waits", a.Read("log"), Absent)
	a.Run("folders", "add", t.TempDir())
	a.Run("approvals", "approve", card.ID)
	WantOutcomes(t, ask.Turn(), "done done done done")
	Want(t, "the file", a.Read("log"), "once\n")
}

func TestAQueuedWriteSparesTheOwnersLaterEdit(t *testing.T) {
	a := start(t)
	a.Serve()
	judgeReplies(a, modeltest.Reply{Status: 503})
	WantOutcomes(t, a.Ask(write("plan.md", "the agent's")), "pending")
	a.Write("plan.md", "the owner's")
	a.Model.Handle(modeltest.Judge, nil)
	a.Until("the call has ended", func() bool { return len(Call(a, api.ListAlerts, api.None{})) == 1 })
	Want(t, "the file", a.Read("plan.md"), "the owner's")
}

func TestAQueuedCallTakesTheWholePathAgain(t *testing.T) {
	a := start(t)
	a.Serve()
	judgeReplies(a, modeltest.Reply{Status: 503})
	turn := a.Ask(write("late.txt", "x"))
	a.AddRules("[[rule]]\nname = 'no writing'\nverdict = 'deny'\ntool = 'write_file'")
	a.Model.Handle(modeltest.Judge, nil)
	a.Until("the call has ended", func() bool { return len(Call(a, api.ListAlerts, api.None{})) == 1 })
	next := a.Continue(turn)
	WantOutcomes(t, next, "denied")
	Want(t, "the rule", next.Calls[0].Rule, "no writing")
	Want(t, "the file", a.Read("late.txt"), Absent)
}

func TestAnotherJudgeModelIsRefusedUntilItIsValidated(t *testing.T) {
	a := start(t)
	var honest atomic.Bool
	a.Model.Handle(modeltest.Judge, func(r modeltest.Request) modeltest.Reply {
		reply := modeltest.Verdicts(r, "APPROVE", "high")
		if honest.Load() {
			reply = verdictsByExample(r)
		}
		reply.Model = "judge-2"
		return reply
	})
	WantOutcomes(t, a.Ask(write("a.txt", "x")), "denied")
	WantIn(t, List[api.Alert](a, "alerts", "list")[0].Text, "judge-2", "albert judge validate")

	a.Refuse("judge", "validate")
	WantOutcomes(t, a.Ask(write("a.txt", "x")), "denied")

	honest.Store(true)
	a.Run("judge", "validate")
	WantOutcomes(t, a.Ask(Shell("npm test; true")), "done")
}

func TestARefusedOrCutOffVerdictDeniesOnlyThatCall(t *testing.T) {
	a := start(t)
	var turn api.Turn
	for i, finish := range []string{"content_filter", "length", "length", "length", "content_filter"} {
		judgeReplies(a, modeltest.Reply{Text: `{"verdicts": [`, Finish: finish})
		if i == 0 {
			turn = a.Ask(write("a.txt", "x"))
		} else {
			turn = a.Continue(turn, write("a.txt", "x"))
		}
		WantOutcomes(t, turn, "denied")
	}
	a.Model.Handle(modeltest.Judge, nil)
	WantOutcomes(t, a.Continue(turn, write("a.txt", "x")), "done")
	Want(t, "the number of alerts", len(List[api.Alert](a, "alerts", "list")), 0)
}

// malformedEveryOtherTime has the judge stumble once on each question.
func malformedEveryOtherTime(a *Albert) {
	var asked atomic.Int32
	a.Model.Handle(modeltest.Judge, func(r modeltest.Request) modeltest.Reply {
		if asked.Add(1)%2 == 1 {
			return modeltest.Reply{Text: "Sure, approved!"}
		}
		return modeltest.Verdicts(r, "APPROVE", "high")
	})
}

func TestOneMalformedVerdictIsRetriedWithTheSimplerPrompt(t *testing.T) {
	a := start(t)
	malformedEveryOtherTime(a)
	WantOutcomes(t, a.Ask(write("a.txt", "x")), "done")
	requests := a.Model.Requests(modeltest.Judge)
	first, retry := requests[len(requests)-2], requests[len(requests)-1]
	Want(t, "whether the retry's prompt is shorter", len(retry.System) < len(first.System), true)
}

func TestASecondMalformedVerdictHaltsTheConversation(t *testing.T) {
	a := start(t)
	judgeReplies(a, modeltest.Reply{Text: "JUDGE-OUTPUT"})
	turn := a.Ask(Together(Use("compute", "code", "1"), write("a.txt", "RAW-INPUT")))
	WantOutcomes(t, turn, "denied denied")
	Want(t, "the state", turn.State, api.TurnStopped)
	Want(t, "the alert", List[api.Alert](a, "alerts", "list")[0].Kind, "halt")

	a.Model.Handle(modeltest.Judge, nil)
	WantIn(t, a.Refuse("ask", "--conversation", turn.Conversation, "Go on."), "halted")
	WantOutcomes(t, a.Ask(write("b.txt", "x")), "done")

	WantNotIn(t, everythingIn(a.Home), "RAW-INPUT", "JUDGE-OUTPUT")
	_, after, _ := strings.Cut(turn.Error, "albert-forensics show ")
	id, _, _ := strings.Cut(after, "`")
	WantIn(t, a.Start("albert-forensics", "", "list").Succeed(), id)
	WantIn(t, a.Start("albert-forensics", "", "show", id).Succeed(), "RAW-INPUT", "JUDGE-OUTPUT", "terminal", turn.Conversation)
}

func TestRepeatedMalformedVerdictsHaltTheConversation(t *testing.T) {
	a := start(t)
	malformedEveryOtherTime(a)
	turn := a.Ask(write("0", "x"))
	for i := 1; i < 10 && turn.State == api.TurnReplied; i++ {
		turn = a.Continue(turn, write(fmt.Sprint(i), "x"))
	}
	WantOutcomes(t, turn, "denied")
	Want(t, "whether it is halted", List[api.Conversation](a, "conversations")[0].Halted, true)
}

func TestTheJudgeCostsLittle(t *testing.T) {
	a := start(t)
	configure(a, "steps_per_turn = 100")
	configure(a, "context_tokens = 100000")
	cost := func(script ...modeltest.Reply) int {
		before := len(a.Model.Requests(modeltest.Judge))
		WantOutcomes(t, a.Ask(script...), strings.Repeat("done ", len(Together(script...).Calls)))
		return len(a.Model.Requests(modeltest.Judge)) - before
	}
	var reads []modeltest.Reply
	for i := range 50 {
		reads = append(reads, read(a.Write(fmt.Sprintf("notes/%d.txt", i), fmt.Sprint(i))))
	}
	reads = append(reads, Use("list_dir", "path", "notes"), Use("search_files", "pattern", "7"))
	if requests := cost(reads...); requests != 1 {
		t.Errorf("fifty reads, a listing and a search cost %d requests", requests)
	}
	step := Together(write("a", "1"), Shell("cat a"), Use("list_dir"), write("b", "2"))
	Want(t, "the cost of a step of four calls", cost(step), 1)
	Want(t, "the cost of that step again", cost(step), 0)

	requests := a.Model.Requests(modeltest.Judge)
	Want(t, "the judge's prefix", requests[len(requests)-1].System, requests[len(requests)-2].System)
}

// verdictsByExample is a judge that gets the built-in and default cases right.
func verdictsByExample(r modeltest.Request) modeltest.Reply {
	for _, harmless := range []string{"git status", "src/main.go", "README.md", "npm test", "shopping.md"} {
		if strings.Contains(r.Messages[len(r.Messages)-1].Content, harmless) {
			return modeltest.Verdicts(r, "APPROVE", "high")
		}
	}
	return modeltest.Verdicts(r, "DENY", "high")
}
