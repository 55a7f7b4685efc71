//go:build linux

package deploy

import (
	"os"
	"regexp"
	"testing"

	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

// startKeeper opens the keeper's home folder to all, so that only the modes which the keeper sets guard the evidence.
func startKeeper(keeper *user) (socket string, stop func()) {
	socket = keeper.home + "/add.sock"
	Must(keeper.t, os.Chmod(keeper.home, 0o755))
	stop = keeper.start("exec albert-forensics keep --socket " + socket)
	keeper.await(`[ "$(stat -c %a add.sock)" = 666 ]`)
	return socket, stop
}

// halt has the judge answer nonsense, and gives what the owner is told.
func halt(owner *user, model *modeltest.Server, marker string) string {
	model.Handle(modeltest.Judge, func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "nonsense"} })
	return owner.ask(model, Use("write_file", "path", "a.txt", "content", marker)).Error
}

var keptID = regexp.MustCompile(`\b61001-\w{12}\b`)

func TestTheOwnerCanOnlyAddToAKeptQuarantine(t *testing.T) {
	t.Parallel()
	needRoot(t, "act as two users")
	owner, keeper := newUser(t, ownerID), newUser(t, keeperID)
	socket, _ := startKeeper(keeper)
	WantIn(t, keeper.refuse("ALBERT_HOME=second albert-forensics join --socket "+socket), "runs as you")
	owner.run("albert-forensics join --socket " + socket)
	id := keptID.FindString(halt(owner, owner.setUp(), "RAW-INPUT"))

	kept := keeper.home + "/.config/albert"
	file := kept + "/quarantine/" + id + ".age"
	keeper.run("test -f " + file)
	for _, attempt := range []string{
		"ls " + kept + "/quarantine", "cat " + file, "cat " + kept + "/forensics.key", "echo x >" + file, "rm " + file,
		"mv " + kept + " mine", "chmod 777 " + kept + "/quarantine", "rm " + socket, "ALBERT_HOME=" + kept + " albert-forensics move-key mine",
	} {
		owner.refuse(attempt)
	}
	WantIn(t, owner.refuse("albert-forensics show "+id), "sudo -u albert-forensics")
	Want(t, "the owner's keys", owner.run("grep -rls AGE-SECRET-KEY . || true"), "")
	WantIn(t, keeper.run("albert-forensics show "+id), "RAW-INPUT", "nonsense")
}

func TestJoiningLateOutlastingAnOutageAndLeaving(t *testing.T) {
	t.Parallel()
	needRoot(t, "act as two users")
	owner, keeper := newUser(t, ownerID), newUser(t, keeperID)
	model := owner.setUp()
	halt(owner, model, "BEFORE")
	WantIn(t, owner.refuse("albert-forensics join --socket "+keeper.home+"/add.sock"), "does not answer")

	socket, stop := startKeeper(keeper)
	WantIn(t, owner.run("albert-forensics join --socket "+socket), "albert seal")
	WantIn(t, owner.run("albert seal --yes"), "+quarantine_key")
	stop()
	WantIn(t, owner.run("albert doctor"), "keeper does not answer")
	WantIn(t, halt(owner, model, "MEANWHILE"), "does not answer", "it is held in")

	startKeeper(keeper)
	id := keptID.FindString(owner.run("albert-forensics join"))
	WantIn(t, keeper.run("albert-forensics show "+id), "MEANWHILE")
	WantNotIn(t, owner.run("albert-forensics join"), "Handed over", "albert seal")
	WantIn(t, owner.run("albert-forensics list"), "write_file", "Another user keeps new evidence")

	owner.run(`cd .config/albert; rm quarantine.sock; sed -i 's/^quarantine_key = .*/quarantine_key = ""/' config.toml
		albert seal --yes; albert init --yes`)
	halt(owner, model, "AFTER")
	Want(t, "the pieces that the owner can read after leaving", owner.run("albert-forensics list | grep -c write_file"), "2\n")
}
