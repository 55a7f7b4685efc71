package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
	"albert/internal/sandbox/gvisor/gvisortest"
	"albert/internal/sandbox/vm/image/imagetest"
)

// No test here may try a virtual machine without --emulate, which would open /dev/kvm.

func sandboxInUse(a *Albert) (name string) {
	for _, row := range List[map[string]any](a, "sandbox", "list") {
		if row["in_use"] == true {
			name = fmt.Sprint(row["id"], " works=", row["works"])
		}
	}
	return name
}

// withRunscOnPath gives an owner who is not set up yet.
func withRunscOnPath(t *testing.T) (a *Albert, runsc string) {
	real := gvisortest.Runsc(t)
	t.Parallel()
	user, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	a, runsc = At(t, user), filepath.Join(t.TempDir(), "runsc")
	Must(t, os.Symlink(real, runsc))
	a.Env = []string{"PATH=" + filepath.Dir(runsc) + ":/usr/bin:/bin"}
	return a, runsc
}

func TestSetUpTakesTheStrongestSandboxAndNeverDropsFromIt(t *testing.T) {
	a, runsc := withRunscOnPath(t)
	a.Init("--sandbox", "")
	Want(t, "the back end", sandboxInUse(a), "gvisor works=true")
	WantIn(t, a.Run("doctor"), "ran under gvisor, which holds against")
	WantOutcomes(t, a.Ask(Shell("uname -r > kernel")), "done")
	WantIn(t, a.Read("kernel"), "4.4.0") // what gVisor calls itself

	WantIn(t, a.Refuse("jail", "--", "true"), "--namespaces")
	a.Run("jail", "--namespaces", "--", "true")

	Must(t, os.Remove(runsc))
	WantOutcomes(t, a.Ask(Shell("touch ran")), "failed")
	WantIn(t, lastHeard(a), "no working sandbox")
	a.Run("init", "--yes")
	Want(t, "the back end", sandboxInUse(a), "gvisor works=false")

	a.Run("sandbox", "use", "namespaces")
	WantOutcomes(t, a.Ask(Shell("true")), "done")
}

func TestASandboxThatDoesNotWorkIsNotTaken(t *testing.T) {
	a := start(t)
	for arguments, want := range map[string]string{
		"gvisor --program /nowhere/runsc": "stays with namespaces",
		"qemu --emulate --program /bin/q": "albert sandbox build-image",
		"seatbelt":                        "does not run on this system",
		"docker":                          "must be one of",
		"gvisor --emulate":                "for qemu alone",
	} {
		WantIn(t, a.Refuse(append([]string{"sandbox", "use"}, strings.Fields(arguments)...)...), want)
	}
	Want(t, "the back end", sandboxInUse(a), "namespaces works=true")
}

func TestTheAgentCannotReplaceWhatIsolatesIt(t *testing.T) {
	a, runsc := withRunscOnPath(t)
	a.Init()
	ran := filepath.Join(a.User, "ran")
	planted := a.Write("bin/runsc", "#!/bin/sh\ntouch "+ran)
	Must(t, os.Chmod(planted, 0o755))
	Must(t, os.Symlink(runsc, a.Path("link")))
	for _, program := range []string{planted, a.Path("link")} {
		WantIn(t, a.Refuse("sandbox", "use", "gvisor", "--program", program), "could replace it")
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a program in the workspace ran outside the sandbox")
	}
	a.Run("sandbox", "use", "gvisor")
	WantIn(t, a.Refuse("folders", "add", filepath.Dir(runsc)), "could replace it")
	conversation := a.Ask(Shell("true")).Conversation
	WantIn(t, a.Refuse("grants", "add", filepath.Dir(runsc), "--write", "--conversation", conversation), "could replace it")
}

func TestAVirtualMachineDoesTheMainJobFromItsSealedImage(t *testing.T) {
	built := imagetest.Image(t)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "from the site") }))
	defer site.Close()
	a := start(t)
	placed := filepath.Join(a.Home, "machines", "images", built.Hash)
	for _, name := range built.Files() {
		content, err := os.ReadFile(name)
		Must(t, err)
		a.Write(filepath.Join(placed, filepath.Base(name)), string(content))
	}
	config := filepath.Join(a.Home, "config.toml")
	a.Write(config, strings.Replace(a.Read(config), `image_hash = ""`, fmt.Sprintf("image_hash = %q", built.Hash), 1))
	a.Run("seal", "--yes")
	a.Run("sandbox", "use", "qemu", "--emulate")

	server := a.Serve()
	a.Write("notes", "old")
	a.Write(".env", "DECOY")
	WantOutcomes(t, a.Ask(Shell("uname -r > notes; cat .env; curl -sS "+site.URL+"; no-such-program")), "failed")
	WantIn(t, lastHeard(a), "albert sandbox build-image --package")
	WantIn(t, a.Read("notes"), "cloud")
	WantNotIn(t, a.Heard(modeltest.Agent), "DECOY", "from the site")
	a.Run("undo")
	Want(t, "the notes", a.Read("notes"), "old")

	asking, card := a.AskAndWait(Use("shell", "command", "curl -sS "+site.URL, "hosts", []string{site.Listener.Addr().String()}))
	a.Run("approvals", "approve", card.ID)
	WantOutcomes(t, asking.Turn(), "done")
	WantIn(t, lastHeard(a), "from the site")
	server.Stop(os.Interrupt)

	a.Write(filepath.Join(placed, filepath.Base(built.Root())), "another system")
	WantOutcomes(t, a.Ask(Shell("true")), "failed")
	WantIn(t, lastHeard(a), "albert sandbox build-image")
}
