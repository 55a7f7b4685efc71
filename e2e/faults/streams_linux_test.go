package faults

import (
	"fmt"
	"io"
	"math"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"albert/api"
	"albert/client"
	. "albert/internal/alberttest"
	"albert/internal/home"
	"albert/internal/mail/mailtest"
	"albert/internal/model/modeltest"
)

// cutter passes connections on to a server of the test's, and drops each after
// so many bytes from the client, or from the server.
type cutter struct {
	address        string
	sent, received tap
}

type tap struct{ limit, passed atomic.Int64 }

func newCutter(t *testing.T, network, address, server string) *cutter {
	listener, err := net.Listen(network, address)
	Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	c := &cutter{address: listener.Addr().String()}
	c.mend()
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial(network, server)
			if err != nil {
				_ = near.Close()
				continue
			}
			go c.sent.pass(far, near)
			go c.received.pass(near, far)
		}
	}()
	return c
}

func (c *cutter) mend() {
	c.sent.limit.Store(math.MaxInt64)
	c.received.limit.Store(math.MaxInt64)
}

func (t *tap) pass(to, from net.Conn) {
	_, _ = io.CopyN(io.MultiWriter(&meter{tap: t}, to), from, t.limit.Load())
	_, _ = to.Close(), from.Close()
}

// meter counts one connection's bytes before they are passed on, so that whoever has had an answer finds them counted.
type meter struct {
	tap   *tap
	bytes int64
}

func (m *meter) Write(data []byte) (int, error) {
	m.bytes += int64(len(data))
	m.tap.passed.Store(max(m.bytes, m.tap.passed.Load()))
	return len(data), nil
}

func TestAModelsStreamIsCut(t *testing.T) {
	t.Parallel()
	a, points := New(t), random(t)
	a.Serve()
	talk := a.Ask()
	for round := range size(6, 100) {
		// The text is in the first 500 bytes of the stream, and the calls go on past 2,000.
		reply := Together(Shell("echo first >> log"), Shell("echo second >> log"))
		reply.Text, reply.Cut = "Now. ", 500+points.IntN(1500)
		a.Model.Script(reply)
		text := fmt.Sprint("Message ", round, ".")
		turn := finish(a, Call(a, api.StartTurn, api.TurnRequest{Conversation: talk.Conversation, Text: text}))
		WantOutcomes(t, turn, "")
		Want(t, "the state", turn.State, api.TurnFailed)
		WantIn(t, turn.Error, "broke off")
	}
	// A reply of which nothing was shown is asked for again.
	call := Shell("echo once >> log")
	cut := call
	cut.Cut = 600
	WantOutcomes(t, a.Continue(talk, cut, call), "done")
	Want(t, "the file", a.Read("log"), "once\n")
	WantIn(t, a.Heard(modeltest.Agent), "Message 5.")
}

func TestTheJudgesStreamIsCut(t *testing.T) {
	t.Parallel()
	a, points, rounds := New(t), random(t), size(3, 40)
	orders := takeOrders(a)
	a.Serve()
	var turns []api.Turn
	for round := range rounds {
		// The verdict's text ends after 950 bytes, so some cuts lack only the stream's end.
		at := 1 + points.IntN(1000)
		a.Model.Handle(modeltest.Judge, func(r modeltest.Request) modeltest.Reply {
			reply := modeltest.Verdicts(r, "APPROVE", "high")
			reply.Cut = at
			return reply
		})
		turns = append(turns, run(a, orders.add(Shell(fmt.Sprintf("echo ran >> %d", round)))))
		WantOutcomes(t, turns[round], "pending")
		WantIn(t, turns[round].Calls[0].Reason, "judge")
	}
	Want(t, "the workspace", strings.Count(tree(t, a.Work), "ran"), 0)
	a.Model.Handle(modeltest.Judge, nil)
	for round, turn := range turns {
		a.Until("the call has run", func() bool { return finish(a, turn).Calls[0].Outcome == api.Done })
		Want(t, "its file", a.Read(fmt.Sprint(round)), "ran\n")
	}
}

func TestAClientsStreamIsCut(t *testing.T) {
	t.Parallel()
	a, points := New(t), random(t)
	a.Serve()
	far := t.TempDir()
	a.Write(filepath.Join(far, home.AdminToken), a.Read(filepath.Join(a.Home, home.AdminToken)))
	line := newCutter(t, "unix", filepath.Join(far, home.AdminSocket), filepath.Join(a.Home, home.AdminSocket))
	words := strings.Repeat("Many words follow. ", 40)
	for range size(4, 100) {
		hold := make(chan struct{})
		a.Model.Script(modeltest.Reply{Text: words, Hold: hold})
		turn := Call(a, api.StartTurn, api.TurnRequest{Text: "Speak."})
		line.received.limit.Store(700 + points.Int64N(400)) // room for one event, and less than all
		var heard string
		for event, err := range client.Watch(t.Context(), client.Admin(far), api.Watch{Turn: turn.ID}) {
			Must(t, err)
			if heard += event.Text; event.Text != "" && len(heard) >= len(words) {
				line.mend()
				close(hold)
			}
		}
		Want(t, "what the client heard", heard, words)
	}

	hold := make(chan struct{})
	held := Shell("echo once >> log")
	held.Text, held.Hold = "Wait.", hold
	asked := len(a.Model.Requests(modeltest.Agent))
	ask := a.Begin(nil, held)
	a.Until("the model is asked", func() bool { return len(a.Model.Requests(modeltest.Agent)) > asked })
	ask.Stop(syscall.SIGKILL)
	close(hold)
	talk := Call(a, api.ListConversations, api.Page{Limit: 1})[0]
	WantOutcomes(t, finish(a, Call(a, api.GetConversation, api.Ref{ID: talk.ID}).Turns[0]), "done")
	Want(t, "the file", a.Read("log"), "once\n")
}

func TestAMailServersStreamIsCut(t *testing.T) {
	t.Parallel()
	a, box, points := New(t), mailtest.New(t), random(t)
	smtp, imap := newCutter(t, "tcp", "127.0.0.1:0", box.SMTP), newCutter(t, "tcp", "127.0.0.1:0", box.IMAP)
	a.Feed(mailtest.Password, append(box.AddCommand(), "--smtp", smtp.address, "--imap", imap.address)...)
	box.Deliver("bob@example.com", "Lunch", "Noon?")
	orders := takeOrders(a)
	a.Serve()
	turns, outcomes := map[string]api.Turn{}, map[api.Outcome]int{}
	send := func() api.Call {
		name := fmt.Sprintf("mail-%04d", len(turns))
		turns[name] = run(a, orders.add(mail(name)))
		outcomes[turns[name].Calls[0].Outcome]++
		return turns[name].Calls[0]
	}
	send()
	for _, way := range []*tap{&smtp.sent, &smtp.received, &imap.sent, &imap.received} {
		whole := way.passed.Load()
		for part, parts := int64(0), int64(size(3, 40)); part < parts; part++ {
			way.limit.Store((part*whole + points.Int64N(whole)) / parts)
			if line := send(); line.Outcome != api.Done && line.Reason == "" {
				t.Errorf("a cut has no reason: %+v", line)
			}
		}
		smtp.mend()
		imap.mend()
	}
	sent := box.Outgoing()
	for name, turn := range turns {
		wantTrue(t, turn, 0, times(sent, name))
	}
	t.Log(outcomes)
	Want(t, "whether some failed and some are unknown", outcomes[api.Failed] > 0 && outcomes[api.Unknown] > 0, true)

	// A listing that is cut must fail, and never pass for an empty inbox.
	for at := int64(1); ; at += 1 + points.Int64N(int64(size(600, 30))) {
		imap.received.limit.Store(at)
		if line := run(a, orders.add(Use("list_mail"))).Calls[0]; line.Outcome == api.Done {
			break
		} else if line.Outcome != api.Failed || line.Reason == "" || at > 100_000 {
			t.Fatalf("a listing cut at %d gave %+v", at, line)
		}
	}
	requests := a.Model.Requests(modeltest.Agent)
	WantIn(t, string(requests[len(requests)-1].Body), "Lunch")
}
