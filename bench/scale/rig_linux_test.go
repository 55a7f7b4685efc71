package scale

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"albert/api"
	"albert/client"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

// rig is one installation under measurement. Unlike Albert's, its commands have no time limit.
type rig struct {
	*Albert
	results *table
	server  *exec.Cmd
	// commands sums up those run since the measurement began.
	commands cost
}

func (r *rig) must(err error) {
	r.T.Helper()
	Must(r.T, err)
}

func (r *rig) serverPID() int {
	if r.server == nil {
		return 0
	}
	return r.server.Process.Pid
}

func (r *rig) serve() { r.serveThrough() }

// serveThrough starts the server by way of a command that turns into it.
func (r *rig) serveThrough(launcher ...string) {
	serve := r.Command(r.T.Context(), "albert", "serve")
	words := slices.Concat(launcher, serve.Args)
	r.server = exec.Command(words[0], words[1:]...)
	r.server.Env, r.server.Dir = serve.Env, serve.Dir
	r.must(r.server.Start())
	r.T.Cleanup(r.stop)
	for !client.Admin(r.Home).Listening(r.T.Context()) {
		time.Sleep(time.Millisecond)
	}
	Call(r.Albert, api.GetStatus, api.None{})
}

func (r *rig) stop() {
	if r.server != nil {
		_, _ = r.server.Process.Signal(syscall.SIGTERM), r.server.Wait()
		r.server = nil
	}
}

// restart times a start with nothing in Albert's memory.
func (r *rig) restart() {
	r.stop()
	syscall.Sync()
	r.once("`serve` until ready", r.serve)
}

// run runs a command that must succeed and print want.
func (r *rig) run(want string, arguments ...string) []byte {
	r.T.Helper()
	var out, errors bytes.Buffer
	cmd := r.Command(r.T.Context(), "albert", arguments...)
	cmd.Stdout, cmd.Stderr = &out, &errors
	r.must(cmd.Start())
	if err := r.await(cmd); err != nil || !bytes.Contains(out.Bytes(), []byte(want)) {
		r.T.Fatalf("%q should succeed (%v) and print %q:\n%.2000s%s", arguments, err, want, out.Bytes(), errors.Bytes())
	}
	return out.Bytes()
}

func (r *rig) await(cmd *exec.Cmd) error {
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	look := time.NewTicker(10 * time.Millisecond)
	defer look.Stop()
	for {
		select {
		case err := <-ended:
			r.commands.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			return err
		case <-look.C:
			r.commands.memory = max(r.commands.memory, peakMemory(cmd.Process.Pid))
		}
	}
}

// command is the work of running one.
func (r *rig) command(want string, arguments ...string) func() {
	return func() { r.run(want, arguments...) }
}

// bare is the work of a command line that runs in the workspace with no Albert, for comparison.
func (r *rig) bare(line string) func() {
	return func() {
		cmd := exec.Command("sh", "-c", line)
		cmd.Dir = r.Work
		r.must(cmd.Start())
		r.must(r.await(cmd))
	}
}

// ask runs `albert ask` for a turn of one call, which must be done and give a result that holds want.
func (r *rig) ask(want string, call modeltest.Reply, flags ...string) {
	r.T.Helper()
	r.Model.Script(call)
	var turn api.Turn
	r.must(json.Unmarshal(r.run("", append([]string{"ask", "--json", "Do the task."}, flags...)...), &turn))
	WantOutcomes(r.T, turn, "done")
	WantIn(r.T, r.lastResult(), want)
}

// step is the work of asking.
func (r *rig) step(want string, call modeltest.Reply) func() { return func() { r.ask(want, call) } }

func (r *rig) lastRequest() modeltest.Request {
	requests := r.Model.Requests(modeltest.Agent)
	return requests[len(requests)-1]
}

func (r *rig) lastResult() string {
	messages := r.lastRequest().Messages
	return messages[len(messages)-1].Content
}

// turn runs one through the API, and says yes to each of its cards.
func (r *rig) turn(conversation, text string, script ...modeltest.Reply) (ended api.Turn) {
	r.T.Helper()
	r.Model.Script(script...)
	started := Call(r.Albert, api.StartTurn, api.TurnRequest{Conversation: conversation, Text: text, Wait: true})
	for event, err := range client.Watch(r.T.Context(), client.Admin(r.Home), api.Watch{Turn: started.ID}) {
		r.must(err)
		switch event.Type {
		case api.EventApproval:
			Call(r.Albert, api.AnswerApproval, api.Answer{ID: event.Approval.ID, Approve: true})
		case api.EventDone:
			ended = *event.Turn
		}
	}
	return ended
}

// approved is the work of a turn of one call, which asks first.
func (r *rig) approved(call modeltest.Reply) func() {
	return func() { WantOutcomes(r.T, r.turn("", "Do the task.", call), "done") }
}

func (r *rig) backUp() {
	passphrase := r.Write(filepath.Join(r.User, "passphrase"), strings.Repeat("decoy ", 4))
	r.once("`backup`", r.command("Wrote", "backup", filepath.Join(r.User, "albert.age"), "--passphrase-file", passphrase))
}
