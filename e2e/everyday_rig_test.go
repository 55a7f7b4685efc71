package e2e

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"albert/api"
	"albert/client"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

// mind is all that a scripted worker knows: the requests that Albert sends it.
// Workers are plain functions, so that they cannot see a test's own variables.
type mind struct {
	task    string
	request modeltest.Request
	reply   func(modeltest.Reply) bool
}

// gaveUp ends a worker that was not shown what it needs.
type gaveUp string

// do makes one step of calls, and gives their results.
func (m *mind) do(calls ...modeltest.Reply) (results []string) {
	step := Together(calls...)
	for _, call := range step.Calls {
		if !slices.Contains(m.request.Tools, call.Name) {
			panic(gaveUp(call.Name + " is not on offer"))
		}
	}
	if !m.reply(step) {
		panic(gaveUp("the turn ended"))
	}
	for _, message := range m.request.Messages[len(m.request.Messages)-len(calls):] {
		results = append(results, message.Content)
	}
	return results
}

func (m *mind) one(call modeltest.Reply) string { return m.do(call)[0] }

// findAll gives the first group of each match, of which there must be one.
func findAll(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	if found == nil {
		panic(gaveUp(fmt.Sprintf("%s is not in:\n%s", pattern, text)))
	}
	return found
}

func find(pattern, text string) string { return findAll(pattern, text)[0] }

// employ has a worker answer the agent's requests for one turn. It returns its reply.
func employ(a *Albert, worker func(*mind) string) {
	var mu sync.Mutex
	m := &mind{}
	next, stop := iter.Pull(func(reply func(modeltest.Reply) bool) {
		defer func() {
			if why := recover(); why != nil {
				a.T.Errorf("the worker gave up: %v", why)
			}
		}()
		m.task, m.reply = m.request.Messages[len(m.request.Messages)-1].Content, reply
		reply(modeltest.Reply{Text: worker(m)})
	})
	a.T.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		stop()
	})
	a.Model.Handle(modeltest.Agent, func(r modeltest.Request) modeltest.Reply {
		mu.Lock()
		defer mu.Unlock()
		m.request = r
		if reply, working := next(); working {
			return reply
		}
		return modeltest.Reply{Text: "I cannot go on."}
	})
}

// quoteSource is a reader that quotes each sentence that holds the question's last word.
func quoteSource(r modeltest.Request) modeltest.Reply {
	source, question, _ := strings.Cut(r.Messages[0].Content, "\n\nQuestion: ")
	word := strings.Trim(question[strings.LastIndexByte(question, ' ')+1:], "?.")
	var answer strings.Builder
	for _, sentence := range regexp.MustCompile(`\p{Lu}[^.?:"=]*[.?]`).FindAllString(source, -1) {
		if strings.Contains(sentence, word) {
			fmt.Fprintf(&answer, "It says \"%s\"\n", strings.Join(strings.Fields(sentence), " "))
		}
	}
	return modeltest.Reply{Text: answer.String()}
}

// errand is a finished job.
type errand struct {
	api.Turn
	cards []api.Approval
}

// delegate gives a task to a worker, as an owner who says a plain yes to every card.
func delegate(a *Albert, task string, worker func(*mind) string) (done errand) {
	a.T.Helper()
	a.Model.Handle(modeltest.Reader, quoteSource)
	employ(a, worker)
	a.Serve()
	turn := Call(a, api.StartTurn, api.TurnRequest{Text: task, Wait: true})
	for event, err := range client.Watch(a.T.Context(), client.Admin(a.Home), api.Watch{Turn: turn.ID}) {
		Must(a.T, err)
		if event.Type == api.EventApproval {
			done.cards = append(done.cards, *event.Approval)
			Call(a, api.AnswerApproval, api.Answer{ID: event.Approval.ID, Approve: true})
		}
		if event.Type == api.EventDone {
			done.Turn = *event.Turn
		}
	}
	if done.State != api.TurnReplied || a.T.Failed() {
		a.T.Fatalf("the job was not finished: %s %s\n%s", done.State, done.Error, lastHeard(a))
	}
	return done
}

// questions counts the cards, a review's as one, and the proposals left to review.
func (e errand) questions() (count int) {
	for _, card := range e.cards {
		if card.Item <= 1 {
			count++
		}
	}
	for _, call := range e.Calls {
		if call.Proposal != "" {
			count++
		}
	}
	return count
}
