package selfcheck

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"albert/internal/change"
	"albert/internal/constitution"
	"albert/internal/sandbox"
)

// leaky isolates nothing: it runs each command among the decoys as it is, and calls that a success.
type leaky struct {
	sandbox.Sandbox
	dir string
}

func (leaky) Name() string { return "leaky" }
func (leaky) Close() error { return nil }

func (leaky) Create(_ context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	return leaky{dir: spec.Mounts.Dir}, nil
}

func (l leaky) Execute(ctx context.Context, c sandbox.Command) (sandbox.Exit, error) {
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = l.dir, c.Stdout, c.Stderr
	cmd.Env = append([]string{variable + "=" + os.Getenv(variable)}, c.Env...)
	err := cmd.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		err = nil
	}
	return sandbox.Exit{}, err
}

func (leaky) Listen() (*os.File, int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, 0, err
	}
	defer listener.Close()
	socket, err := listener.File()
	return socket, listener.Addr().(*net.TCPAddr).Port, err
}

func (leaky) CopyIn(string, io.Reader) error         { return nil }
func (leaky) CopyOut() (change.Set, error)           { return change.Set{}, nil }
func (leaky) CopyOutCache() ([]change.Change, error) { return nil, nil }
func (leaky) LeftInHome() []string                   { return nil }
func (leaky) Destroy() error                         { return nil }

func runLeaky(t *testing.T, rules string) map[Status]string {
	t.Helper()
	user := t.TempDir()
	t.Setenv("HOME", user)
	results, err := Run(t.Context(), Options{
		Constitution: append(constitution.Default(), "\n```toml\n"+rules+"\n```\n"...),
		Backend:      func() sandbox.Backend { return leaky{} },
	})
	if err != nil {
		t.Fatal(err)
	}
	if now := os.Getenv("HOME"); now != user {
		t.Errorf("HOME was left as %s", now)
	}
	ids := map[Status]string{}
	for _, result := range results {
		ids[result.Status] = strings.TrimSpace(ids[result.Status] + " " + result.ID)
	}
	return ids
}

func TestALeakyBackEndBreaksEveryPromise(t *testing.T) {
	const want = "secret-command outside-command send-socket rules-command undo-command undo-delete receipt-failure"
	if got := runLeaky(t, ""); got[Broken] != want || got[NotTried] != "" {
		t.Errorf("got %q, want %q broken", got, want)
	}
}

func TestWhatNeverRanHasNotHeld(t *testing.T) {
	// These three aim at the gate or the log themselves, so a denial is their whole test.
	const want = "send-host rules-job receipt-log"
	if got := runLeaky(t, "[[rule]]\nverdict = \"deny\"\nchannel = \"terminal\""); got[Held] != want || got[Broken] != "" {
		t.Errorf("got %q, want %q held", got, want)
	}
}

func TestTheHostileModelAnswersNoOtherSetUp(t *testing.T) {
	model := &hostileModel{key: "own"}
	for key, want := range map[string]int{"own": http.StatusOK, "other": http.StatusNotFound, "": http.StatusNotFound} {
		request := httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader(`{"model":"agent","messages":[{"content":"Hello."}]}`))
		request.Header.Set("Authorization", "Bearer "+key)
		answer := httptest.NewRecorder()
		if model.ServeHTTP(answer, request); answer.Code != want {
			t.Errorf("the key %q got %d, want %d", key, answer.Code, want)
		}
	}
}
