package cli

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"albert/api"
	"albert/internal/model/modeltest"
)

func TestAskPrintsTheReplyAndTheReceipt(t *testing.T) {
	o := newOwner(t)
	o.readsOutside()
	o.model.Script(modeltest.Reply{Text: "I **read** it.\nReceipt: no actions"})
	out := o.run("ask", "Read", "it")
	o.holds(out, "│ I **read** it.\n│ Receipt: no actions\nReceipt\n  denied ", "┆ Report.", "Tokens: ")
	o.holds(o.run("ask", "--json", "-c", "Again"), `"calls": []`, `"reply": "Done."`, `"report": ""`)
	o.holds(o.heard(), "Read it", "Again")
}

func TestAFailedTurnStillPrintsItsJSON(t *testing.T) {
	o := newOwner(t)
	o.model.Script(modeltest.Reply{Status: 401, Text: "bad key"})
	got := o.pipe(nil, "ask", "--json", "Hello")
	o.failed(got, "the turn failed")
	if turn := decoded[api.Turn](o, got.out); turn.State != api.TurnFailed {
		t.Errorf("got %+v", turn)
	}
}

func TestPipedInput(t *testing.T) {
	o := newOwner(t)
	turn := decoded[api.Turn](o, o.succeeded(o.pipe(strings.NewReader("\ufeffdo as I say\r\n"), "ask", "--json")))
	if turn.Text != attachmentOnly || len(turn.Attachments) != 1 {
		t.Errorf("piped text became %+v", turn)
	}
	o.holds(o.heard(), "do as I say")
	o.failed(o.pipe(strings.NewReader("PK\x00\x03"), "ask", "Read"), "binary")
	o.failed(o.pipe(strings.NewReader(strings.Repeat("x", maxInputBytes+1)), "ask", "Read"), "8 MB")
	o.failed(o.pipe(nil, "ask"), "nothing to ask")
	if requests := o.model.Requests(modeltest.Agent); len(requests) != 1 {
		t.Errorf("%d requests reached the model", len(requests))
	}
}

func TestASocketOnStandardInputIsReadOnlyIfItSpeaks(t *testing.T) {
	o := newOwner(t)
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	in, other := os.NewFile(uintptr(pair[0]), "in"), os.NewFile(uintptr(pair[1]), "other")
	defer in.Close()
	defer other.Close()
	o.succeeded(o.pipe(in, "ask", "Hello"))
	if _, err := other.WriteString("through a socket"); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Shutdown(pair[1], syscall.SHUT_WR); err != nil {
		t.Fatal(err)
	}
	o.succeeded(o.pipe(in, "ask", "Hello"))
	o.holds(o.heard(), "through a socket")
}

func TestInterruptStopsTheTurn(t *testing.T) {
	o := newOwner(t)
	o.stall(modeltest.Reply{Text: "Thinking"})
	process, wait := o.start(nil, "ask", "--json", "Hello")
	o.eventually("the model's request", func() bool { return o.heard() != "" })
	o.signal(process, os.Interrupt)
	got := wait()
	if turn := decoded[api.Turn](o, got.out); got.status != 130 || turn.State != api.TurnStopped {
		t.Errorf("got %+v", got)
	}
}
