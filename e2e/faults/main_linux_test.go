package faults

import (
	"errors"
	"flag"
	"fmt"
	"hash/fnv"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"albert/api"
	"albert/client"
	. "albert/internal/alberttest"
	"albert/internal/mail/mailtest"
	"albert/internal/model/modeltest"
)

var (
	full = flag.Bool("full", false, "run each test at its whole size")
	seed = flag.Uint64("seed", 1, "the seed of the random points")
)

const (
	// builtVariable names a folder of binaries that are built already.
	builtVariable = "FAULTS_BIN"
	// insideVariable names the test for which a process got its own mount namespace.
	insideVariable = "FAULTS_INSIDE"
)

func TestMain(m *testing.M) {
	if Bin = os.Getenv(builtVariable); Bin == "" {
		Main(m)
	}
	m.Run()
}

func size(slice, whole int) int {
	if *full {
		return whole
	}
	return slice
}

func random(t *testing.T) *rand.Rand {
	name := fnv.New64()
	name.Write([]byte(t.Name()))
	return rand.New(rand.NewPCG(*seed, name.Sum64()))
}

// withOwnMounts runs the test's body in a process whose mounts nobody else sees.
func withOwnMounts(t *testing.T, body func()) {
	if os.Getenv(insideVariable) == t.Name() {
		body()
		return
	}
	t.Parallel()
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	again := exec.CommandContext(t.Context(), os.Args[0], append(os.Args[1:], "-test.v", "-test.run", only, "-test.testlogfile=")...)
	again.Env = append(os.Environ(), builtVariable+"="+Bin, insideVariable+"="+t.Name())
	again.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS} // which also makes every mount private
	output, err := again.CombinedOutput()
	switch {
	case errors.Is(err, syscall.EPERM):
		t.Skip("a mount namespace needs root")
	case err != nil:
		t.Fatalf("%v\n%s", err, output)
	case !strings.Contains(string(output), "--- PASS: "+t.Name()+" "):
		t.Skipf("%s", output)
	}
	t.Logf("%s", output)
}

func mountMemory(t *testing.T, dir string, megabytes int) {
	Must(t, os.MkdirAll(dir, 0o700))
	Must(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%dm,mode=700", megabytes)))
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
}

// orders is an agent that goes by the owner's message, so that a turn which is
// cut leaves no script behind for the next one.
type orders struct {
	mu    sync.Mutex
	steps map[string]modeltest.Reply
	begun map[string]int
}

func takeOrders(a *Albert) *orders {
	o := &orders{steps: map[string]modeltest.Reply{}, begun: map[string]int{}}
	a.Model.Handle(modeltest.Agent, o.answer)
	return o
}

// add gives the message on which the agent makes those calls.
func (o *orders) add(calls ...modeltest.Reply) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	text := fmt.Sprintf("order-%04d", len(o.steps))
	step := Together(calls...)
	if len(calls) == 1 {
		step = calls[0]
	}
	o.steps[text] = step
	return text
}

// timesBegun counts the turns that the agent began on a message.
func (o *orders) timesBegun(text string) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.begun[text]
}

func (o *orders) answer(r modeltest.Request) modeltest.Reply {
	o.mu.Lock()
	defer o.mu.Unlock()
	for back := range r.Messages {
		message := r.Messages[len(r.Messages)-1-back]
		step, ordered := o.steps[message.Content]
		if !ordered || message.Role != "user" {
			continue
		}
		if back == 0 {
			o.begun[message.Content]++
		}
		if back > 0 || len(step.Calls) == 0 {
			return modeltest.Reply{Text: "Finished " + message.Content + "."}
		}
		return step
	}
	return modeltest.Reply{Text: "Done."}
}

// try makes a request that may fail, and waits for no orchestrator.
func try[In, Out any](a *Albert, route api.Route[In, Out], in In) (Out, error) {
	return client.Call(a.T.Context(), impatient(a), route, in)
}

func impatient(a *Albert) *client.Client {
	admin := client.Admin(a.Home)
	admin.Patience = 0
	return admin
}

// follow says yes to each of a turn's cards, and gives the turn as it ended.
func follow(a *Albert, turn api.Turn) (api.Turn, error) {
	for event, err := range client.Watch(a.T.Context(), impatient(a), api.Watch{Turn: turn.ID}) {
		switch {
		case err != nil:
			return turn, err
		case event.Type == api.EventApproval:
			_, _ = try(a, api.AnswerApproval, api.Answer{ID: event.Approval.ID, Approve: true}) // the receipt tells
		case event.Type == api.EventDone:
			turn = *event.Turn
		}
	}
	return turn, nil
}

func finish(a *Albert, turn api.Turn) api.Turn {
	a.T.Helper()
	turn, err := follow(a, turn)
	Must(a.T, err)
	return turn
}

func run(a *Albert, text string) api.Turn {
	a.T.Helper()
	return finish(a, Call(a, api.StartTurn, api.TurnRequest{Text: text, Wait: true}))
}

// restart returns once the next core answers.
func restart(a *Albert) {
	a.T.Helper()
	started := Call(a, api.GetStatus, api.None{}).Started
	Call(a, api.Restart, api.None{})
	a.Until("it has restarted", func() bool {
		status, err := try(a, api.GetStatus, api.None{})
		return err == nil && !status.Started.Equal(started)
	})
}

// wantTrue fails the test unless the receipt's line for a call fits how often its effect is found.
func wantTrue(t testing.TB, turn api.Turn, call, found int) {
	t.Helper()
	outcome := api.Outcome("missing")
	if call < len(turn.Calls) {
		outcome = turn.Calls[call].Outcome
	}
	if found > 1 || outcome != api.Unknown && (outcome == api.Done) != (found == 1) {
		t.Errorf("call %d of %s is %s, and took effect %d times: %+v", call, turn.Text, outcome, found, turn)
	}
}

// times counts the items whose printed form holds the text.
func times[T any](items []T, text string) (count int) {
	for _, item := range items {
		if strings.Contains(fmt.Sprintf("%+v", item), text) {
			count++
		}
	}
	return count
}

// tree describes all that is in a folder: names, modes and contents.
func tree(t testing.TB, dir string) string {
	var all strings.Builder
	Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			content, _ := os.ReadFile(path) // a folder has none
			fmt.Fprintf(&all, "%s %v %q\n", strings.TrimPrefix(path, dir), info.Mode(), content)
		}
		return err
	}))
	return all.String()
}

// tidy changes the files of a folder in every way, and deletes none.
const tidy = "mkdir sorted && mv 0 1 sorted && for f in 2 3 4; do echo edited >> $f; done && chmod +x 5 && echo new | tee 6 sorted/7"

// untidy makes a folder for tidy, and gives it with the call that tidies it.
func untidy(a *Albert, name string) (dir string, call modeltest.Reply) {
	for file := range 6 {
		a.Write(fmt.Sprint(name, "/", file), fmt.Sprintln("the owner's", file))
	}
	return a.Path(name), Shell("cd " + name + " && " + tidy)
}

func write(path, content string) modeltest.Reply {
	return Use("write_file", "path", path, "content", content)
}

func mail(subject string) modeltest.Reply {
	return Use("send_email", "to", []string{"bob@example.com"}, "subject", subject, "body", "Hello.")
}

func addMailbox(t *testing.T, a *Albert) *mailtest.Mailbox {
	box := mailtest.New(t)
	a.Feed(mailtest.Password, box.AddCommand()...)
	return box
}
