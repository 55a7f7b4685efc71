package forensics

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"albert/internal/home"
	"albert/internal/home/hometest"
	"albert/internal/quarantine"
	"albert/internal/visible"
)

const hostile = "\x1b]0;title\a\u009b2J\u202e\U000e0041\x7f\nChannel: forged"

var evidence = quarantine.Evidence{
	Time: time.Unix(1_800_000_000, 0).UTC(), Conversation: "c1", Turn: "t1", Channel: "terminal", Failures: 2,
	Input: []quarantine.Call{{Tool: "shell\x1b", Arguments: "input" + hostile}}, Outputs: []string{"output" + hostile},
}

// newHome returns a home, and a function that adds evidence to it.
func newHome(t *testing.T, keychain bool) (dir string, add func() string) {
	keyring.MockInit()
	if os.Geteuid() == 0 { // root would pass over the folder's mode
		const nobody = 65534
		if err := syscall.Seteuid(nobody); err != nil {
			t.Skipf("cannot stop being root: %v", err)
		}
		t.Cleanup(func() { _ = syscall.Seteuid(0) })
	}
	dir = t.TempDir()
	t.Setenv("ALBERT_HOME", dir)
	folder := filepath.Join(dir, home.Quarantine)
	t.Cleanup(func() { _ = os.Chmod(folder, 0o700) })
	recipient := hometest.Value(NewKey(dir, keychain))
	return dir, func() string { return hometest.Value(quarantine.Add(folder, recipient, evidence)) }
}

// run checks the exit code, and that the output is safe and holds the wanted text.
func run(t *testing.T, code int, want string, args ...string) string {
	t.Helper()
	var out, errs strings.Builder
	got := Main(args, &out, &errs)
	all := out.String() + errs.String()
	if got != code || !strings.Contains(all, want) || all != visible.Text(all) || strings.Contains(all, "AGE-SECRET-KEY") {
		t.Errorf("%q: exit %d with %q; want exit %d with %q", args, got, all, code, want)
	}
	return out.String()
}

func TestListAndShow(t *testing.T) {
	dir, add := newHome(t, false)
	run(t, 0, "empty", "list")
	run(t, 0, "[]", "list", "--json")
	id := add()
	run(t, 0, id, "list")
	run(t, 0, `"id": "`+id, "list", "--json")
	if page := run(t, 0, "  | output‹U+001B›", "show", id); strings.Count(page, "\nChannel:") != 1 {
		t.Errorf("the evidence forged a heading:\n%s", page)
	}
	var r record
	if err := json.Unmarshal([]byte(run(t, 0, "", "show", id, "--json")), &r); err != nil || !reflect.DeepEqual(r.Evidence, evidence) {
		t.Errorf("got %+v, %v", r, err)
	}
	if _, err := os.ReadDir(filepath.Join(dir, home.Quarantine)); !os.IsPermission(err) {
		t.Errorf("the folder was left open to listing: %v", err)
	}
}

func TestMovingTheKey(t *testing.T) {
	for _, keychain := range []bool{false, true} {
		dir, add := newHome(t, keychain)
		if _, err := os.Stat(filepath.Join(dir, keyFile)); keychain == (err == nil) {
			t.Errorf("keychain %v, key file: %v", keychain, err)
		}
		recipient, usb := hometest.Value(NewKey(dir, keychain)), t.TempDir()
		moved := filepath.Join(usb, "key")
		run(t, 1, "folder that exists", "move-key", filepath.Join(usb, "missing", "key"))
		run(t, 1, "new file", "move-key", filepath.Join(dir, recipientFile))
		run(t, 0, "only copy", "move-key", moved)

		id := add()
		run(t, 1, "--key FILE", "show", id)
		run(t, 0, "input", "show", id, "--key", moved)
		if hometest.Value(NewKey(dir, keychain)) != recipient {
			t.Error("a second set-up replaced the key")
		}
		resaved := "\ufeff# mine\r\n" + strings.TrimSpace(string(hometest.Value(os.ReadFile(moved)))) + "\r\n"
		if err := os.WriteFile(moved, []byte(resaved), 0o600); err != nil {
			t.Fatal(err)
		}
		run(t, 0, id, "list", "--key", moved)
	}
}

func TestMistakes(t *testing.T) {
	other, _ := newHome(t, false)
	dir, add := newHome(t, false)
	whole, damaged := add(), add()
	run(t, 1, "usage", "show")
	run(t, 1, "shows the ids", "show", "nope\x1b")
	run(t, 1, "another key", "show", whole, "--key", filepath.Join(other, keyFile))
	run(t, 1, "holds no key", "list", "--key", filepath.Join(dir, recipientFile))

	name := filepath.Join(dir, home.Quarantine, damaged+quarantine.Extension)
	data := hometest.Value(os.ReadFile(name))
	data[len(data)-1] ^= 1
	if os.Remove(name) != nil || os.WriteFile(name, data, 0o400) != nil {
		t.Fatal("cannot damage the evidence")
	}
	if out := run(t, 1, damaged+" is damaged", "list"); !strings.Contains(out, whole) {
		t.Errorf("one damaged file hid the rest: %s", out)
	}
	t.Setenv("ALBERT_HOME", t.TempDir())
	run(t, 1, "albert init", "list")
}
