package cli

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"albert/api"
	"albert/client"
	"albert/internal/home"
	"albert/internal/home/hometest"
	"albert/internal/model/modeltest"
)

func (o *owner) signal(process *os.Process, signal os.Signal) {
	o.t.Helper()
	if err := process.Signal(signal); err != nil {
		o.t.Fatal(err)
	}
}

func (o *owner) serve() (*os.Process, func() outcome) {
	o.t.Helper()
	process, wait := o.start(nil, "serve")
	o.eventually("the server", func() bool { return o.pipe(nil, "status").status == 0 })
	return process, wait
}

// pendingApproval waits for one without ever starting an orchestrator.
func (o *owner) pendingApproval() string {
	o.t.Helper()
	var approvals []api.Approval
	o.eventually("an approval", func() bool {
		approvals, _ = client.Call(o.t.Context(), client.Admin(o.home), api.ListApprovals, api.None{})
		return len(approvals) > 0
	})
	return approvals[0].ID
}

func TestCommandsStartedTogetherAllWork(t *testing.T) {
	o := newOwner(t)
	var waits []func() outcome
	for range 4 {
		for _, args := range [][]string{{"ask", "Hello"}, {"usage"}, {"audit", "verify"}, {"folders", "add", t.TempDir()}} {
			_, wait := o.start(nil, args...)
			waits = append(waits, wait)
		}
	}
	for _, wait := range waits {
		o.succeeded(wait())
	}
	if conversations, folders := o.ids("conversations"), o.ids("folders"); len(conversations) != 4 || len(folders) != 5 {
		t.Errorf("conversations %v, folders %v", conversations, folders)
	}
}

func TestAWaitingAskOutlivesTheServer(t *testing.T) {
	o := newOwner(t)
	text := o.readsOutside()
	server, waitForServer := o.serve()
	_, wait := o.start(nil, "ask", "--wait", "Read it")
	id := o.pendingApproval()
	o.signal(server, syscall.SIGTERM)
	o.succeeded(waitForServer())
	o.holds(o.run("approvals", "show", o.pendingApproval()), "decoy.txt")
	o.run("approvals", "approve", id)
	got := wait()
	o.holds(o.succeeded(got), "done     [you approved]")
	o.holds(got.err, "albert approvals show "+id)
	o.holds(o.heard(), text)
}

func TestASecondSignalStopsTheTurnsOfADrainingServer(t *testing.T) {
	o := newOwner(t)
	o.stall(modeltest.Reply{Text: "Thinking"})
	server, waitForServer := o.serve()
	_, wait := o.start(nil, "ask", "Hello")
	o.eventually("the model's request", func() bool { return o.heard() != "" })
	o.signal(server, syscall.SIGTERM)
	o.signal(server, syscall.SIGINT)
	o.succeeded(waitForServer())
	o.failed(wait(), "the turn stopped")
}

func TestABrokenSealOpensNoSocketAndLeavesTheLogCheckable(t *testing.T) {
	o := newOwner(t)
	o.run("ask", "Hello")
	o.write(filepath.Join(o.home, home.Constitution), "Anything goes.\n")
	o.failed(o.pipe(nil, "serve"), "albert seal", "Anything goes.")
	o.failed(o.pipe(nil, "status"), "albert serve")
	o.holds(o.run("constitution", "check"), "valid", "albert seal")
	o.holds(o.run("audit", "verify"), "intact")

	logs, _ := filepath.Glob(filepath.Join(o.home, home.Audit, "*.jsonl"))
	log, err := os.ReadFile(logs[0])
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(log), "\n")
	o.write(logs[0], rest)
	o.failed(o.pipe(nil, "audit", "verify"), "not intact")
}

func TestAnUnusedLogIsIntactAndALostOneIsNot(t *testing.T) {
	o := newOwner(t)
	o.holds(o.run("audit", "verify"), "Entries: 0")
	o.run("ask", "Hello")
	for _, name := range []string{home.Audit, home.Audit + ".head"} {
		if err := os.RemoveAll(filepath.Join(o.home, name)); err != nil {
			t.Fatal(err)
		}
		o.failed(o.pipe(nil, "audit", "verify"), "not intact")
	}
}

func TestServeTakesUpAnUpgradeOnceItIsSealed(t *testing.T) {
	o := newOwner(t)
	binary, err := os.ReadFile(o.program)
	if err != nil {
		t.Fatal(err)
	}
	o.program = filepath.Join(t.TempDir(), "albert")
	install := func(suffix string) {
		_ = os.Remove(o.program)
		if err := hometest.WriteFile(o.program, append(binary, suffix...), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	install("")
	server, wait := o.serve()
	install("a later version")
	o.run("seal", "--yes")
	if status := decoded[api.Status](o, o.run("status", "--json")); status.PID != server.Pid {
		t.Errorf("process %d serves, not %d", status.PID, server.Pid)
	}
	o.signal(server, syscall.SIGTERM)
	got := wait()
	o.succeeded(got)
	o.holds(got.err, "was replaced")
}
