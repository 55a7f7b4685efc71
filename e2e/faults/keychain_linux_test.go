package faults

import (
	"path/filepath"
	"syscall"
	"testing"

	. "albert/internal/alberttest"
	"albert/internal/secret/keyringtest"
)

func TestALockedKeychain(t *testing.T) {
	t.Parallel()
	bus := keyringtest.NewBus(t)
	bus.Unlock()
	a := At(t, t.TempDir())
	a.Env = []string{"DBUS_SESSION_BUS_ADDRESS=" + bus.Address}
	a.Init("--secret-store", "keychain")
	a.Feed("decoy-token-1234", "secret", "set", "TOKEN")
	serve := a.Serve()

	// One that runs has the master key, and goes on. A command that seals needs its own.
	bus.Lock()
	turn := a.Ask(write("plan.md", "x"))
	WantOutcomes(t, turn, "done")
	WantIn(t, a.Refuse("config", "set", "steps_per_turn", "40"), "keychain", "unlock it")
	restart(a)
	WantOutcomes(t, a.Continue(turn, Shell("cat plan.md")), "done")
	serve.Stop(syscall.SIGTERM)

	before := tree(t, a.Home)
	phrase := a.Write(filepath.Join(a.User, "phrase"), "a decoy passphrase")
	refuseAll := func() {
		for _, command := range [][]string{
			{"serve"}, {"ask", "Hello."}, {"undo"}, {"seal", "--yes"}, {"secret", "list"}, {"audit", "verify"}, {"doctor"},
			{"backup", "copy.age", "--passphrase-file", phrase}, {"init", "--yes"},
		} {
			refusal := a.Refuse(command...)
			WantIn(t, refusal, "keychain", "unlock it")
			WantNotIn(t, refusal, "move that folder away", "--secret-store")
		}
	}
	refuseAll()
	bus.Stop()
	refuseAll()
	Want(t, "whether the home is as it was", tree(t, a.Home) == before, true)

	bus.Unlock()
	WantIn(t, a.Run("secret", "list"), "TOKEN")
	a.Run("undo")
	Want(t, "the file after an undo", a.Read("plan.md"), Absent)
	a.Run("audit", "verify")
}
