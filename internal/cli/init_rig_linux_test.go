package cli

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"albert/internal/home"
	"albert/internal/model/modeltest"
	"albert/internal/setup"
)

const setupRigKey = "right-key-0f3a9c"

// setupRig is a new user on a machine with no keychain, and a model server that wants setupRigKey.
type setupRig struct {
	*testing.T
	user, home, workspace string
	server                *modeltest.Server
}

func newSetupRig(t *testing.T) *setupRig {
	user := t.TempDir()
	r := &setupRig{t, user, filepath.Join(user, "albert-home"), filepath.Join(user, "work"), modeltest.New(t)}
	t.Setenv("HOME", user)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(user, "no-bus"))
	t.Setenv("CREDENTIALS_DIRECTORY", "")
	t.Setenv("ALBERT_PASSPHRASE_FILE", "")
	t.Cleanup(func() { _ = os.Chmod(filepath.Join(r.home, home.Quarantine), 0o700) })
	r.server.Handle("agent", func(request modeltest.Request) modeltest.Reply {
		if request.Header.Get("Authorization") != "Bearer "+setupRigKey {
			return modeltest.Reply{Status: http.StatusUnauthorized}
		}
		return modeltest.Reply{Text: "OK"}
	})
	return r
}

func (r *setupRig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// run runs a command with no terminal, and gives all that it printed.
func (r *setupRig) run(input string, args ...string) (string, error) {
	name := filepath.Join(r.TempDir(), "input")
	r.must(os.WriteFile(name, []byte(input), 0o600))
	in, err := os.Open(name)
	r.must(err)
	defer in.Close()
	var out bytes.Buffer
	if status := (&app{home: r.home, in: in, out: &out, err: &out}).run(r.Context(), args); status != 0 {
		err = fmt.Errorf("exit status %d", status)
	}
	return out.String(), err
}

func (r *setupRig) succeeds(input string, args ...string) string {
	r.Helper()
	out, err := r.run(input, args...)
	if err != nil {
		r.Fatalf("%v: %v\n%s", args, err, out)
	}
	return out
}

func (r *setupRig) fails(want, input string, args ...string) string {
	r.Helper()
	out, err := r.run(input, args...)
	if err == nil || !strings.Contains(out, want) {
		r.Fatalf("%v should fail with %q, and gave:\n%s", args, want, out)
	}
	return out
}

// flags are those of a whole set-up. A later flag overrides an earlier one.
func (r *setupRig) flags(more ...string) []string {
	return append([]string{
		"init", "--yes", "--provider", "openai-compatible", "--base-url", r.server.URL, "--model", "agent", "--judge-model", "judge",
		"--secret-store", "file", "--workspace", r.workspace, "--web-port", "0", "--api-key-stdin",
	}, more...)
}

func (r *setupRig) setUp(more ...string) *setup.Sealed {
	r.Helper()
	r.succeeds(setupRigKey+"\n", r.flags(more...)...)
	return r.sealed()
}

func (r *setupRig) sealed() *setup.Sealed {
	r.Helper()
	sealed, err := setup.Open(r.home, (&app{}).passphrase)
	r.must(err)
	return sealed
}

// edit replaces text in a file of the home folder.
func (r *setupRig) edit(name, old, replacement string) {
	r.Helper()
	path := filepath.Join(r.home, name)
	data, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(data, []byte(old)) {
		r.Fatalf("%s does not hold %q (%v)", name, old, err)
	}
	r.must(os.WriteFile(path, bytes.Replace(data, []byte(old), []byte(replacement), 1), 0o600))
}

func (r *setupRig) noFileHolds(text string) {
	r.Helper()
	_ = filepath.WalkDir(r.user, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
			r.Errorf("%s holds %q", path, text)
		}
		return nil
	})
}

func (r *setupRig) onTerminal(args ...string) *pty {
	cmd := exec.CommandContext(r.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asAlbert+"=1", "ALBERT_HOME="+r.home)
	return (&owner{t: r.T}).attach(cmd)
}

func (p *pty) answer(question, answer string) {
	p.t.Helper()
	p.expect(question)
	p.press(answer + "\r")
}
