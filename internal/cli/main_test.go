package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"albert/internal/model/modeltest"
	"albert/internal/sandbox/parser"
	"albert/internal/setup/setuptest"
)

// asAlbert, set in the environment, makes the test binary act as the albert command.
const asAlbert = "ALBERT_TEST_AS_MAIN"

// testPatience only ends a test that hangs.
const testPatience = time.Minute

func TestMain(m *testing.M) {
	parser.Main()
	if os.Getenv(asAlbert) != "" {
		os.Exit(Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// owner has a sealed set-up with a scripted model, and runs commands as real processes.
type owner struct {
	t               *testing.T
	model           *modeltest.Server
	home, workspace string
	program         string
	env             []string
}

func newOwner(t *testing.T) *owner {
	t.Helper()
	t.Parallel()
	model := modeltest.New(t)
	sealed := setuptest.New(t, model.URL, nil)
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return &owner{t: t, model: model, home: sealed.Dir, workspace: sealed.Config.Workspaces[0], program: program}
}

func (o *owner) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(o.t.Context(), testPatience)
	o.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, o.program, args...)
	cmd.Env = append(os.Environ(), asAlbert+"=1", "ALBERT_HOME="+o.home, "TERM=xterm", "NO_COLOR=", "VISUAL=")
	cmd.Env = append(cmd.Env, o.env...)
	return cmd
}

type outcome struct {
	out, err string
	status   int
}

// start runs a command in the background.
func (o *owner) start(in io.Reader, args ...string) (process *os.Process, wait func() outcome) {
	o.t.Helper()
	var out, errOut bytes.Buffer
	cmd := o.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, &out, &errOut
	if err := cmd.Start(); err != nil {
		o.t.Fatal(err)
	}
	return cmd.Process, func() outcome {
		_ = cmd.Wait()
		return outcome{out.String(), errOut.String(), cmd.ProcessState.ExitCode()}
	}
}

func (o *owner) pipe(in io.Reader, args ...string) outcome {
	o.t.Helper()
	_, wait := o.start(in, args...)
	return wait()
}

// run gives the output of a command that has to succeed.
func (o *owner) run(args ...string) string {
	o.t.Helper()
	return o.succeeded(o.pipe(nil, args...))
}

func (o *owner) succeeded(got outcome) string {
	o.t.Helper()
	if got.status != 0 {
		o.t.Fatalf("exit status %d\n%s%s", got.status, got.out, got.err)
	}
	return got.out
}

func (o *owner) failed(got outcome, words ...string) {
	o.t.Helper()
	if got.status == 0 {
		o.t.Fatalf("it succeeded:\n%s", got.out)
	}
	o.holds(got.err, words...)
}

func (o *owner) holds(text string, words ...string) {
	o.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			o.t.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

func (o *owner) eventually(what string, holds func() bool) {
	o.t.Helper()
	for end := time.Now().Add(testPatience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			o.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// ids runs a listing.
func (o *owner) ids(args ...string) []string {
	o.t.Helper()
	var ids []string
	for _, item := range decoded[[]struct{ ID string }](o, o.run(append(args, "--json")...)) {
		ids = append(ids, item.ID)
	}
	return ids
}

func decoded[T any](o *owner, text string) (value T) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		o.t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

func (o *owner) write(name, text string) string {
	o.t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		o.t.Fatal(err)
	}
	return name
}

// readsOutside scripts a call that needs approval, and gives the text of its file.
func (o *owner) readsOutside() (text string) {
	text = "what the decoy holds"
	name := o.write(filepath.Join(o.t.TempDir(), "decoy.txt"), text)
	o.model.Script(modeltest.Use("read_file", map[string]string{"path": name}))
	return text
}

// stall scripts a reply that stops after its text until release.
func (o *owner) stall(reply modeltest.Reply) (release func()) {
	hold, release := context.WithCancel(o.t.Context())
	reply.Hold = hold.Done()
	o.model.Script(reply)
	return release
}

// heard gives the last request that the agent's model was sent.
func (o *owner) heard() string {
	requests := o.model.Requests(modeltest.Agent)
	if len(requests) == 0 {
		return ""
	}
	return string(requests[len(requests)-1].Body)
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s lacks a summary or an example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check((&app{}).rootCommand())
}

func TestMistakesNameTheNextStep(t *testing.T) {
	for line, want := range map[string]string{
		"aproovals":              "did you mean `albert approvals`?",
		"approvals aprove x":     "did you mean `albert approvals approve`?",
		"setup":                  "did you mean `albert init`?",
		"mail add":               "did you mean `albert account add`?",
		"approvals approve":      "ID is missing; see `albert approvals approve --help`",
		"undo ":                  "TURN is empty",
		"undo --force":           "see `albert undo --help`",
		"secret set NAME hunter": "too many arguments",
		"memory add I swim":      "put quotes around",
		"status":                 "`albert serve`",
		"changes list":           "`albert init`",
		"audit verify":           "`albert init`",
	} {
		var out, errOut strings.Builder
		status := (&app{home: t.TempDir(), out: &out, err: &errOut}).run(t.Context(), strings.Split(line, " "))
		if status != 1 || out.Len() > 0 || !strings.Contains(errOut.String(), want) || strings.Contains(errOut.String(), "hunter") {
			t.Errorf("albert %s: status %d, output %q, error %q", line, status, &out, &errOut)
		}
	}
}

func TestAQuestionInPlaceOfACommandPointsToAsk(t *testing.T) {
	var errOut strings.Builder
	status := (&app{home: t.TempDir(), err: &errOut}).run(t.Context(), []string{"what time is it"})
	if status != 1 || !strings.Contains(errOut.String(), "`albert ask`") {
		t.Errorf("status %d, error %q", status, &errOut)
	}
}

func TestEveryGuessLeadsFromNoCommandToARealOne(t *testing.T) {
	root := (&app{}).rootCommand()
	exists := func(line string) bool {
		_, rest, err := root.Find(strings.Fields(strings.TrimPrefix(line, "albert ")))
		return err == nil && len(rest) == 0
	}
	for guess, meant := range commonGuesses() {
		if exists(guess) || !exists(meant) {
			t.Errorf("%q is a command, or %q is none", guess, meant)
		}
	}
}

func TestJSONIsExactAndHasNothingForATerminalToActOn(t *testing.T) {
	const text = "a\x1b\u009b\u202e\U000e0041<é>"
	var out strings.Builder
	if err := (&app{out: &out}).printJSON(text); err != nil {
		t.Fatal(err)
	}
	if want := `"a\u001b\u009b\u202e\udb40\udc41<é>"` + "\n"; out.String() != want {
		t.Errorf("got %s", &out)
	}
}
